use tensor_core::prelude::*;

fn main() {
    let _ = tensor![1, 2, 3].repeat_each([1, 2], axis![0]);
}
