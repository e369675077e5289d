use tensor_core::prelude::*;

fn main() {
    let _ = Dataset::from_tensor_slices(scalar(1));
}
