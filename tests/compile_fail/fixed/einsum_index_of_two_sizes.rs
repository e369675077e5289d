use tensor_core::prelude::*;

fn main() {
    let (a, b) = (Tensor::<f32, shape![2, 3]>::zeros(), Tensor::<f32, shape![3, 5]>::zeros());
    let c = einsum!("ij,jk->ik", &a, &b);
    let _ = c.matmul(c.transpose());
}
