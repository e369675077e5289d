use tensor_core::prelude::*;

fn main() {
    let z = tensor![tensor_core::Complex<f32>: (3.0, 4.0)];
    let _ = z.abs().less(z.abs());
}
