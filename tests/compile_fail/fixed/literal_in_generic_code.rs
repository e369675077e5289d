use tensor_core::prelude::*;

fn halve<T: Float>(x: Inline<T, shape![2]>) -> Inline<T, shape![2]> {
    x * T::from_f64(0.5)
}

fn main() {
    let _ = halve(inline![1.0, 2.0]);
}
