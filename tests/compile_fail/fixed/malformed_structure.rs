use tensor_core::prelude::*;

#[derive(tensor_core::structure::Structure)]
struct Example {
    image: Tensor<f32, shape![2]>,
}

fn main() {
    let _ = Example { image: Tensor::zeros() }.image;
}
