use tensor_core::prelude::*;

fn main() {
    let _ = tensor![[1, 2]].move_axis(axis![0], axis![2]);
}
