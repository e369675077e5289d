use tensor_core::prelude::*;

fn third<const N: usize>(x: &Tensor<f32, shape![N]>) -> f32 {
    x.slice(s![2]).item()
}

fn main() {
    third(&Tensor::<f32, shape![3]>::zeros());
}
