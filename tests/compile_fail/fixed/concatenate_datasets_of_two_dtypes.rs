use tensor_core::prelude::*;

fn main() {
    let _ = Dataset::range(0..9).concatenate(&Dataset::from_tensors(1_i64));
}
