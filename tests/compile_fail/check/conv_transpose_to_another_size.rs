use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 3, 3, 2]>::zeros();
    let filter = Tensor::<f32, shape![3, 3, 1, 2]>::zeros();
    let _ = x.conv2d_transpose(&filter, dims![6, 6], VALID);
}
