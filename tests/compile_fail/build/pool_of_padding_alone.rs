use tensor_core::prelude::*;

fn main() {
    let images = Tensor::<f32, shape![1, 4, 4, 1]>::ones();
    let _ = images.max_pool2d(dims![2, 2], VALID.padding(Const::<2>));
}
