use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![4001]>::zeros();
    let _: Tensor<f32, shape![8002]> = tensor_core::concat_as((&a, &a), axis![0]);
}
