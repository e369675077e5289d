use tensor_core::prelude::*;

fn scores(x: &Tensor<f32, shape![8, 3]>) -> Tensor<f32, shape![8]> {
    x.sum(axis![1])
}

fn main() {
    let _ = scores;
}
