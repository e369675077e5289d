use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.layer_norm([1.0; 3], [0.0; 3], 1e-5);
}
