use tensor_core::prelude::*;

fn main() {
    let _ = Tensor::<f32, shape![1, 1, 1, 1, 1, 1, 2]>::zeros();
}
