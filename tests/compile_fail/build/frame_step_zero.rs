use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8]>::zeros();
    let _: Tensor<_, shape![3, 4]> = x.frame_as(Const::<4>, Const::<0>);
}
