use tensor_core::nn::{BatchNorm, Mode};
use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::ones();
    let _ = BatchNorm::<4>::new().forward(&x, &mut Mode::inference());
}
