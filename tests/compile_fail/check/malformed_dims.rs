use tensor_core::prelude::*;

fn main() {
    let _ = Tensor::<f32, _>::zeros_of(dims![None, 3]);
}
