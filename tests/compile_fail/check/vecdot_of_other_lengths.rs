use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![2, 3]>::ones();
    let _ = a.vecdot([1.0, 2.0]);
}
