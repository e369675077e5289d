use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::zeros();
    let _: Tensor<_, shape![4501]> = x.rfft_as();
}
