use tensor_core::prelude::*;

#[function]
fn blend(a: &Tensor<f32, shape![3]>, b: &Tensor<f64, shape![3]>) -> Tensor<f32, shape![3]> {
    a * 0.5 + b.cast::<f32>()
}

fn main() {
    let _ = blend;
}
