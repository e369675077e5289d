use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.split_as::<shape![2, 2], 3>(axis![1]);
}
