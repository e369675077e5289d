use tensor_core::prelude::*;

fn spread<const M: usize, const N: usize>(
    h: Inline<f32, shape![M, N]>,
    r: Inline<f32, shape![M, M]>,
) -> Inline<f32, shape![M, M]> {
    h.matmul(h.transpose()) + r
}

fn main() {
    let _ = spread(inline![[1.0, 2.0]], inline![[3.0]]);
}
