use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<i32, shape![2, 2]>::zeros();
    let _ = x.variance(..);
}
