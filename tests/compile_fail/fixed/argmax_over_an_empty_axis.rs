use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![0, 3]>::zeros();
    let _ = x.argmax(axis![1]);
}
