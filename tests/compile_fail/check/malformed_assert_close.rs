use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2]>::zeros();
    assert_close!(x);
}
