use tensor_core::prelude::*;

fn main() {
    let _ = tensor![4, 9].cast::<f32>().sqrt();
}
