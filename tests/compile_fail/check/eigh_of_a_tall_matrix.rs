use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![6, 3]>::ones();
    let _ = x.eigh();
}
