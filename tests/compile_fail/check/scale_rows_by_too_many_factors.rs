use tensor_core::prelude::*;

fn main() {
    let m = inline![[1, 2, 3], [4, 5, 6]];
    let _ = m.scale_rows([1, 2, 3]);
}
