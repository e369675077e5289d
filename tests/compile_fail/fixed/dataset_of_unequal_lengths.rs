use tensor_core::prelude::*;

fn main() {
    let _ = Dataset::from_tensor_slices((tensor![1, 2, 3], tensor![1, 2, 3]));
}
