use tensor_core::prelude::*;

fn scale<Width: Dim>(x: &Tensor<f32, shape![2, Width]>) -> f32 {
    (x * tensor![[1.0], [2.0]]).sum(..).item()
}

fn main() {
    scale(&Tensor::<f32, shape![2, 3]>::zeros());
}
