use tensor_core::prelude::*;

fn main() {
    let (a, b) = (inline![[1, 2], [3, 4]], inline![[5, 6]]);
    let _ = block![[a, a], [b]];
}
