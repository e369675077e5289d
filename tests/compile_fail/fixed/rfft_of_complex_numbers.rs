use tensor_core::prelude::*;

fn main() {
    let _ = tensor![1.0, 2.0].fft().fft();
}
