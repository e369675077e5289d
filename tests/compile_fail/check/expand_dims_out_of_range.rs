use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![4, 3]>::zeros();
    let _ = x.expand_dims(axis![3]);
}
