use tensor_core::prelude::*;

fn main() {
    let (x, rows) = (inline![1, 2, 3, 4], 2);
    let _ = x.reshape(dims![rows, 2]);
}
