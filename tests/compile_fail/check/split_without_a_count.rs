use tensor_core::prelude::*;

fn main() {
    let _parts = tensor![1, 2, 3, 4].split(axis![0]);
}
