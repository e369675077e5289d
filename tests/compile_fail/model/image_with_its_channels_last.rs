//! `.ci/steps/models` compiles it. Its twin is in tests/models/included.rs.

use tensor_core::prelude::*;

include_model!(Classifier, "../../data/onnx/batched.onnx");

fn main() {
    let image = Tensor::<f32, shape![1, 16, 16, 3]>::zeros();
    Classifier::new().run(&image); // error: expected `3`, found `16`
}
