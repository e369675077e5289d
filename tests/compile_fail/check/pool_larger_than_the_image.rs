use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 9, 9, 3]>::zeros();
    let _ = images.max_pool2d(dims![12, 2], VALID);
}
