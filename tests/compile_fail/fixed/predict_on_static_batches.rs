use tensor_core::nn::predict;
use tensor_core::prelude::*;

fn main() {
    let inputs = Dataset::from_tensor_slices(tensor![1.0, 2.0]).batch(2);
    let _ = predict(&scalar(2.0f32), &inputs, |w, x, _| x * w);
}
