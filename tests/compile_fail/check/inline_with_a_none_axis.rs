use tensor_core::prelude::*;

fn main() {
    let _ = Inline::<f32, shape![None, 3]>::zeros();
}
