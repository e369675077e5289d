use tensor_core::prelude::*;

fn main() {
    let _ = jacobian(&tensor![1.0_f32], |x| value_and_grad(x, |x| x.square().sum(..)).1);
}
