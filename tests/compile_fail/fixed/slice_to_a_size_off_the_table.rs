use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![16000]>::ones();
    let _ = x.slice_as::<shape![15999]>(s![1:]);
}
