use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _: Tensor<f32, shape![18002]> = x.repeat(Const::<2>, axis![0]);
}
