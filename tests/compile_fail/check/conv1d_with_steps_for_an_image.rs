use tensor_core::prelude::*;

fn main() {
    let (x, filter) = (Tensor::<f32, shape![1, 8, 2]>::zeros(), Tensor::<f32, shape![3, 2, 5]>::zeros());
    let _ = x.conv1d(&filter, VALID.strides(dims![2, 2]));
}
