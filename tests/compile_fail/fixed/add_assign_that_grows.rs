use tensor_core::prelude::*;

fn main() {
    let mut total = Tensor::<f32, shape![3]>::zeros();
    let rows = Tensor::<f32, shape![2, 3]>::zeros();
    total += rows.sum(axis![0]);
}
