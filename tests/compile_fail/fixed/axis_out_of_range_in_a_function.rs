use tensor_core::prelude::*;

#[function]
fn softmax(x: &Tensor<f32, shape![2, 3]>) -> Tensor<f32, shape![2, 3]> {
    let e = (x - x.max(axis![1].keep())).exp();
    e / e.sum(axis![-1].keep())
}

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = softmax(&x);
}
