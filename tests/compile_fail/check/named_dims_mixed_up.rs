use tensor_core::prelude::*;

dim!(Batch, Seq);

fn add(x: &Tensor<f32, shape![Batch, Seq]>, y: &Tensor<f32, shape![Seq, Batch]>) -> f32 {
    (x + y).sum(..).item()
}

fn main() {
    let _ = add;
}
