use tensor_core::nn::Conv2d;
use tensor_core::prelude::*;

fn main() {
    let layer = Conv2d::<1, 1, 2, 2>::new(&mut Rng::new(0));
    let _ = layer.grouped(&Tensor::<f32, shape![1, 3, 3, 5]>::ones(), SAME);
}
