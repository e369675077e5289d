use tensor_core::prelude::*;

fn main() {
    let weights = Tensor::<i8, shape![2, 3]>::ones();
    let _y = tensor![1.0, 2.0].mixed_matmul(&weights);
}
