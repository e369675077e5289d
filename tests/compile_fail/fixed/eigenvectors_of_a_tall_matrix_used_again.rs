use tensor_core::prelude::*;

fn main() {
    let (values, vectors) = Inline::<f64, shape![3, 3]>::ones().eigh();
    let _ = vectors.matmul(values);
}
