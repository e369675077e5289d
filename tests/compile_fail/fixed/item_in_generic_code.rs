use tensor_core::prelude::*;

fn only<S: Shape>(x: &Tensor<f32, S>) -> f32 {
    x.item()
}

fn main() {
    let _ = only(&tensor![1.0]);
}
