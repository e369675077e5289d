use tensor_core::prelude::*;

fn best<const N: usize>(x: &Tensor<f32, shape![N]>) -> i64 {
    x.argmax(axis![0]).item()
}

fn main() {
    best(&Tensor::<f32, shape![0]>::zeros());
}
