use tensor_core::prelude::*;

fn main() {
    let _ = value_and_grad(&tensor![[1.0_f32]], |x| x.eigvalsh().sum(..));
}
