use tensor_core::prelude::*;

dim!(Input = 4, Hidden = 4);

fn main() {
    let x = Tensor::<f32, shape![Input]>::zeros();
    let w = Tensor::<f32, shape![Hidden, Input]>::zeros();
    let _ = x.matmul(w);
}
