use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 3, 3, 2]>::zeros();
    let filter = Tensor::<f32, shape![3, 3, 1, 2]>::zeros();
    let _: Tensor<f32, shape![1, 5, 5, 1]> = x.conv2d_transpose_as(&filter, dims![5, 5], VALID);
}
