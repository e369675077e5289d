use tensor_core::prelude::*;

fn classify(_image: &Tensor<f32, shape![8, 8]>) {}

fn main() {
    let image = Tensor::<f32, shape![8, 8]>::zeros();
    classify(&image);
}
