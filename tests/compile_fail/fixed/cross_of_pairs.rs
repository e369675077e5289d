use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![3]>::ones();
    let _ = a.cross(&a);
}
