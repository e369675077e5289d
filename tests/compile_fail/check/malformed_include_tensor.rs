use tensor_core::prelude::*;

fn main() {
    let _ = include_tensor!(weights);
}
