use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8]>::zeros();
    let [_left, _right] = x.split(axis![0]);
}
