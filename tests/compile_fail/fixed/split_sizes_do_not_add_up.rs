use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![5]>::zeros();
    let _ = x.split_sizes(dims![1, 4], axis![0]);
}
