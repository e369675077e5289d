use tensor_core::prelude::*;

fn main() {
    let x = inline![3.0, 4.0];
    let _ = x.norm(..) < 1e-6;
}
