use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2]>::zeros();
    let _ = 2.0_f64 * x;
}
