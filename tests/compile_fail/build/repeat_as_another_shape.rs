use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![9001]>::ones();
    let _ = x.repeat_as::<shape![9002]>(Const::<2>, axis![0]);
}
