use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _: Tensor<f32, shape![2, 2]> = x.gather_as([0, 1], axis![1]);
}
