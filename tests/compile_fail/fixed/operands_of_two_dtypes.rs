use tensor_core::prelude::*;

fn main() {
    let _ = tensor![1, 2].cast::<f32>() + tensor![0.5, 1.5];
}
