use tensor_core::{nn, prelude::*};

fn main() {
    let logits = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = nn::sparse_cross_entropy(&logits, &tensor![0, 1, 2]).item();
}
