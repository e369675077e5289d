use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::zeros();
    let v = Tensor::<f32, shape![2]>::zeros();
    let _ = a.matmul(&v);
}
