use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    assert_shape!(x, [3, 2]);
}
