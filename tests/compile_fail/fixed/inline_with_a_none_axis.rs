use tensor_core::prelude::*;

fn main() {
    let _ = Inline::<f32, shape![2, 3]>::zeros();
}
