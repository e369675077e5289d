use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![10403]>::zeros();
    let _ = x.reshape(dims![101, 101]);
}
