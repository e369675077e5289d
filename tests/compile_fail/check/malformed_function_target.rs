use tensor_core::prelude::*;

#[function]
struct Layer(Tensor<f32, shape![2]>);

fn main() {
    let _ = Layer(Tensor::zeros()).0;
}
