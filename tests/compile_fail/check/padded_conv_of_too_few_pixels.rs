use tensor_core::prelude::*;

fn main() {
    let (images, filter) = (Tensor::<f32, shape![1, 2, 2, 1]>::ones(), tensor![[[[1.0]]; 3]; 3]);
    let _ = images.conv2d(filter, VALID.padding(Const::<0>));
}
