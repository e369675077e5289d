use tensor_core::prelude::*;

#[derive(tensor_core::structure::Structure)]
enum Example {
    Image(Tensor<f32, shape![2]>),
}

fn main() {
    let _ = Example::Image(Tensor::zeros());
}
