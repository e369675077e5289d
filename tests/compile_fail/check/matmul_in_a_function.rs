use tensor_core::prelude::*;

#[function]
fn dense(
    x: &Tensor<f32, shape![None, 64]>,
    w: &Tensor<f32, shape![32, 10]>,
) -> Tensor<f32, shape![None, 10]> {
    (x.matmul(w) + 1.0).relu()
}

fn main() {
    let _ = dense;
}
