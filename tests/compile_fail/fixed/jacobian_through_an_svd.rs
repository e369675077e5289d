use tensor_core::prelude::*;

fn main() {
    let _ = value_and_grad(&tensor![[1.0_f32, 2.0]], |x| x.svdvals().sum(..));
}
