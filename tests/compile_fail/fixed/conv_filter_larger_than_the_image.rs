use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 9, 9, 3]>::zeros();
    let filter = Tensor::<f32, shape![11, 11, 3, 8]>::zeros();
    let _ = images.conv2d(&filter, SAME);
}
