use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4001]>::zeros();
    let _ = concat((&a, &a), axis![0]);
}
