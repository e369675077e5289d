use tensor_core::prelude::*;

fn diagonal<const M: usize, const N: usize>(x: &Tensor<i32, shape![M, N]>) -> Tensor<i32, shape![M]> {
    x.diag_part()
}

fn main() {
    let _ = diagonal(&tensor![[1], [2]].transpose());
}
