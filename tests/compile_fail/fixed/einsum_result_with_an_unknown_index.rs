use tensor_core::prelude::*;

fn main() {
    let _ = einsum!("ij->j", Tensor::<f32, shape![2, 3]>::zeros());
}
