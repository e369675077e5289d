use tensor_core::{nn, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let labels = tensor![[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let _ = nn::cross_entropy(&x, &labels);
}
