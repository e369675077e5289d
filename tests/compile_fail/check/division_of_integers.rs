use tensor_core::prelude::*;

fn main() {
    let (a, b) = (tensor![7, 8], tensor![2, 3]);
    let _ = a / b;
}
