use tensor_core::prelude::*;

#[function]
fn layer(x: Tensor<f32, shape![8, 3]>, gain: Tensor<f32, shape![8]>) -> f32 {
    let scaled = x * gain;
    let shifted = scaled.exp() + x;
    shifted.sum(..).item()
}

fn main() {
    let _ = layer;
}
