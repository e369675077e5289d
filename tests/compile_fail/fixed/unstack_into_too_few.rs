use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![3, 2]>::zeros();
    let [_x, _y] = x.unstack(axis![1]);
}
