use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = concat((&a, &a), axis![1]);
}
