use tensor_core::prelude::*;

fn main() {
    let x = tensor![[true, false], [false, true]];
    let _ = x.cast::<f32>().logsumexp(..);
}
