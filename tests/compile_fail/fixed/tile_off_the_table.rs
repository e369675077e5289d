use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![3]>::zeros();
    let _ = x.tile_as::<shape![9003]>(dims![3001]);
}
