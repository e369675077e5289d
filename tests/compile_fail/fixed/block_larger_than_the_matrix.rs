use tensor_core::prelude::*;

fn main() {
    let p = inline![[1, 2], [3, 4]];
    let _ = p.block::<2, 1>(0, 0);
}
