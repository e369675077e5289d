//! How tensors of unequal shapes are made equal in a batch.

use alloc::vec::Vec;

use crate::element::{ByteString, Element};
use crate::shape::message::Message;
use crate::shape::{DimInfo, IntoShape, Shape};

/// The padding of a [`padded_batch`](super::Dataset::padded_batch): a value, and a shape to pad to.
///
/// One `Pad` applies to every part of an element. A tuple of them has one for each part of a tuple,
/// or for each field of a struct.
///
/// | Padding | Value | Shape |
/// |---|---|---|
/// | `Pad::zeros()` | zero, `false` or the empty string | the longest in the batch, on each axis |
/// | `Pad::with(-1)` | -1 | the same |
/// | `Pad::zeros().to(dims![5])` | zero | `[5]`, which becomes part of the batch's type |
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Pad<V = Zero, S = Longest> {
    value: V,
    shape: S,
}

#[derive(Clone, Copy, Debug)]
pub struct Zero;

#[derive(Clone, Copy, Debug)]
pub struct Longest;

/// The padding of a plain batch, whose tensors must have one shape.
#[derive(Clone, Copy, Debug)]
pub struct NoPad;

impl Pad {
    /// Pads with the element type's default value.
    #[inline]
    pub fn zeros() -> Self {
        Self::with(Zero)
    }
}

impl<V> Pad<V> {
    /// Pads with `value`.
    pub fn with(value: V) -> Self {
        Self { value, shape: Longest }
    }

    /// Pads to these sizes. A batch with a tensor that does not fit in them is an `Err` item.
    pub fn to<D: IntoShape>(self, dims: D) -> Pad<V, D::Shape> {
        Pad { value: self.value, shape: dims.into_shape() }
    }
}

/// A way to pad tensors of elements `T` and shape `S`.
pub trait Pads<T, S> {
    /// The shape of a padded tensor.
    type Shape: Shape;

    /// The value to pad with, if padding is allowed.
    fn value(&self) -> Option<T>;

    /// The sizes to pad to, unless they follow from the batch.
    fn sizes(&self) -> Option<Vec<usize>>;
}

impl<T, S: Shape> Pads<T, S> for NoPad {
    type Shape = S;

    fn value(&self) -> Option<T> {
        None
    }

    fn sizes(&self) -> Option<Vec<usize>> {
        None
    }
}

impl<T, S: Shape, V: Fill<T>> Pads<T, S> for Pad<V, Longest> {
    type Shape = S;

    fn value(&self) -> Option<T> {
        Some(self.value.get())
    }

    fn sizes(&self) -> Option<Vec<usize>> {
        None
    }
}

impl<T, S: Shape, V: Fill<T>, R: Shape> Pads<T, S> for Pad<V, R> {
    type Shape = R;

    fn value(&self) -> Option<T> {
        Some(self.value.get())
    }

    fn sizes(&self) -> Option<Vec<usize>> {
        const {
            if !may_fit_in(S::DIMS, R::DIMS) {
                Message::new("padded_batch: cannot pad shape ")
                    .shape(S::DIMS)
                    .text(" to ")
                    .shape(R::DIMS)
                    .fail();
            }
        }
        Some(self.shape.to_sizes().to_vec())
    }
}

#[inline]
const fn may_fit_in(inner: Option<&[DimInfo]>, outer: Option<&[DimInfo]>) -> bool {
    match (inner, outer) {
        (Some([a, inner @ ..]), Some([b, outer @ ..])) => {
            !matches!((a.size, b.size), (Some(a), Some(b)) if a > b)
                && may_fit_in(Some(inner), Some(outer))
        }
        (Some(inner), Some(outer)) => inner.len() == outer.len(),
        _ => true,
    }
}

/// A value to pad elements `T` with.
pub trait Fill<T> {
    fn get(&self) -> T;
}

impl<T: Element> Fill<T> for T {
    fn get(&self) -> T {
        self.clone()
    }
}

impl<T: Element> Fill<T> for Zero {
    fn get(&self) -> T {
        T::default()
    }
}

impl Fill<ByteString> for &str {
    #[inline]
    fn get(&self) -> ByteString {
        (*self).into()
    }
}
