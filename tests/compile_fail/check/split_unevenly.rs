use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9]>::zeros();
    let [_left, _right] = x.split(axis![0]);
}
