use tensor_core::prelude::*;

#[function(lazy)]
fn double(x: f32) -> f32 {
    x * 2.0
}

fn main() {
    double(1.0);
}
