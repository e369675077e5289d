//! Multi-head attention.

use super::bias::Vector;
use super::bias::biased;
use super::glorot;
use crate::element::Float;
use crate::error::{Error, ErrorKind, Result};
use crate::ops::attention::Causal;
use crate::random::Rng;
use crate::shape::{AnyShape, At, Axes, Const, Dim, Dyn};
use crate::storage::Storage;
use crate::structure::{Module, Stored};
use crate::tensor::{Tensor, TensorBase};

const INPUT_WEIGHT: Stored = Stored::new("in_proj_weight", &[&[1, 2, 3], &[0]]);
const INPUT_BIAS: Stored = Stored::new("in_proj_bias", &[&[0, 1, 2]]);
const OUTPUT_WEIGHT: Stored = Stored::new("out_proj.weight", &[&[2], &[0, 1]]);
const OUTPUT_BIAS: Stored = Stored::new("out_proj.bias", &[&[0]]);

/// `HEADS` heads of scaled dot-product attention, each of `K` features, over sequences
/// `[batch, steps, D]`.
///
/// ```
/// use tensor_core::nn::{AttentionMask, MultiHeadAttention};
/// use tensor_core::prelude::*;
///
/// let attention = MultiHeadAttention::<8, 2, 4>::new(&mut Rng::new(0));
/// let (x, is_token) = (Tensor::<f32, shape![1, 3, 8]>::ones(), tensor![[true, true, false]]);
/// let y: Tensor<f32, shape![1, 3, 8]> = attention.forward(&x, AttentionMask::keys(&is_token).and_causal());
/// ```
#[doc(alias = "MultiheadAttention")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct MultiHeadAttention<const D: usize, const HEADS: usize, const K: usize, T: Float = f32> {
    /// The projections to the queries, the keys and the values, in that order on the second axis.
    #[module(__stored = INPUT_WEIGHT)]
    pub input_weight: Tensor<T, (Const<D>, Const<3>, Const<HEADS>, Const<K>)>,
    /// Their biases.
    #[module(__stored = INPUT_BIAS)]
    pub input_bias: Tensor<T, (Const<3>, Const<HEADS>, Const<K>)>,
    /// The projection of the heads' results.
    #[module(__stored = OUTPUT_WEIGHT)]
    pub output_weight: Tensor<T, (Const<HEADS>, Const<K>, Const<D>)>,
    /// Its bias.
    #[module(__stored = OUTPUT_BIAS)]
    pub output_bias: Vector<T, D>,
}

/// Which of `C` keys each of `Q` queries may attend to, in a batch of `B`. A query that may attend to
/// none gets zeros from every head.
#[derive(Clone, Debug)]
#[must_use]
pub struct AttentionMask<B: Dim, Q: Dim, C: Dim> {
    keys: Option<Tensor<bool, (B, C)>>,
    pairs: Option<Tensor<bool, (B, Q, C)>>,
    is_causal: bool,
}

impl<B: Dim, Q: Dim, C: Dim> AttentionMask<B, Q, C> {
    /// No mask: every key.
    pub fn none() -> Self {
        Self { keys: None, pairs: None, is_causal: false }
    }

    /// The keys at the query's own position and before it. Queries that are fewer than the keys stand at
    /// the last positions.
    #[doc(alias = "use_causal_mask")]
    pub fn causal() -> Self {
        Self::none().and_causal()
    }

    /// The keys at which `is_token` is true, and so not padding.
    pub fn keys(is_token: &TensorBase<bool, (B, C), impl Storage>) -> Self {
        Self { keys: Some(is_token.to_tensor()), ..Self::none() }
    }

    /// For each query, the keys at which `is_allowed` is true.
    pub fn pairs(is_allowed: &TensorBase<bool, (B, Q, C), impl Storage>) -> Self {
        Self { pairs: Some(is_allowed.to_tensor()), ..Self::none() }
    }

    /// Those of these keys that [`causal`](Self::causal) allows too.
    pub fn and_causal(self) -> Self {
        Self { is_causal: true, ..self }
    }

    /// The keys or pairs with four axes, which broadcast to `[batch, heads, queries, keys]`.
    fn allowed(&self, sizes: [usize; 3]) -> Result<Option<Open<bool>>> {
        let (mask, needed, new_axes): (Open<bool>, &[usize], _) = match (&self.keys, &self.pairs) {
            (Some(keys), _) => (keys.clone().into_shape(), &[sizes[0], sizes[2]], 2),
            (_, Some(pairs)) => (pairs.clone().into_shape(), &sizes, 1),
            _ => return Ok(None),
        };
        if mask.sizes() != needed {
            let error = Error::new(ErrorKind::Shape, OPERATION, "the mask has shape [], not []");
            return Err(error.shape(mask.sizes()).shape(needed));
        }
        (0..new_axes).try_fold(mask, |mask, _| mask.expanded(1)).map(Some)
    }
}

const OPERATION: &str = "MultiHeadAttention";

type Open<T> = Tensor<T, AnyShape>;

impl<const D: usize, const HEADS: usize, const K: usize, T: Float>
    MultiHeadAttention<D, HEADS, K, T>
{
    /// A layer with Glorot-uniform weights and biases of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self {
            input_weight: glorot(rng, D, HEADS * K),
            input_bias: Tensor::zeros(),
            output_weight: glorot(rng, HEADS * K, D),
            output_bias: Tensor::zeros(),
        }
    }

    /// The attention of `x` to itself.
    ///
    /// # Panics
    ///
    /// If the run-time sizes of the mask are not those of `x`.
    #[fallible]
    pub fn forward<B: Dim, Q: Dim, L: Storage>(
        &self,
        x: &TensorBase<T, (B, Q, Const<D>), L>,
        mask: AttentionMask<B, Q, Q>,
    ) -> Tensor<T, (B, Q, Const<D>)> {
        self.try_attend(x, x, mask)
    }

    /// The attention of `queries` to a `context`, which gives the keys and the values.
    ///
    /// # Panics
    ///
    /// If the run-time sizes of the two batches or of the mask do not match.
    #[doc(alias = "cross_attention")]
    #[fallible]
    pub fn attend<B: Dim, Q: Dim, C: Dim, L: Storage, M: Storage>(
        &self,
        queries: &TensorBase<T, (B, Q, Const<D>), L>,
        context: &TensorBase<T, (B, C, Const<D>), M>,
        mask: AttentionMask<B, Q, C>,
    ) -> Tensor<T, (B, Q, Const<D>)> {
        let (asking, asked) = (queries.sizes(), context.sizes());
        if asking[0] != asked[0] {
            let template = "queries of shape [] and a context of shape [] differ in their batch";
            return Err(Error::new(ErrorKind::Shape, OPERATION, template)
                .shape(asking)
                .shape(asked));
        }
        let allowed = mask.allowed([asking[0], asking[1], asked[1]])?;
        let (queries, context) = (queries.to_tensor(), context.to_tensor());
        let queries_by_head = self.heads(&queries, 0)?;
        let (keys, values) = (&self.heads(&context, 1)?, &self.heads(&context, 2)?);
        let mixed = match (&allowed, mask.is_causal) {
            (None, false) => queries_by_head.try_attention(keys, values, ()),
            (None, true) => queries_by_head.try_attention(keys, values, Causal),
            (Some(allowed), false) => queries_by_head.try_attention(keys, values, allowed),
            (Some(allowed), true) => queries_by_head.try_attention(keys, values, (Causal, allowed)),
        };
        let mixed = mixed?.try_permute(BY_HEAD)?;
        let (batch, steps, _) = queries.dims();
        let merged: Tensor<T, (B, Q, Dyn)> = mixed.reshape_by((batch, steps, HEADS * K))?;
        let weight: Tensor<T, (Dyn, Const<D>)> =
            self.output_weight.reshape_by((HEADS * K, Const::<D>))?;
        biased(merged.try_matmul(weight)?, &self.output_bias)
    }

    /// One of the three projections of `x`, as `[batch, heads, steps, K]`.
    fn heads<B: Dim, S: Dim>(
        &self,
        x: &Tensor<T, (B, S, Const<D>)>,
        which: usize,
    ) -> Result<Open<T>> {
        let weight: Tensor<T, (Const<D>, Dyn)> = (self.input_weight.unstack_vec(Axes((At::<1>,)))
            [which])
            .reshape_by((Const::<D>, HEADS * K))?;
        let (batch, steps, _) = x.dims();
        let bias: Tensor<T, (Dyn,)> =
            self.input_bias.unstack_vec(Axes((At::<0>,)))[which].reshape_by((HEADS * K,))?;
        let heads: Tensor<T, (B, S, Const<HEADS>, Const<K>)> = biased(
            x.try_matmul(weight)?,
            &bias,
        )?
        .reshape_by((batch, steps, Const::<HEADS>, Const::<K>))?;
        heads.into_shape::<AnyShape>().try_permute(BY_HEAD)
    }
}

/// Exchanges the steps and the heads.
const BY_HEAD: Axes<(At<0>, At<2>, At<1>, At<3>)> = Axes((At, At, At, At));
