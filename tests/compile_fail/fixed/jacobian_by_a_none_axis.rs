use tensor_core::prelude::*;

fn main() {
    let x = tensor![1.0, 2.0];
    let _ = jacobian(&x, |x| x.square());
}
