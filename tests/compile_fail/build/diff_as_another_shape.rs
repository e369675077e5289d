use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _ = x.diff_as::<shape![9001]>(axis![0]);
}
