use tensor_core::prelude::*;

fn main() {
    let _ = jacobian(&tensor![[1.0_f32, 2.0]], |x| x.svdvals().sum(..));
}
