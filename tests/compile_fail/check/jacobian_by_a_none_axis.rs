use tensor_core::prelude::*;

fn main() {
    let x = vec![1.0_f32, 2.0].into_tensor();
    let _ = jacobian(&x, |x| x.square());
}
