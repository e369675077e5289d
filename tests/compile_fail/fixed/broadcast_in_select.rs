use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let mask = Tensor::<f32, shape![3]>::zeros();
    let _ = mask.greater(0.0).select(&x, 0.0);
}
