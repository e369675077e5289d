//! The model of examples/minilm in candle. build_time.py times its build.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{self as nn, VarBuilder};
fn main() -> Result<()> {
    let file = VarBuilder::from_buffered_safetensors(
        std::fs::read("model.safetensors")?,
        DType::F32,
        &Device::Cpu,
    )?;
    let (ids, mask) = (Tensor::read_npy("ids.npy")?, Tensor::read_npy("mask.npy")?);
    let ((batch, seq), tables) = (ids.dims2()?, file.pp("embeddings"));
    let norm =
        |x: Tensor, at: VarBuilder| x.apply(&nn::layer_norm(384, 1e-12, at.pp("LayerNorm"))?);
    let words = ids.apply(&nn::embedding(30522, 384, tables.pp("word_embeddings"))?)?;
    let positions = tables.get((512, 384), "position_embeddings.weight")?.narrow(0, 0, seq)?;
    let kinds = tables.get((2, 384), "token_type_embeddings.weight")?.get(0)?;
    let mut x = norm(words.broadcast_add(&positions)?.broadcast_add(&kinds)?, tables)?;
    let hidden = ((&mask - 1.0)? * 1e30)?.reshape((batch, 1, 1, seq))?;
    for layer in (0..6).map(|at| file.pp("encoder.layer").pp(at)) {
        let dense = |x: &Tensor, name: &str, width: usize| {
            x.apply(&nn::linear(x.dim(2)?, width, layer.pp(name))?)
        };
        let heads = |name: &str| {
            dense(&x, name, 384)?.reshape((batch, seq, 12, 32))?.transpose(1, 2)?.contiguous()
        };
        let scores = (heads("attention.self.query")?
            .matmul(&heads("attention.self.key")?.t()?)?
            / 32f64.sqrt())?;
        let seen = nn::ops::softmax_last_dim(&scores.broadcast_add(&hidden)?)?
            .matmul(&heads("attention.self.value")?)?;
        let seen = dense(&seen.transpose(1, 2)?.flatten_from(2)?, "attention.output.dense", 384)?;
        x = norm((seen + x)?, layer.pp("attention.output"))?;
        let inner = dense(&x, "intermediate.dense", 1536)?.gelu_erf()?;
        x = norm((dense(&inner, "output.dense", 384)? + x)?, layer.pp("output"))?;
    }
    let sum = x.broadcast_mul(&mask.unsqueeze(2)?)?.sum(1)?;
    println!("{}", sum.broadcast_div(&sum.sqr()?.sum_keepdim(1)?.sqrt()?)?);
    Ok(())
}
