use tensor_core::prelude::*;

fn rows<const N: usize>(x: &Tensor<i32, shape![6]>) -> Tensor<i32, shape![N, 3]> {
    x.reshape(dims![N, 3])
}

fn main() {
    let _ = rows::<2>(&tensor![1, 2, 3, 4, 5, 6]);
}
