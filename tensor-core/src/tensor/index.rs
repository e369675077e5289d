//! One element by its coordinates.

use core::ops::{Index, IndexMut};

use super::{TensorBase, escape};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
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

#[inline(always)]
fn check(index: &[usize], sizes: &[usize]) -> Result<()> {
    if index.len() == sizes.len() && index.iter().zip(sizes).all(|(i, size)| i < size) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Index, "index", "there is no element [] in shape []")
        .shape(index)
        .shape(sizes))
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
        self.element(index.coordinates()).ok()
    }

    #[inline(always)]
    fn element(&self, index: &[usize]) -> Result<&T> {
        let x = self.strided();
        check(index, x.sizes)?;
        Ok(&x.data[x.position(index)])
    }
}

impl<T: Element, S: Shape, K: Storage, I: ElementIndex<S>> Index<I> for TensorBase<T, S, K> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        escape!(self, Index);
        or_panic(self.element(index.coordinates()))
    }
}

impl<T: Element, S: Shape, K: OwnedStorage, I: ElementIndex<S>> IndexMut<I>
    for TensorBase<T, S, K>
{
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        let index = index.coordinates();
        or_panic(check(index, self.sizes()));
        let at = index.iter().zip(self.sizes()).fold(0, |at, (i, size)| at * size + i);
        &mut self.as_mut_slice()[at]
    }
}
