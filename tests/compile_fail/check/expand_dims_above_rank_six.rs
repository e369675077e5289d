use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 1, 1, 1, 1, 2]>::zeros();
    let _ = x.expand_dims(axis![0]);
}
