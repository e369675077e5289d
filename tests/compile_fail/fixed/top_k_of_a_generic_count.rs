use tensor_core::prelude::*;

fn best<const K: usize>(x: &Tensor<f32, shape![3]>) -> Tensor<i32, shape![K]> {
    AnySize::top_k(x, Const::<K>).1
}

fn main() {
    let _ = best::<2>(&tensor![1.0, 3.0, 2.0]);
}
