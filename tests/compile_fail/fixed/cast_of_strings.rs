use tensor_core::prelude::*;

fn main() {
    let _ = tensor!["1", "2"].to_number::<f32>();
}
