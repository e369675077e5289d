use tensor_core::prelude::*;

fn flat<const N: usize>(x: &Tensor<f32, shape![N, 1]>) -> usize {
    x.reshape(dims![N]).len()
}

fn main() {
    flat(&Tensor::<f32, shape![2, 1]>::zeros());
}
