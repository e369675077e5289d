use tensor_core::prelude::*;

fn main() {
    let a = Tensor::<f32, shape![9001, 3]>::ones();
    let _ = a.lstsq(Tensor::<f32, shape![9002]>::ones());
}
