use tensor_core::prelude::*;

fn pick<const I: usize>(x: &Tensor<f32, shape![2]>) -> f32 {
    x.slice(s![I]).item()
}

fn main() {
    let _ = pick::<1>(&tensor![1.0, 2.0]);
}
