use tensor_core::prelude::*;

#[function]
fn layer(x: &Tensor<f32, shape![8, 3]>, y: &Tensor<f32, shape![2]>) -> Tensor<f32, shape![8, 3]> {
    let _unused = x + y;
    x.relu() * 2.0
}

fn main() {
    let _ = layer;
}
