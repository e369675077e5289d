//! Scaled dot-product attention.

mod cache;
mod mask;

pub use cache::KeyValueCache;
use mask::Mask;
#[cfg(feature = "prebuilt")]
pub(crate) use mask::hiding;
pub use mask::{Bias, Causal};

use super::Scan;
use super::moments::is_half;
use crate::axis;
use crate::element::{Element, Float, needs, op};
use crate::error::Result;
use crate::kernels::functions::{Add, Mul};
use crate::primitives::primitive::{Attention, Rearrange, SizeOf};
use crate::shape::compute::Later;
use crate::shape::{AnyShape, Axes, Last, MatMul, Matrices, SameSize, Shape};
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase};

/// The shape of queries that can attend to keys of shape `K` with values of shape `V`.
#[diagnostic::on_unimplemented(
    message = "queries of shape `{Self}` cannot attend to keys `{K}` and values `{V}`",
    note = "the shapes are [.., queries, depth], [.., keys, depth] and [.., keys, width], and the axes before those broadcast"
)]
pub trait Attends<K, V> {
    /// `[.., queries, keys]`
    type Scores: Shape;
    /// `[.., queries, width]`
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<Q, K: Matrices, V: Matrices> Attends<K, V> for Q
where
    Q: Matrices + MatMul<K::Transposed, Output: MatMul<V>>,
    K::Rows: SameSize<V::Rows>,
{
    type Scores = <Q as MatMul<K::Transposed>>::Output;
    type Output = <Self::Scores as MatMul<V>>::Output;
}

type Any<T> = Tensor<T, AnyShape>;

/// Whether the last axis has no static size.
const fn is_open<S: Shape>() -> bool {
    !matches!(S::DIMS, Some([.., last]) if last.size.is_some())
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `softmax(self · keysᵀ / sqrt(depth)) · values`, for these queries.
    ///
    /// The shapes are `[.., queries, depth]`, `[.., keys, depth]` and `[.., keys, width]`. The axes
    /// before those broadcast, so heads can share their keys. `mask` is one of:
    ///
    /// - `()`, for none;
    /// - [`Causal`];
    /// - a tensor of `bool` that broadcasts to `[.., queries, keys]`, true where a key is seen;
    /// - a [`Bias`] that is added to the scores;
    /// - a pair of these.
    ///
    /// A hidden value has the weight zero, so as in the formula it must be finite, or its column is NaN.
    /// A query that sees no key gives zeros. Only a few rows of scores exist at a time, and one head's
    /// on a gradient's way back. A trace or a nested gradient keeps them all, as does a gradient with
    /// a tensor for a mask or with shared keys. Half precision is computed in f32.
    ///
    /// ```
    /// use tensor_core::{Causal, prelude::*};
    ///
    /// let (queries, keys) = (tensor![[0.0], [0.0]], tensor![[1.0], [2.0]]);
    /// let values = tensor![[10.0, 0.0], [20.0, 2.0]];
    /// assert_eq!(queries.attention(&keys, &values, ()), tensor![[15.0, 1.0], [15.0, 1.0]]);
    /// assert_eq!(queries.attention(&keys, &values, Causal), tensor![[10.0, 0.0], [15.0, 1.0]]);
    /// assert_eq!(queries.attention(&keys, &values, &tensor![false, true])[[0, 0]], 20.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "scaled_dot_product_attention", alias = "dot_product_attention")]
    #[fallible]
    pub fn attention<A: Shape, B: Shape, M>(
        &self,
        keys: &TensorBase<T, A, impl Storage>,
        values: &TensorBase<T, B, impl Storage>,
        mask: M,
    ) -> Tensor<T, <S as Attends<A, B>>::Output>
    where
        T: needs::Float<op::attention>,
        S: Attends<A, B>,
        Later<S::Scores, M>: Mask<T, S::Scores>,
    {
        let (causal, bias) = Mask::<T, S::Scores>::parts(mask)?;
        let operands = [self.erased(), keys.erased(), values.erased()];
        // The typed shapes say which of the batch axes may stretch.
        Attention::result_sizes(&[self.operand(), keys.operand(), values.operand()])?;
        let has_open_depth =
            const { is_open::<S>() && is_open::<A>() } && self.is_traced() && keys.is_traced();
        match const { is_half::<T>() } {
            true => attend(
                operands.map(|x| x.cast::<f32>()),
                bias.map(|x| x.cast()),
                causal,
                has_open_depth,
            )?
            .cast(),
            false => attend(operands, bias, causal, has_open_depth)?,
        }
        .try_into_shape()
    }
}

#[inline(never)]
pub(crate) fn attend<T: Float>(
    operands: [Any<T>; 3],
    bias: Option<Any<T>>,
    causal: bool,
    has_open_depth: bool,
) -> Result<Any<T>> {
    let all: alloc::vec::Vec<_> = operands.iter().chain(&bias).map(|x| x.operand()).collect();
    let depth = *operands[0].sizes().last().expect("the sizes were checked");
    let primitive = Attention { causal, scale: 1.0 / libm::sqrt(depth.max(1) as f64) };
    let is_one_step =
        const { matches!(T::DTYPE, crate::element::DType::F32 | crate::element::DType::F64) }
            && primitive.suits_a_gradient(&all);
    if is_one_step || !operands.iter().chain(&bias).any(|x| x.is_tracked()) {
        return TensorBase::evaluate::<T, _>(primitive, &all);
    }
    Attention::result_sizes(&all)?;
    let ([queries, keys, values], rows) = (&operands, Axes((Last,)));
    let mut scale: Tensor<T, ()> = Tensor::full(T::from_f64(primitive.scale));
    if has_open_depth {
        let size = SizeOf(queries.sizes().len() - 1)
            .call()
            .apply(&mut [queries.stop_gradient().untyped()])?;
        scale =
            Tensor::<i64, ()>::typed("attention", &size)?.cast::<T>().try_maximum(T::ONE)?.rsqrt();
    }
    let scaled: Any<T> = queries.with::<Mul, _>(&scale)?;
    let mut scores = scaled.try_matmul(keys.try_matrix_transpose()?)?;
    if bias.is_none() && !causal {
        return scores.try_softmax(rows)?.try_matmul(values);
    }
    let hidden = T::from_f64(f64::NEG_INFINITY);
    if let Some(bias) = &bias {
        let sum: Any<T> = scores.with::<Add, _>(bias)?;
        scores = bias.try_equal(hidden)?.try_select(hidden, sum)?;
    }
    if causal {
        // Counted from the operands themselves, so that a graph holds for any lengths.
        let from_end = |x: &Any<T>| {
            let ones = x.stop_gradient().try_max(rows.keep())?.is_nan().try_select(1i64, 1)?;
            ones.try_cumsum_with(Scan { exclusive: false, reverse: true }, axis![-2])
        };
        let later = from_end(keys)?.try_matrix_transpose()?.try_less(from_end(queries)?)?;
        scores = later.try_select(hidden, scores)?;
    }
    let blind = scores.stop_gradient().try_max(rows.keep())?.try_equal(hidden)?;
    let weights = blind.try_select(T::ZERO, scores)?.try_softmax(rows)?;
    blind.try_select(T::ZERO, weights.try_matmul(values)?)
}
