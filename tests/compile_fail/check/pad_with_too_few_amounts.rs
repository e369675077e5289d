use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.pad(dims![1], dims![1], tensor_core::PadMode::Constant(0.0));
}
