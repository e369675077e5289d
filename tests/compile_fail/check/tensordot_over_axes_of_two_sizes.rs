use tensor_core::prelude::*;

fn main() {
    let (a, b) = (Tensor::<f32, shape![2, 3]>::zeros(), Tensor::<f32, shape![3, 4]>::zeros());
    let _ = a.tensordot(&b, (axis![0], axis![0]));
}
