use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![480, 640, 3]>::zeros();
    let _ = x.reshape(dims![307201, 3]);
}
