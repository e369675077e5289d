use tensor_core::prelude::*;

fn main() {
    let (a, b) = (Tensor::<f32, shape![2, 3]>::zeros(), Tensor::<f32, shape![3]>::zeros());
    let _ = einsum!("ij,j->i", &a, &b);
}
