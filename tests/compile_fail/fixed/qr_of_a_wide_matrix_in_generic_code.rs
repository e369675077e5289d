use tensor_core::prelude::*;

fn factor<const M: usize, const N: usize>(a: &Inline<f32, shape![M, N]>) {
    let _ = a.qr_as::<Const<M>>();
}

fn main() {
    factor(&Inline::<f32, shape![2, 5]>::ones());
}
