use tensor_core::prelude::*;

fn start<const N: usize>(x: &Tensor<f32, shape![N]>) -> Tensor<f32, shape![2]> {
    x.narrow(0, Const::<2>, axis![0])
}

fn main() {
    let _ = start(&tensor![1.0, 2.0]);
}
