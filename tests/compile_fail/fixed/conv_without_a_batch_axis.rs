use tensor_core::prelude::*;

fn main() {
    let image = Tensor::<f32, shape![9, 9, 3]>::zeros();
    let filter = Tensor::<f32, shape![3, 3, 3, 8]>::zeros();
    let _ = image.expand_dims(axis![0]).conv2d(&filter, VALID);
}
