use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _: Tensor<f32, shape![54, 400]> = x.frame_as(Const::<400>, Const::<160>);
}
