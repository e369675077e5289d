use tensor_core::prelude::*;

fn best<const K: usize>(x: &Tensor<f32, shape![3]>) -> Tensor<i32, shape![K]> {
    x.top_k(Const::<K>).1
}

fn main() {
    let _ = best::<2>(&tensor![1.0, 3.0, 2.0]);
}
