//! One element by its coordinates.
#![allow(unsafe_code)]

use core::convert::Infallible;
use core::ops::{Index, IndexMut};

use super::{TensorBase, escape};
use crate::element::Element;
use crate::error::{Error, ErrorKind, or_panic};
use crate::kernels::Strided;
use crate::shape::{AnyShape, Sealed, Shape};
use crate::storage::{OwnedStorage, Storage};

/// The coordinates of one element of shape `S`: `[i, j]` with one per axis, `i` for a vector, or a
/// `&[usize]` for any rank.
#[diagnostic::on_unimplemented(
    message = "cannot index an element of shape `{S}` with `{Self}`",
    note = "give one `usize` for each axis, as in `x[[i, j]]`; for rows, ranges and negative indices, use `x.slice(s![..])`"
)]
pub trait ElementIndex<S>: Sealed {
    /// The coordinates.
    #[doc(hidden)]
    fn coordinates(&self) -> &[usize];
}

macro_rules! indices {
    ($([$($generics:tt)*] $index:ty, $shape:ty, |$this:ident| $coordinates:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ElementIndex<$shape> for $index {
            #[inline(always)]
            fn coordinates(&$this) -> &[usize] {
                $coordinates
            }
        }
    )*};
}

indices! {
    [A] usize, (A,), |self| core::slice::from_ref(self);
    [] [usize; 0], (), |self| self;
    [A] [usize; 1], (A,), |self| self;
    [A, B] [usize; 2], (A, B), |self| self;
    [A, B, C] [usize; 3], (A, B, C), |self| self;
    [A, B, C, D] [usize; 4], (A, B, C, D), |self| self;
    [A, B, C, D, E] [usize; 5], (A, B, C, D, E), |self| self;
    [A, B, C, D, E, F] [usize; 6], (A, B, C, D, E, F), |self| self;
    [const N: usize] [usize; N], AnyShape, |self| self;
    [S] &[usize], S, |self| self;
}

/// The usual ranks have no loop, here and in [`locate`]. The compiler would unroll it too late to move
/// a row's check out of the caller's loop.
#[inline(always)]
fn is_inside(index: &[usize], sizes: &[usize]) -> bool {
    match (index, sizes) {
        ([i], [len]) => i < len,
        ([i, j], [rows, columns]) => i < rows && j < columns,
        ([i, j, k], [layers, rows, columns]) => i < layers && j < rows && k < columns,
        _ => index.len() == sizes.len() && index.iter().zip(sizes).all(|(i, size)| i < size),
    }
}

/// The panic takes copies, so that neither the index nor the tensor has to be in memory.
#[inline(always)]
#[track_caller]
fn assert_inside<S: Shape>(index: &[usize], sizes: &[usize], has_data: bool) {
    #[cold]
    #[track_caller]
    fn outside(index: &[usize], sizes: &[usize]) -> ! {
        let error = Error::new(ErrorKind::Index, "index", "there is no element [] in shape []");
        match or_panic::<Infallible>(Err(error.shape(index).shape(sizes))) {}
    }

    if index.len() != sizes.len() {
        outside(index, sizes);
    }
    if !has_data || !is_inside(index, sizes) {
        let (mut at, mut all) = (S::per_axis(sizes.len()), S::per_axis(sizes.len()));
        at.copy_from_slice(index);
        all.copy_from_slice(sizes);
        outside(&at, &all);
    }
}

/// The place in `x.data` of the element at `index`. Once each coordinate is checked, the place needs no
/// check of its own, which would keep a loop over elements from becoming vector code.
///
/// A layout lies inside its data, or else has none: a tensor that has given its buffer to a result keeps
/// its sizes.
#[inline(always)]
#[track_caller]
pub(crate) fn locate<T, S: Shape>(x: Strided<'_, T>, index: &[usize]) -> usize {
    assert_inside::<S>(index, x.sizes, !x.data.is_empty());
    debug_assert!(x.position(index) < x.data.len());
    let step =
        |at: usize, axis: usize| at.wrapping_add_signed(index[axis] as isize * x.strides[axis]);
    match index.len() {
        1 => step(x.offset, 0),
        2 => step(step(x.offset, 0), 1),
        3 => step(step(step(x.offset, 0), 1), 2),
        _ => x.position(index),
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The element at `index`, or `None` where `self[index]` would panic.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut x = tensor![[1, 2], [3, 4]];
    /// x[[0, 1]] = 7;
    /// assert_eq!((x.get([0, 1]), x.get([2, 0])), (Some(&7), None));
    /// ```
    #[must_use]
    #[inline]
    pub fn get(&self, index: impl ElementIndex<S>) -> Option<&T> {
        escape!(self, Get);
        let (x, index) = (self.strided(), index.coordinates());
        is_inside(index, x.sizes).then(|| &x.data[x.position(index)])
    }
}

impl<T: Element, S: Shape, K: Storage, I: ElementIndex<S>> Index<I> for TensorBase<T, S, K> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        escape!(self, Index);
        let x = self.strided();
        // SAFETY: `locate` gives the place of an element, and a tensor's layout lies inside any data it has.
        unsafe { x.data.get_unchecked(locate::<T, S>(x, index.coordinates())) }
    }
}

impl<T: Element, S: Shape, K: OwnedStorage, I: ElementIndex<S>> IndexMut<I>
    for TensorBase<T, S, K>
{
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        let index = index.coordinates();
        assert_inside::<S>(index, self.sizes(), true);
        let at = index.iter().zip(self.sizes()).fold(0, |at, (i, size)| at * size + i);
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            core::hint::cold_path();
            return &mut self.as_mut_slice()[at];
        }
        self.element_mut(at)
    }
}
