use tensor_core::{PadMode, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.pad_as::<shape![2, 4]>(dims![0, 1], dims![0, 1], PadMode::Reflect);
}
