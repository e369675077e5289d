use tensor_core::prelude::*;

fn main() {
    let x = scalar(1.0);
    let _ = x.logsumexp(axis![-1]);
}
