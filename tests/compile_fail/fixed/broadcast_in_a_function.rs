use tensor_core::prelude::*;

#[function]
fn layer(
    x: &Tensor<f32, shape![8, 3]>,
    bias: &Tensor<f32, shape![3]>,
) -> Tensor<f32, shape![8, 3]> {
    (x * 2.0 + bias).relu()
}

fn main() {
    let _ = layer;
}
