use tensor_core::prelude::*;

fn main() {
    let (h, p) = (Inline::<f32, shape![2, 4]>::ones(), Inline::<f32, shape![4, 4]>::ones());
    let _ = h.matmul(p).matmul(h.transpose());
}
