//! distilbert/distilgpt2: a six-layer GPT-2 that gives the logits of the token after a text.
//!
//! Each struct's field paths are the keys of the published `model.safetensors`. The matrices hold `W`,
//! f32 or bf16, and everything else is f32.

use std::path::Path;

use tensor_core::io::ReadOptions;
use tensor_core::nn::Embedding;
use tensor_core::prelude::*;
use tensor_core::{Causal, KeyValueCache, Result};

dim!(pub Seq);

/// The number of different tokens.
pub const VOCABULARY: usize = 50257;
/// The most tokens in a text.
pub const CONTEXT: usize = 1024;
const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD: usize = 64;
const HIDDEN: usize = HEADS * HEAD;
const INNER: usize = 4 * HIDDEN;

/// `N` features for each new token.
type Features<const N: usize> = Tensor<f32, shape![Seq, N]>;
type Cache = KeyValueCache<f32, shape![HEADS, None, HEAD]>;

/// GPT-2's dense layer, which has a row for each input.
#[derive(Module)]
struct Dense<const I: usize, const O: usize, W: Float> {
    weight: Tensor<W, shape![I, O]>,
    bias: Tensor<f32, shape![O]>,
}

impl<const I: usize, const O: usize, W: Float> Dense<I, O, W> {
    fn forward(&self, x: &Features<I>) -> Features<O> {
        x.mixed_matmul(&self.weight) + &self.bias
    }
}

#[derive(Module)]
struct Norm {
    weight: Tensor<f32, shape![HIDDEN]>,
    bias: Tensor<f32, shape![HIDDEN]>,
}

impl Norm {
    fn forward(&self, x: &Features<HIDDEN>) -> Features<HIDDEN> {
        x.layer_norm(&self.weight, &self.bias, 1e-5)
    }
}

#[derive(Module)]
struct Layer<W: Float> {
    ln_1: Norm,
    #[module(rename = "attn.c_attn")]
    spread: Dense<HIDDEN, { 3 * HIDDEN }, W>,
    #[module(rename = "attn.c_proj")]
    merge: Dense<HIDDEN, HIDDEN, W>,
    ln_2: Norm,
    #[module(rename = "mlp.c_fc")]
    expand: Dense<HIDDEN, INNER, W>,
    #[module(rename = "mlp.c_proj")]
    contract: Dense<INNER, HIDDEN, W>,
}

impl<W: Float> Layer<W> {
    fn forward(&self, x: Features<HIDDEN>, cache: &mut Cache) -> Features<HIDDEN> {
        let (seq, hidden) = x.dims();
        let parts = self.spread.forward(&self.ln_1.forward(&x)).reshape(dims![seq, 3, HEADS, HEAD]);
        let [queries, keys, values] = parts.permute(axis![1, 2, 0, 3]).unstack(axis![0]);
        let (keys, values) = cache.append(&keys, &values);
        let attended = queries.attention(&keys, &values, Causal);
        let x =
            x + self.merge.forward(&attended.permute(axis![1, 0, 2]).reshape(dims![seq, hidden]));
        self.contract.forward(&self.expand.forward(&self.ln_2.forward(&x)).gelu_tanh()) + x
    }
}

/// The model, with matrices of `W`.
#[derive(Module)]
pub struct Gpt2<W: Float> {
    wte: Embedding<VOCABULARY, HIDDEN, W>,
    wpe: Embedding<CONTEXT, HIDDEN>,
    h: [Layer<W>; LAYERS],
    ln_f: Norm,
}

/// What the model keeps of the tokens so far.
#[derive(Clone, Default)]
pub struct Past {
    caches: [Cache; LAYERS],
}

impl Past {
    /// An empty past that will take the memory for so many tokens at once, and not grow beyond them.
    pub fn with_room(tokens: usize) -> Self {
        Self { caches: std::array::repeat(Cache::with_capacity(tokens.min(CONTEXT))) }
    }
}

impl<W: Float> Gpt2<W> {
    /// Reads the weights from a `model.safetensors`, rounding the matrices to `W`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. One error lists every key that is missing or has another shape.
    pub fn load(weights: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().convert(true).open_archive(weights)?.read_module("transformer")
    }

    /// Adds `tokens` to the `past`, and gives the logits of the next one.
    ///
    /// # Errors
    ///
    /// If there are no tokens, one is not in the vocabulary, or the text would pass the [`CONTEXT`].
    pub fn next(
        &self,
        tokens: &Tensor<u32, shape![Seq]>,
        past: &mut Past,
    ) -> Result<Tensor<f32, shape![VOCABULARY]>> {
        let positions =
            self.wpe.weight.try_narrow(past.caches[0].len(), tokens.dims().0, axis![0])?;
        let first = self.wte.try_forward(tokens)?.cast::<f32>() + positions;
        let x = self
            .h
            .iter()
            .zip(&mut past.caches)
            .fold(first, |x, (layer, cache)| layer.forward(x, cache));
        Ok(self.ln_f.forward(&x).try_slice(s![-1])?.mixed_matmul(&self.wte.weight.transpose()))
    }
}
