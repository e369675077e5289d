use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8]>::zeros();
    let _: Tensor<_, shape![4]> = x.rfft_as();
}
