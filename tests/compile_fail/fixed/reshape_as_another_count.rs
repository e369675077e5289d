use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![101, 103]>::zeros();
    let _ = x.reshape_as::<shape![10403]>();
}
