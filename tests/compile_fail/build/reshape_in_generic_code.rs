use tensor_core::prelude::*;

fn pairs<const N: usize>(x: &Tensor<f32, shape![N]>) -> Tensor<f32, shape![3, 2]> {
    x.reshape(dims![3, 2])
}

fn main() {
    let _ = pairs(&Tensor::<f32, shape![7]>::zeros());
}
