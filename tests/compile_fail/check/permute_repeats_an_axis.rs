use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3, 4]>::zeros();
    let _ = x.permute(axis![0, 0, 1]);
}
