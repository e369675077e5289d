use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3, 4]>::zeros();
    let b = Tensor::<f32, shape![2, 5, 6]>::zeros();
    let _ = a.matmul(&b);
}
