use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![6, 3]>::ones();
    let _ = a.lstsq(Tensor::<f32, shape![6]>::ones());
}
