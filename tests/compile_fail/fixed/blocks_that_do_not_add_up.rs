use tensor_core::prelude::*;

fn twice<const N: usize, const M: usize>(a: Inline<i32, shape![N, N]>) -> Inline<i32, shape![N, M]> {
    block![[a, a]]
}

fn main() {
    let _ = twice::<1, 2>(inline![[1]]);
}
