use tensor_core::prelude::*;

fn roots<T: Number>(x: &Tensor<T, shape![2]>) -> Tensor<T, shape![2]> {
    x.sqrt()
}

fn main() {
    let _ = roots(&tensor![1.0, 4.0]);
}
