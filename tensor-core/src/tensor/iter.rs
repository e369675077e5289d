//! Going through a tensor's elements, or the entries of one axis.

use core::iter::FusedIterator;
use core::slice;

use super::{TensorBase, escape, record};
use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::kernels::positions::Positions;
use crate::kernels::small;
use crate::shape::sizes::sizes_for;
use crate::shape::{AxisOf, Shape, resolve_axis};
use crate::storage::is_in_place;
use crate::storage::{OwnedStorage, Storage};

/// A tensor's elements in row-major order, from [`iter`](TensorBase::iter).
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is consumed"]
pub struct Elements<'a, T> {
    data: &'a [T],
    positions: Positions,
}

impl<'a, T> Iterator for Elements<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.positions.next().map(|at| &self.data[at])
    }

    fn nth(&mut self, n: usize) -> Option<&'a T> {
        self.positions.nth(n).map(|at| &self.data[at])
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl<T> ExactSizeIterator for Elements<'_, T> {}
impl<T> FusedIterator for Elements<'_, T> {}

impl<'a, T: Element, S: Shape, K: Storage> IntoIterator for &'a TensorBase<T, S, K> {
    type Item = &'a T;
    type IntoIter = Elements<'a, T>;

    fn into_iter(self) -> Elements<'a, T> {
        self.iter()
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The elements in row-major order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(tensor![[1, 2], [3, 4]].transpose().iter().eq(&[1, 3, 2, 4]));
    /// ```
    #[doc(alias = "flat", alias = "nditer")]
    #[inline]
    pub fn iter(&self) -> Elements<'_, T> {
        escape!(self, Iter);
        let x = self.strided();
        Elements { data: x.data, positions: Positions::new(x.offset, x.sizes, x.strides) }
    }

    /// The elements in row-major order, to change. A shared or strided buffer is copied first.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut x = tensor![1, 2, 3];
    /// x.iter_mut().step_by(2).for_each(|value| *value = 0);
    /// assert_eq!(x, tensor![0, 2, 0]);
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> slice::IterMut<'_, T>
    where
        K: OwnedStorage,
    {
        self.as_mut_slice().iter_mut()
    }

    /// Each entry of `axis`, as a tensor without that axis. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2], [3, 4]];
    /// assert!(x.axis_iter(axis![1]).eq([tensor![1, 3], tensor![2, 4]]));
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[doc(alias = "rows", alias = "outer_iter")]
    #[fallible]
    pub fn axis_iter<A: AxisOf<S>>(
        &self,
        axis: A,
    ) -> impl DoubleEndedIterator<Item = TensorBase<T, A::Without, K::Viewed<'_>>> + ExactSizeIterator
    {
        let at = resolve_axis("axis_iter", axis.position(), self.sizes())?;
        Ok((0..self.try_len_of(axis)?)
            .map(move |index| or_panic(self.entry("axis_iter", at, index))))
    }

    /// Entry `index` of `axis`, both of which must exist.
    #[inline]
    pub(crate) fn entry<R: Shape>(
        &self,
        operation: &'static str,
        axis: usize,
        index: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let x = self.strided();
        let sizes = sizes_for::<R>(operation, &[&x.sizes[..axis], &x.sizes[axis + 1..]])?;
        let mut strides = R::per_axis(sizes.len());
        strides[..axis].copy_from_slice(&x.strides[..axis]);
        strides[axis..].copy_from_slice(&x.strides[axis + 1..]);
        let offset = x.offset.wrapping_add_signed(x.strides[axis].wrapping_mul(index as isize));
        let mut result = self.restrided(operation, offset, &sizes, &strides)?;
        record!(result = Slice::Entry { axis, index, count: x.sizes[axis] }.call(), self);
        Ok(result)
    }

    /// `f` of each element, called in row-major order. No gradient passes through it.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].map(|n| n % 2 == 1), tensor![true, false, true]);
    /// ```
    #[doc(alias = "mapv", alias = "vectorize")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn map<U: Element>(&self, f: impl FnMut(T) -> U) -> TensorBase<U, S, K::Owned> {
        self.mapped("map", f)
    }

    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn mapped<U: Element>(
        &self,
        operation: &'static str,
        mut f: impl FnMut(T) -> U,
    ) -> TensorBase<U, S, K::Owned> {
        if const { cfg!(target_os = "none") && is_in_place::<U, S, K::Owned>() } {
            let mut result = TensorBase::build_apart(
                self.is_in_place(),
                #[inline(always)]
                |out| {
                    small::map(
                        out,
                        self.flat(),
                        #[inline(always)]
                        |x| f(x.clone()),
                    )
                },
            );
            record!(result = Opaque(operation).call(), self);
            return result;
        }
        let x = self.strided();
        let mut result =
            or_panic(TensorBase::build(operation, x.sizes, |out| match x.as_slice() {
                _ if const { !crate::storage::is_small::<U, S, K::Owned>() } => {
                    crate::kernels::map::each(out, x, f)
                }
                Some(values) => {
                    out.extend_with(values.len(), |i| f(values[i].clone()));
                }
                None => x.elements().for_each(|value| out.push(f(value.clone()))),
            }));
        record!(result = Opaque(operation).call(), self);
        result
    }
}
