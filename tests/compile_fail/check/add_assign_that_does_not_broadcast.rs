use tensor_core::prelude::*;

fn main() {
    let mut total = Tensor::<f32, shape![2, 3]>::zeros();
    let row = Tensor::<f32, shape![2]>::zeros();
    total += &row;
}
