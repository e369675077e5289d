use tensor_core::nn::{Sgd, fit};
use tensor_core::prelude::*;

fn main() {
    let data = Dataset::from_tensors((tensor![1.0], tensor![2.0]));
    let (mut w, mut sgd) = (scalar(0.0f32), Sgd::new(0.1));
    let _ = fit(&mut w, &mut sgd, &data, |w, x, _| x * w, |y, x| (y - x).square());
}
