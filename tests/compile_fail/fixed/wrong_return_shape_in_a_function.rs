use tensor_core::prelude::*;

#[function]
fn scaled(x: &Tensor<f32, shape![8, 3]>) -> Tensor<f32, shape![8, 3]> {
    (x * 2.0 + 1.0).relu()
}

fn main() {
    let _ = scaled;
}
