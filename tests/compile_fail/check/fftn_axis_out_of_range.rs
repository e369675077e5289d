use tensor_core::prelude::*;

fn main() {
    let _ = Tensor::<f32, shape![2, 3]>::zeros().fftn(axis![2]);
}
