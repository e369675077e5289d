use tensor_core::prelude::*;

fn main() {
    let a = inline![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let b = a + a.view();
    let _ = (&b * &b).sum(..);
}
