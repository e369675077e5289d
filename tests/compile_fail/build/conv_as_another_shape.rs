use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 8, 8, 3]>::zeros();
    let filter = Tensor::<f32, shape![3, 3, 3, 4]>::zeros();
    let _: Tensor<f32, shape![1, 8, 8, 4]> = images.conv2d_as(&filter, VALID);
}
