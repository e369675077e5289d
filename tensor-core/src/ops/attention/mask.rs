//! What hides keys from queries.

use super::Any;
use crate::element::Float;
use crate::error::Result;
use crate::shape::{BroadcastsInto, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// The mask of [`attention`](TensorBase::attention) by which no query sees a later key.
///
/// The last query sees every key, so the queries may be only the newest positions of a sequence.
#[derive(Clone, Copy, Debug)]
pub struct Causal;

/// A tensor that [`attention`](TensorBase::attention) adds to its scores. Minus infinity hides a key.
///
/// ```
/// use tensor_core::{Bias, prelude::*};
///
/// let (zeros, values) = (tensor![[0.0], [0.0]], tensor![[0.0], [4.0]]);
/// assert_close!(zeros.attention(&zeros, &values, Bias(&tensor![0.0, 3f32.ln()])), tensor![[3.0], [3.0]]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bias<X>(pub X);

/// A mask for scores of `T` and the shape `Scores`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a mask for attention scores of shape `{Scores}`",
    note = "a mask is `()`, `Causal`, `&bools`, `Bias(&floats)` or a pair of these, and a tensor must broadcast to the scores"
)]
pub trait Mask<T: Float, Scores> {
    /// Whether it is causal, and what it adds to the scores.
    #[doc(hidden)]
    fn parts(self) -> Result<(bool, Option<Any<T>>)>;
}

#[diagnostic::do_not_recommend]
impl<T: Float, Scores> Mask<T, Scores> for () {
    fn parts(self) -> Result<(bool, Option<Any<T>>)> {
        Ok((false, None))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float, Scores> Mask<T, Scores> for Causal {
    fn parts(self) -> Result<(bool, Option<Any<T>>)> {
        Ok((true, None))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float, Scores, S, K> Mask<T, Scores> for &TensorBase<bool, S, K>
where
    S: Shape + BroadcastsInto<Scores>,
    K: Storage,
{
    fn parts(self) -> Result<(bool, Option<Any<T>>)> {
        Ok((false, Some(hiding(self.erased())?)))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float, Scores, S, K> Mask<T, Scores> for Bias<&TensorBase<T, S, K>>
where
    S: Shape + BroadcastsInto<Scores>,
    K: Storage,
{
    fn parts(self) -> Result<(bool, Option<Any<T>>)> {
        Ok((false, Some(self.0.erased())))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float, Scores, A: Mask<T, Scores>, B: Mask<T, Scores>> Mask<T, Scores> for (A, B) {
    fn parts(self) -> Result<(bool, Option<Any<T>>)> {
        let (a, b) = (self.0.parts()?, self.1.parts()?);
        let bias = match (a.1, b.1) {
            (Some(a), Some(b)) => Some(a.try_add(b)?),
            (a, b) => a.or(b),
        };
        Ok((a.0 || b.0, bias))
    }
}

/// The bias that hides the keys which are not `seen`.
#[inline(never)]
pub(crate) fn hiding<T: Float>(seen: Any<bool>) -> Result<Any<T>> {
    seen.try_select(T::ZERO, T::from_f64(f64::NEG_INFINITY))
}
