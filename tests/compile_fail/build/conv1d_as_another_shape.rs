use tensor_core::prelude::*;

fn main() {
    let (x, filter) = (Tensor::<f32, shape![1, 8, 2]>::zeros(), Tensor::<f32, shape![3, 2, 5]>::zeros());
    let _: Tensor<f32, shape![1, 8, 5]> = x.conv1d_as(&filter, VALID);
}
