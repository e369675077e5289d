use tensor_core::prelude::*;

fn main() {
    let (m, v) = (inline![[1, 2], [3, 4]], inline![5, 6]);
    let _ = block![[m, v]];
}
