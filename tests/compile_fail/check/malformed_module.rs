use tensor_core::prelude::*;

#[derive(Module)]
struct Layer {
    #[module(renamed = "w")]
    weight: Tensor<f32, shape![2]>,
}

fn main() {
    let _ = Layer { weight: Tensor::zeros() }.weight;
}
