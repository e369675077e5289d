use tensor_core::prelude::*;

fn main() {
    let _ = concat((tensor![0.5], tensor![1].cast::<f32>()), axis![0]);
}
