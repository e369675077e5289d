use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::zeros();
    let _ = tensor_core::stack_along([&a, &a], axis![2]);
}
