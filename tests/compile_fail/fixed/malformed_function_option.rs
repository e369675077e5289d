use tensor_core::prelude::*;

#[function(eager)]
fn double(x: f32) -> f32 {
    x * 2.0
}

fn main() {
    double(1.0);
}
