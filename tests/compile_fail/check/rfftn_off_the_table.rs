use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _: Tensor<_, shape![4501]> = x.rfftn(..);
}
