use tensor_core::nn::evaluate;
use tensor_core::prelude::*;

fn main() {
    let (w, data) = (scalar(0.0f32), Dataset::from_tensors((tensor![1.0], tensor![2.0])));
    let scores = evaluate(&w, &data, |w, x, _| x * w, |y, x| (y - x).square().mean(..));
    let _ = scores.metric("error", |y, x| (y - x).abs());
}
