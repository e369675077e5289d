use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![3, 1]>::ones();
    let _ = x.qr();
}
