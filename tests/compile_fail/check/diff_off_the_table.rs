use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _: Tensor<f32, shape![9000]> = x.diff(axis![0]);
}
