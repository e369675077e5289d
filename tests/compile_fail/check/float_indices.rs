use tensor_core::prelude::*;

fn main() {
    let _ = tensor![5, 6].gather(tensor![1.0], axis![0]);
}
