use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 5003]>::zeros();
    let gain = Tensor::<f32, shape![2, 1]>::zeros();
    let _ = &x * gain.broadcast_like(&x);
}
