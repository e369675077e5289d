//! A 64-32-10 network that reads a digit from 8 x 8 pixels. Its weights stay in flash.

use tensor_core::prelude::*;

macro_rules! weights {
    ($key:literal) => {
        include_tensor!("model/weights.safetensors", $key)
    };
}

pub static W1: Inline<f32, shape![64, 32]> = weights!("hidden.weight");
pub static B1: Inline<f32, shape![32]> = weights!("hidden.bias");
pub static W2: Inline<f32, shape![32, 10]> = weights!("output.weight");
pub static B2: Inline<f32, shape![10]> = weights!("output.bias");

static INT8_W1: Inline<i8, shape![64, 32]> = weights!("int8.hidden.weight");
static INT8_B1: Inline<i32, shape![32]> = weights!("int8.hidden.bias");
static INT8_W2: Inline<i8, shape![32, 10]> = weights!("int8.output.weight");
static INT8_B2: Inline<i32, shape![10]> = weights!("int8.output.bias");
/// The units of the hidden layer's sums, and of its activations.
const INT8_SCALES: [f32; 2] = weights!("int8.scales").into_array();

/// A score for each digit, from pixels between 0 and 1.
#[function]
#[inline(never)]
pub fn logits(image: &Inline<f32, shape![64]>) -> Inline<f32, shape![10]> {
    let features = (image.matmul(&W1) + &B1).relu();
    features.matmul(&W2) + &B2
}

/// The same in 8 bits, from pixels between 0 and 16.
#[inline(never)]
pub fn int8_logits(pixels: &Inline<i8, shape![64]>) -> Inline<i32, shape![10]> {
    let sums = (pixels.widening_matmul(&INT8_W1) + &INT8_B1).relu();
    let features = sums.dequantize(INT8_SCALES[0], 0).quantize(INT8_SCALES[1], 0);
    features.widening_matmul(&INT8_W2) + &INT8_B2
}

/// How much each pixel adds to these features, through the transposed weights.
#[inline(never)]
pub fn transposed(features: &Inline<f32, shape![32]>) -> Inline<f32, shape![64]> {
    features.matmul(W1.transpose())
}

/// What the lower half of an image adds to every other feature, through a slice of the weights.
#[inline(never)]
pub fn sliced(image: &Inline<f32, shape![64]>) -> Inline<f32, shape![16]> {
    image.slice(s![32:]).matmul(W1.slice(s![32:, ::2]))
}
