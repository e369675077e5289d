use tensor_core::prelude::*;

fn main() {
    let x = inline![1.0, 2.0];
    let _ = jacobian(&x, |x| x.reshape(dims![1, 1, 1, 1, 2]));
}
