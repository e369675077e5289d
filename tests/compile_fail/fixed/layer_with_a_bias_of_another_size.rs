use tensor_core::nn::Dense;
use tensor_core::prelude::*;

fn main() {
    let _ = Dense::<2, 3, f32, Tensor<f32, shape![3]>>::new(&mut Rng::new(0));
}
