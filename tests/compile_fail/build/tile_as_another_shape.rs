use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let _ = x.try_tile_as::<shape![4, 3]>(dims![1, 2]);
}
