use tensor_core::prelude::*;

fn best<const N: usize>(x: &Tensor<f32, shape![N]>) -> Tensor<i32, shape![2]> {
    x.top_k(Const::<2>).1
}

fn main() {
    let _ = best(&tensor![1.0, 2.0]);
}
