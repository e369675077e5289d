use tensor_core::{nn, prelude::*};

fn main() {
    let predictions = Tensor::<f32, shape![2, 1]>::zeros();
    let _ = nn::mean_squared_error(&predictions, &tensor![0.5, 1.5]);
}
