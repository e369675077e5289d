use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![10002]>::ones();
    let [_, _] = x.split(axis![0]);
}
