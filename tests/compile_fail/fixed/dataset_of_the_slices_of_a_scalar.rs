use tensor_core::prelude::*;

fn main() {
    let _ = Dataset::from_tensors(scalar(1));
}
