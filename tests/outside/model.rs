//! A trained model as a type, in a user's crate. The files beside it are those of tests/data/onnx.

use tensor_core::prelude::*;

include_model!(Network, "fixed.onnx");

static IMAGE: Inline<f32, shape![1, 3, 16, 16]> = include_tensor!("image.npy");
static SCORES: Inline<f32, shape![1, 5]> = include_tensor!("scores.npy");

fn main() {
    assert_close!(Network::new().run(&IMAGE), SCORES, atol = 1e-4);
}
