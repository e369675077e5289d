use tensor_core::prelude::*;

fn main() {
    let x = scalar(1.0);
    let _ = x.expand_dims(axis![0]).sort(axis![-1]);
}
