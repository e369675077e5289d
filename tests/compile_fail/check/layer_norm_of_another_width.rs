use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.layer_norm([1.0; 2], [0.0; 2], 1e-5);
}
