//! sentence-transformers/all-MiniLM-L6-v2: a six-layer BERT that turns sentences into unit vectors.
//!
//! Each struct's field paths are the keys of the published `model.safetensors`.

use std::path::Path;

use tensor_core::nn::Embedding;
use tensor_core::prelude::*;
use tensor_core::{Result, io};

dim!(pub Batch);
dim!(pub Seq);

/// The length of an embedding.
pub const HIDDEN: usize = 384;
const VOCABULARY: usize = 30522;
const POSITIONS: usize = 512;
const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD: usize = HIDDEN / HEADS;
const INNER: usize = 1536;

/// `N` features for each token of each sentence.
type Features<const N: usize> = Tensor<f32, shape![Batch, Seq, N]>;
/// Which tokens are attended to, by every head and every query.
type Seen = Tensor<bool, shape![Batch, 1, 1, Seq]>;

/// A dense layer as PyTorch saves it, with one row for each output.
#[derive(Module)]
struct Linear<const I: usize, const O: usize> {
    weight: Tensor<f32, shape![O, I]>,
    bias: Tensor<f32, shape![O]>,
}

impl<const I: usize, const O: usize> Linear<I, O> {
    #[function]
    fn forward(&self, x: &Features<I>) -> Features<O> {
        let weight = self.weight.transpose();
        x.matmul(weight) + self.bias
    }

    #[function]
    fn gelu(&self, x: &Features<I>) -> Features<O> {
        let weight = self.weight.transpose();
        (x.matmul(weight) + self.bias).gelu()
    }
}

#[derive(Module)]
struct Norm {
    weight: Tensor<f32, shape![HIDDEN]>,
    bias: Tensor<f32, shape![HIDDEN]>,
}

impl Norm {
    fn forward(&self, x: &Features<HIDDEN>) -> Features<HIDDEN> {
        x.layer_norm(&self.weight, &self.bias, 1e-12)
    }
}

/// The end of each half of a layer: project, add the half's input, normalise.
#[derive(Module)]
struct Output<const I: usize> {
    dense: Linear<I, HIDDEN>,
    #[module(rename = "LayerNorm")]
    norm: Norm,
}

impl<const I: usize> Output<I> {
    #[function]
    fn forward(&self, x: &Features<I>, residual: &Features<HIDDEN>) -> Features<HIDDEN> {
        let weight = self.dense.weight.transpose();
        self.norm.forward(&(x.matmul(weight) + self.dense.bias + residual))
    }
}

#[derive(Module)]
struct Attention {
    query: Linear<HIDDEN, HIDDEN>,
    key: Linear<HIDDEN, HIDDEN>,
    value: Linear<HIDDEN, HIDDEN>,
}

impl Attention {
    fn forward(&self, x: &Features<HIDDEN>, seen: &Seen) -> Features<HIDDEN> {
        let (batch, seq, hidden) = x.dims();
        let heads = |linear: &Linear<HIDDEN, HIDDEN>| {
            linear.forward(x).reshape(dims![batch, seq, HEADS, HEAD]).permute(axis![0, 2, 1, 3])
        };
        let attended = heads(&self.query).attention(&heads(&self.key), &heads(&self.value), seen);
        attended.permute(axis![0, 2, 1, 3]).reshape(dims![batch, seq, hidden])
    }
}

#[derive(Module)]
struct Layer {
    #[module(rename = "attention.self")]
    attention: Attention,
    #[module(rename = "attention.output")]
    attended: Output<HIDDEN>,
    #[module(rename = "intermediate.dense")]
    expand: Linear<HIDDEN, INNER>,
    output: Output<INNER>,
}

impl Layer {
    fn forward(&self, x: &Features<HIDDEN>, seen: &Seen) -> Features<HIDDEN> {
        let x = self.attended.forward(&self.attention.forward(x, seen), x);
        self.output.forward(&self.expand.gelu(&x), &x)
    }
}

#[derive(Module)]
struct Embeddings {
    word_embeddings: Embedding<VOCABULARY, HIDDEN>,
    position_embeddings: Embedding<POSITIONS, HIDDEN>,
    token_type_embeddings: Embedding<2, HIDDEN>,
    #[module(rename = "LayerNorm")]
    norm: Norm,
}

impl Embeddings {
    #[function]
    fn forward(&self, ids: &Tensor<u32, shape![Batch, Seq]>) -> Features<HIDDEN> {
        let (_, seq) = ids.dims();
        let words = self.word_embeddings.forward(ids);
        let positions = self.position_embeddings.weight.narrow(0, seq, axis![0]);
        // The second type marks the second sentence of a pair, which an embedder never sees.
        let token_type = self.token_type_embeddings.weight.slice(s![0]);
        self.norm.forward(&(words + positions + token_type))
    }
}

/// The model.
#[derive(Module)]
pub struct MiniLm {
    embeddings: Embeddings,
    #[module(rename = "encoder.layer")]
    layers: [Layer; LAYERS],
}

impl MiniLm {
    /// Reads the weights from a `model.safetensors`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. One error lists every key that is missing or has another shape.
    pub fn load(weights: impl AsRef<Path>) -> Result<Self> {
        io::read_module(weights)
    }

    /// A vector of length 1 for each row of token `ids`. `mask` is false where a row is padded.
    ///
    /// # Panics
    ///
    /// If an id is not in the vocabulary, a row has over 512 tokens, or `mask` has other sizes.
    #[function]
    pub fn embed(
        &self,
        ids: &Tensor<u32, shape![Batch, Seq]>,
        mask: &Tensor<bool, shape![Batch, Seq]>,
    ) -> Tensor<f32, shape![Batch, HIDDEN]> {
        let seen = mask.slice(s![:, None, None, :]);
        let first = self.embeddings.forward(ids);
        let x = self.layers.iter().fold(first, |x, layer| layer.forward(&x, &seen));
        // The mean over the unmasked tokens points the same way as their sum.
        let sum = (x * mask.cast::<f32>().expand_dims(axis![-1])).sum(axis![1]);
        sum / sum.norm(axis![-1].keep())
    }
}
