use tensor_core::prelude::*;

fn gram(x: &Tensor<f32, shape![2, 3]>) -> tensor_core::Result<f32> {
    let y = x.try_matmul(x)?.relu();
    Ok(y.try_sum(..)?.item())
}

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = gram(&x);
}
