use tensor_core::prelude::*;

fn main() {
    let x = tensor![7, 8];
    let _ = x.floor_div(2);
}
