use tensor_core::prelude::*;

fn main() {
    let (x, w) = (Inline::<f32, shape![2, 8]>::ones(), Inline::<f32, shape![8, 3]>::ones());
    let mut out = Inline::<f32, shape![2, 3]>::zeros();
    x.matmul_into(&w, &mut out);
}
