use tensor_core::prelude::*;

fn main() {
    let _ = inline![0.0; 2, 3];
}
