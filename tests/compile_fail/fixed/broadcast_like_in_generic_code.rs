use tensor_core::prelude::*;

fn shift<Width: Dim>(x: &Tensor<f32, shape![Width]>) -> Tensor<f32, shape![Width]> {
    x + tensor![1.0, 2.0].broadcast_like(x)
}

fn main() {
    let _ = shift(&Tensor::<f32, shape![2]>::zeros());
}
