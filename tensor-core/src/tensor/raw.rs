//! What operations are built from: a tensor's parts, and the ways to make one.
//!
//! Each way checks its sizes against the result's type and for overflow, so an operation that
//! computes them wrongly, or is told a wrong type through an `_as` form, gives an error. None records
//! anything; that is the operation's job.
#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::{Inline, TensorBase, View};
use crate::element::{Element, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::small::Flat;
use crate::kernels::{Output, Strided, row_major};
use crate::shape::sizes::{check_fit, checked_len};
use crate::shape::{Shape, StaticShape};
#[cfg(feature = "alloc")]
use crate::storage::Buffer;
use crate::storage::{Kind, OwnedStorage, Parts, Storage, is_in_place};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(crate) fn parts(&self) -> Parts<'_, T> {
        <K::Kind as Kind>::parts::<T, S>(&self.repr)
    }

    #[inline(always)]
    pub(crate) fn strided(&self) -> Strided<'_, T> {
        self.parts().elements
    }

    /// Whether its type says that it holds its own elements, in row-major order.
    #[inline(always)]
    pub(crate) fn is_in_place(&self) -> bool {
        const { is_in_place::<T, S, K::Kind>() }
    }

    #[inline(always)]
    pub(crate) fn flat(&self) -> Flat<'_, T> {
        if const { is_in_place::<T, S, K::Kind>() } {
            Flat::whole(self.strided())
        } else {
            Flat::new(self.strided())
        }
    }

    /// Like `shape`, but a trace does not count it as a size read into plain Rust.
    #[inline(always)]
    pub(crate) fn sizes(&self) -> &[usize] {
        self.strided().sizes
    }

    /// # Safety
    ///
    /// If `K` is `Borrowed<'a>`, `parts.elements.data` must stay alive and unchanged for `'a`.
    #[inline(always)]
    unsafe fn refer(operation: &'static str, parts: Parts<'_, T>) -> Result<Self> {
        check_fit(operation, S::DIMS, parts.elements.sizes)?;
        // SAFETY: the result holds the pointer only for `'a`, which the caller answers for.
        let repr = unsafe { <K::Kind as Kind>::refer::<T, S>(operation, parts) }?;
        Ok(Self { repr, storage: PhantomData })
    }

    /// The same buffer under another layout, which must lie inside it: a slice, transpose or broadcast.
    #[inline(always)]
    pub(crate) fn restrided<'s, R: Shape>(
        &'s self,
        operation: &'static str,
        offset: usize,
        sizes: &[usize],
        strides: &[isize],
    ) -> Result<TensorBase<T, R, K::Viewed<'s>>> {
        // Sizes that fit a static shape cannot overflow, and `refer` checks that they fit.
        if const { R::LEN.is_none() } {
            checked_len(operation, sizes)?;
        }
        let mut parts = self.parts();
        parts.elements = Strided { data: parts.elements.data, offset, sizes, strides };
        debug_assert!(parts.elements.in_bounds());
        // SAFETY: `Viewed<'s>` borrows an `Inline`'s own elements for `'s`, which `&'s self` covers,
        // and a `View<'a>`'s for the same `'a`.
        unsafe { TensorBase::refer(operation, parts) }
    }

    /// A view of such a tensor, under the storage that suits its shape. Both borrow for as long.
    #[inline(always)]
    pub(crate) fn as_part<'s, R: Shape>(
        view: TensorBase<T, R, K::Viewed<'s>>,
    ) -> TensorBase<T, R, K::Part<'s, R>> {
        TensorBase { repr: view.repr, storage: PhantomData }
    }

    /// The same elements and storage under another shape's type.
    #[inline(always)]
    pub(crate) fn retyped<R: Shape>(&self, operation: &'static str) -> Result<TensorBase<T, R, K>> {
        // SAFETY: only a `View<'a>` gives a view here, of the data that it already borrows for `'a`.
        unsafe { TensorBase::refer(operation, self.parts()) }
    }

    /// Copies these elements out if they are a part of `whole`'s buffer, so that a write to `whole`
    /// need not copy all of it.
    #[inline(always)]
    pub(crate) fn part_from(&mut self, whole: &TensorBase<T, impl Shape, impl Storage>) {
        let (x, all) = (self.strided(), whole.strided());
        if core::ptr::eq(x.data, all.data) && x.len() < all.len() {
            <K::Kind as Kind>::unshare::<T, S>(&mut self.repr);
        }
    }

    /// See [`Kind::with_spare`]. A tracked tensor has one only `if_tracked`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn with_spare(
        &mut self,
        if_tracked: bool,
    ) -> (Parts<'_, T>, Option<&mut Option<Buffer<T>>>) {
        if !if_tracked && self.is_tracked() {
            return (self.parts(), None);
        }
        <K::Kind as Kind>::with_spare::<T, S>(&mut self.repr)
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// A new tensor, whose elements `fill` writes in row-major order.
    #[inline(always)]
    pub(crate) fn build(
        operation: &'static str,
        sizes: &[usize],
        fill: impl FnOnce(&mut Output<'_, T>),
    ) -> Result<Self> {
        check_fit(operation, S::DIMS, sizes)?;
        Ok(Self { repr: K::build::<T, S>(operation, sizes, fill)?, storage: PhantomData })
    }

    /// [`build`](Self::build) for a static shape that is held in place, which cannot fail. With no
    /// `Error` to share its bytes, the result stays in whole vectors and is not copied.
    #[inline(always)]
    pub(crate) fn build_in_place(fill: impl FnOnce(&mut Output<'_, T>)) -> Self {
        Self { repr: K::build_in_place::<T, S>(fill), storage: PhantomData }
    }

    /// [`build`](Self::build) for a static shape, which fails only if memory runs out.
    #[inline(always)]
    pub(crate) fn build_static(fill: impl FnOnce(&mut Output<'_, T>)) -> Self {
        match const { is_in_place::<T, S, K>() } {
            true => Self::build_in_place(fill),
            false => crate::error::or_panic(Self::build("build", S::SIZES, fill)),
        }
    }

    /// [`build_static`](Self::build_static), for a loop that may be kept out of line.
    ///
    /// The compiler has a call write straight into the place that its result is returned to,
    /// but copies the result of an inlined loop there from the stack. Firmware has no stack for that. Out
    /// of line, the strides of a view are no longer constants, so the operands must be `in_place`.
    #[inline(always)]
    pub(crate) fn build_apart(in_place: bool, fill: impl FnOnce(&mut Output<'_, T>)) -> Self {
        #[inline(never)]
        unsafe fn apart<T, S: Shape>(
            first: *mut MaybeUninit<T>,
            fill: impl FnOnce(&mut Output<'_, T>),
        ) {
            // SAFETY: the caller lends a slot for each element of the shape.
            let slots =
                unsafe { core::slice::from_raw_parts_mut(first, const { S::LEN }.unwrap_or(0)) };
            let mut out = Output::new(slots);
            fill(&mut out);
            out.finish();
        }

        if const { cfg!(target_os = "none") && is_in_place::<T, S, K>() && size_of::<Self>() > 256 }
            && in_place
        {
            return Self::build_in_place(
                #[inline(always)]
                // SAFETY: these are the slots of the shape, and `finish` sees that all are filled.
                |out| unsafe {
                    apart::<T, S>(out.spare().as_mut_ptr(), fill);
                    out.advance(out.remaining());
                },
            );
        }
        Self::build_static(fill)
    }

    /// A tensor of these elements, which shares their buffer if it can and copies them otherwise.
    #[inline(always)]
    pub(crate) fn share(operation: &'static str, parts: Parts<'_, T>) -> Result<Self> {
        check_fit(operation, S::DIMS, parts.elements.sizes)?;
        Ok(Self { repr: K::share::<T, S>(operation, parts)?, storage: PhantomData })
    }

    /// A tensor of `buffer`'s elements in row-major order.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn adopt(
        operation: &'static str,
        sizes: &[usize],
        buffer: Buffer<T>,
    ) -> Result<Self> {
        check_fit(operation, S::DIMS, sizes)?;
        check_count(operation, sizes, buffer.as_slice().len())?;
        Ok(Self { repr: K::adopt::<T, S>(sizes, buffer), storage: PhantomData })
    }

    /// The element at the row-major position `at`, as in [`make_mut`](Self::make_mut).
    #[inline(always)]
    pub(crate) fn element_mut(&mut self, at: usize) -> &mut T {
        K::element_mut::<T, S>(&mut self.repr, at)
    }

    /// The elements in row-major order, copied first if they are shared. The trail is left as it is.
    #[inline(always)]
    pub(crate) fn make_mut(&mut self) -> &mut [T] {
        K::make_mut::<T, S>(&mut self.repr)
    }
}

impl<'a, T: Element, S: Shape> View<'a, T, S> {
    /// A view of `data` with any layout that lies inside it.
    #[inline(always)]
    pub(crate) fn over(
        operation: &'static str,
        data: &'a [T],
        offset: usize,
        sizes: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        checked_len(operation, sizes)?;
        let elements = Strided { data, offset, sizes, strides };
        if !elements.in_bounds() {
            let template = "shape [] with strides [] does not fit in {} elements";
            return Err(Error::new(ErrorKind::Shape, operation, template)
                .shape(sizes)
                .shape(strides)
                .number(data.len()));
        }
        // SAFETY: `data` is borrowed for `'a`.
        unsafe { Self::refer(operation, elements.into()) }
    }

    /// A view of all of `data` in row-major order.
    #[inline(always)]
    pub(crate) fn over_row_major(
        operation: &'static str,
        data: &'a [T],
        sizes: &[usize],
    ) -> Result<Self> {
        check_count(operation, sizes, data.len())?;
        let mut strides = S::per_axis(sizes.len());
        row_major(sizes, &mut strides);
        // SAFETY: `data` is borrowed for `'a`.
        unsafe {
            Self::refer(operation, Strided { data, offset: 0, sizes, strides: &strides }.into())
        }
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Like `view`, but a recording does not count it as leaving.
    #[inline(always)]
    pub(crate) fn borrowed(&self) -> View<'_, T, S> {
        // SAFETY: the elements are borrowed with `self`.
        crate::error::or_panic(unsafe { View::refer("view", self.parts()) })
    }
}

impl<T: Primitive, S: StaticShape> Inline<T, S> {
    /// An `Inline` of nested arrays. [`inline!`](crate::inline!) also works out the shape.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// static SWAP: Inline<f32, shape![2, 2]> = Inline::new([[0.0, 1.0], [1.0, 0.0]]);
    /// assert_eq!(SWAP.into_array()[0], [0.0, 1.0]);
    /// ```
    #[inline(always)]
    pub const fn new(elements: S::Array<T>) -> Self {
        Self { repr: elements, storage: PhantomData }
    }

    /// The elements as nested arrays.
    #[must_use]
    #[inline(always)]
    pub const fn into_array(self) -> S::Array<T> {
        self.repr
    }
}

/// Checks that there are as many values as `sizes` need.
#[inline]
pub(crate) fn check_count(operation: &'static str, sizes: &[usize], values: usize) -> Result<()> {
    let len = checked_len(operation, sizes)?;
    if len == values {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Shape, operation, "shape [] needs {} values, but got {}")
        .shape(sizes)
        .number(len)
        .number(values))
}

/// The strides with which an operand reads as a tensor of shape `S` that it broadcasts to.
pub(crate) struct Broadcasted<S: Shape>(S::PerAxis<isize>);

impl<S: Shape> Broadcasted<S> {
    /// `rank` is the result's, and at least the operand's.
    #[inline(always)]
    pub(crate) fn new<T>(x: Strided<'_, T>, rank: usize) -> Self {
        let mut strides = S::per_axis(rank);
        x.spread_strides(&mut strides);
        Self(strides)
    }

    #[inline(always)]
    pub(crate) fn of<'a, T>(&'a self, x: Strided<'a, T>, sizes: &'a [usize]) -> Strided<'a, T> {
        Strided { sizes, strides: &self.0, ..x }
    }
}
