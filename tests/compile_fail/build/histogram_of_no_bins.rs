use tensor_core::prelude::*;

fn main() {
    let _ = tensor![0.5].histogram(0.0..=1.0, Const::<0>);
}
