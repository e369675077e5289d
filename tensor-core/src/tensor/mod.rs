//! The tensor type.

mod access;
pub(crate) mod close;
mod collect;
mod compare;
mod convert;
pub(crate) mod create;
mod display;
pub(crate) mod effects;
mod evaluate;
mod generate;
mod index;
mod iter;
mod list;
mod operand;
mod raw;
#[cfg(feature = "alloc")]
mod snapshot;
mod symbolic;
#[cfg(feature = "alloc")]
mod tracking;

use core::marker::PhantomData;

pub(crate) use access::assert_single;
pub use index::ElementIndex;
pub(crate) use index::locate;
pub use iter::Elements;
pub use list::TensorList;
pub use operand::IntoTensor;
pub(crate) use operand::lend;
pub(crate) use raw::{Broadcasted, check_count};
pub(crate) use symbolic::Extent;

use crate::element::Element;
use crate::shape::Shape;
use crate::storage::{Borrowed, Fixed, Kind, Pointer, Shared, Storage, StorageRules};

/// A tensor of elements `T` and shape `S` in storage `K`. Every operation is a method of this type.
///
/// Name it as [`Tensor`], [`Inline`] or [`View`], or as `TensorBase<T, S, K>` with `K: Storage` to
/// take all three. The last parameter follows from `K` and is never written: it keeps a view's
/// lifetime out of an associated type, where it would be invariant.
#[must_use = "an operation gives a new tensor and leaves its operands as they are"]
#[repr(transparent)]
pub struct TensorBase<T: Element, S: Shape, K: StorageRules, R: Kind = <K as StorageRules>::Kind> {
    repr: R::Repr<T, S>,
    storage: PhantomData<K>,
}

/// The default tensor: a shared buffer with strides, so clone, slice, transpose and broadcast copy
/// nothing. Changing one copies it first if the buffer is shared.
///
/// A static shape of up to 64 bytes is held in place. Without the `alloc` feature every `Tensor` is,
/// and its shape must be static.
pub type Tensor<T, S> = TensorBase<T, S, Shared>;

/// Exactly the elements of a static shape, like a plain array: `Copy`, usable in a `static`, and
/// never allocated. Operations on `Inline`s and views of them give an `Inline`.
pub type Inline<T, S> = TensorBase<T, S, Fixed>;

/// Borrowed elements with strides: a caller's buffer, or what [`view`](TensorBase::view) gives.
/// Operations on it give a [`Tensor`].
pub type View<'a, T, S> = TensorBase<T, S, Borrowed<'a>>;

/// A transpose, block or static slice of an [`Inline`]. Operations on it give an `Inline`.
pub type InlineView<'a, T, S> = TensorBase<T, S, Borrowed<'a, Fixed>>;

impl<T: Element, S: Shape, K: Storage> Clone for TensorBase<T, S, K> {
    #[inline]
    fn clone(&self) -> Self {
        Self { repr: self.repr.clone(), storage: PhantomData }
    }
}

impl<T: Element, S: Shape> Copy for Inline<T, S> {}

impl<T: Element, S: Shape> Copy for View<'_, T, S> where <Pointer as Kind>::Repr<T, S>: Copy {}

impl<T: Element, S: Shape> Copy for InlineView<'_, T, S> where <Pointer as Kind>::Repr<T, S>: Copy {}

/// Records that `$result` came from the operands by `$call`, if any of them is tracked.
#[cfg(feature = "alloc")]
macro_rules! record {
    ($result:ident = $call:expr, $($operand:expr),+) => {
        if $($operand.is_tracked())||+ {
            #[allow(unused_imports)]
            use $crate::primitives::primitive::*;
            core::hint::cold_path();
            $result.attach(
                #[inline(always)]
                |result| result.record($call, &[$(&$operand.snapshot()),+]),
            );
        }
    };
}

#[cfg(not(feature = "alloc"))]
macro_rules! record {
    ($result:ident = $call:expr, $($operand:expr),+) => {
        let _ = (&mut $result, $(&$operand),+);
    };
}

/// Notes that something about `$tensor` left the recording that tracks it, if one does.
macro_rules! escape {
    ($tensor:expr, $escape:ident) => {
        #[cfg(feature = "alloc")]
        if let Some(trail) = $tensor.parts().trail {
            trail.escape($crate::primitives::record::Escape::$escape);
        }
    };
}

pub(crate) use {escape, record};
