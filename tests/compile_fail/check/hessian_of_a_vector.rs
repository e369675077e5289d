use tensor_core::prelude::*;

fn main() {
    let x = inline![1.0, 2.0];
    let _ = hessian(&x, |x| x.square());
}
