use tensor_core::prelude::*;

fn main() {
    let rows = 2;
    let _ = Tensor::<f32, shape![None, 3]>::zeros_of(dims![rows, 3]);
}
