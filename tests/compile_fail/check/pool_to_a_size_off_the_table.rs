use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 16000, 3, 1]>::ones();
    let _ = x.max_pool2d(dims![3, 3], VALID);
}
