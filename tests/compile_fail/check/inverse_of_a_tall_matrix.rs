use tensor_core::prelude::*;

fn main() {
    let (j, r) = (Inline::<f32, shape![6, 3]>::ones(), Inline::<f32, shape![6]>::ones());
    let _ = j.inverse().matmul(r);
}
