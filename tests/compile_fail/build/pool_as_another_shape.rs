use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 8, 8, 3]>::zeros();
    let _ = images.max_pool2d_as::<shape![1, 7, 7, 3]>(dims![2, 2], VALID);
}
