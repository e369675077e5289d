use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 8, 8, 3]>::zeros();
    let _ = images.resize(dims![4, 4]);
}
