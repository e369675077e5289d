use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.split_sizes_as::<(shape![2, 1], shape![2, 2])>(dims![1, -1], axis![1]);
}
