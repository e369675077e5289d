use tensor_core::prelude::*;

fn main() {
    let _ = Dataset::range(0..9).batch(-2_i32);
}
