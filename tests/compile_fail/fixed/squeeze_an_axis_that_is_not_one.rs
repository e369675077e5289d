use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4]>::zeros();
    let _ = x.squeeze(axis![0]);
}
