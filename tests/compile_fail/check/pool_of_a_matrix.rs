use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8, 8]>::zeros();
    let _ = x.avg_pool2d(dims![2, 2], VALID);
}
