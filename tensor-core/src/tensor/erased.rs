//! Tensors whose types have forgotten their static sizes.
//!
//! Work on a large tensor gains nothing from knowing its sizes, and would be compiled again for each
//! shape. So an operation on large static shapes runs its form for `None` axes, which all shapes of a
//! rank share, and the result gets its type back.
#![allow(unsafe_code)]

use core::mem::{ManuallyDrop, transmute_copy};

use super::TensorBase;
use crate::element::Element;
use crate::shape::{Shape, ShapeRepr};
use crate::storage::{Kind, OwnedStorage, Storage, StorageRules, is_in_place, is_inlined};

/// The shape `S` with every axis open, if storage `K` can hold that, and otherwise `S`.
pub(crate) type Erased<S, K> = <<K as StorageRules>::Kind as Kind>::Erased<S>;

/// Whether a result of shape `S` in storage `K` is computed under its erased type.
pub(crate) const fn erases<S: Shape, K: OwnedStorage>() -> bool {
    S::LEN.is_some() && !is_inlined::<S>() && K::IN_PLACE_BYTES < usize::MAX
}

/// Stops the build unless a storage holds `Erased<S>` as it holds `S`. Its fields are in C's order, and
/// depend on a shape only through its rank.
const fn assert_held_alike<T: Element, S: Shape, K: Storage>() {
    assert!(match (S::DIMS, Erased::<S, K>::DIMS) {
        (Some(own), Some(erased)) => own.len() == erased.len(),
        (own, erased) => own.is_none() && erased.is_none(),
    });
    assert!(size_of::<TensorBase<T, S, K>>() == size_of::<TensorBase<T, Erased<S, K>, K>>());
    assert!(align_of::<TensorBase<T, S, K>>() == align_of::<TensorBase<T, Erased<S, K>, K>>());
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(crate) fn erased(&self) -> &TensorBase<T, Erased<S, K>, K> {
        const { assert_held_alike::<T, S, K>() };
        // SAFETY: a storage holds `Erased<S>` in the same layout as `S`, and it admits these sizes.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    /// For an operand that may lend its buffer. Only drop `self` after writing through this.
    #[inline(always)]
    pub(crate) fn erased_mut(&mut self) -> &mut TensorBase<T, Erased<S, K>, K> {
        const { assert_held_alike::<T, S, K>() };
        // SAFETY: as above. A tensor of other sizes would be wrong, but every read is checked.
        unsafe { &mut *core::ptr::from_mut(self).cast() }
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// A new result, which has the sizes of `S`, under its own type. Only call it if `S` [`erases`].
    #[inline(always)]
    pub(crate) fn restored(erased: TensorBase<T, Erased<S, K>, K>) -> Self {
        const {
            assert_held_alike::<T, S, K>();
            // `erased` may be on the heap, where a shape that is held in place would not look.
            assert!(!(erases::<S, K>() && is_in_place::<T, S, K>()));
        }
        // A call that `if const` rules out is still compiled, so this one cannot stop the build.
        assert!(const { erases::<S, K>() });
        debug_assert!(erased.sizes() == S::SIZES);
        // SAFETY: as above, and the original is not dropped.
        #[cfg_attr(not(feature = "alloc"), allow(unused_mut))]
        let mut result: Self = unsafe { transmute_copy(&ManuallyDrop::new(erased)) };
        #[cfg(feature = "alloc")]
        if let Some(Some(trail)) = K::trail_mut::<T, S>(&mut result.repr) {
            trail.describe(S::DIMS);
        }
        result
    }
}
