use tensor_core::prelude::*;

fn main() {
    let _ = ragged![[1, 2][3]];
}
