use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2]>::zeros();
    let _ = x * 2.0;
}
