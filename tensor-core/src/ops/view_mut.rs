//! Elements that are borrowed to be changed.
#![allow(unsafe_code)]

use core::fmt;
use core::ops::{self, Index, IndexMut};

use super::binary::check_target;
use super::slice::shape::assert_slices;
use crate::element::{Divisible, Element, Number};
use crate::error::{Result, or_panic};
use crate::kernels::functions::{self, BinaryFn};
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::{Strided, copy, row_major};
use crate::primitives::slice_item::Selection;
use crate::shape::sizes::check_fit;
use crate::shape::{BroadcastsInto, Const, Dim, IntoShape, No, Shape, SliceItems, SliceOf};
use crate::storage::{Borrowed, OwnedStorage};
use crate::tensor::{
    Broadcasted, ElementIndex, IntoTensor, TensorBase, View, check_count, escape, lend, locate,
};

/// A part of a tensor, or the caller's own buffer, to change in place. No gradient passes through it.
///
/// It has `+=` and its kin, [`assign`](Self::assign) and indexing. For every other operation, read it
/// through [`view`](Self::view).
///
/// ```
/// use tensor_core::prelude::*;
///
/// let mut pixels = [0; 6];
/// let mut image = ViewMut::new(&mut pixels, dims![2, 3])?;
/// image.slice_mut(s![:, 1:]).assign([1, 2]);
/// image += 10;
/// image[[1, 0]] = image.view().sum(..).item();
/// assert_eq!(pixels, [10, 11, 12, 66, 11, 12]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[doc(alias = "ArrayViewMut", alias = "MatrixViewMut")]
#[must_use = "a view changes nothing until it is written to"]
pub struct ViewMut<'a, T, S: Shape> {
    data: &'a mut [T],
    offset: usize,
    sizes: S::PerAxis<usize>,
    /// Those of a slice of a row-major layout, so no two positions of an axis interleave.
    strides: S::PerAxis<isize>,
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// All the elements, to change in place. A shared buffer is copied first, so no other tensor
    /// changes. A loop that indexes this view skips the test for that on each write.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut x = tensor![[1, 2], [3, 4]];
    /// x.view_mut().rows_mut().for_each(|mut row| row += [10, 20]);
    /// assert_eq!(x, tensor![[11, 22], [13, 24]]);
    /// ```
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
        let sizes = S::from_sizes(self.sizes()).to_sizes();
        ViewMut::row_major(self.as_mut_slice(), sizes)
    }
}

impl<'a, T: Element, S: Shape> ViewMut<'a, T, S> {
    /// A view of `values`, which are in row-major order.
    ///
    /// # Errors
    ///
    /// If there are too few or too many.
    #[inline]
    pub fn new(values: &'a mut [T], dims: impl IntoShape<Shape = S>) -> Result<Self> {
        let sizes = dims.into_shape().to_sizes();
        check_count("ViewMut::new", &sizes, values.len())?;
        Ok(Self::row_major(values, sizes))
    }

    #[inline(always)]
    fn row_major(data: &'a mut [T], sizes: S::PerAxis<usize>) -> Self {
        let mut strides = S::per_axis(sizes.len());
        row_major(&sizes, &mut strides);
        Self { data, offset: 0, sizes, strides }
    }

    /// The size of each axis.
    #[must_use]
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        if S::LEN.is_some() { S::SIZES } else { &self.sizes }
    }

    /// The same elements, to read.
    #[inline]
    pub fn view(&self) -> View<'_, T, S> {
        or_panic(View::over("view", self.data, self.offset, self.shape(), &self.strides))
    }

    /// The same elements for a shorter time, after which `self` can be used again.
    #[inline(always)]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
        let (sizes, strides) = (self.sizes.clone(), self.strides.clone());
        ViewMut { data: self.data, offset: self.offset, sizes, strides }
    }

    /// The part that [`s!`](crate::s!) selects, as in [`TensorBase::slice_mut`].
    ///
    /// # Panics
    ///
    /// If a check at run time finds an index out of range, too many indices or a step of 0.
    #[inline]
    #[fallible]
    pub fn slice_mut<I: SliceOf<S, No>>(&mut self, slice: I) -> ViewMut<'_, T, I::Output> {
        const { assert_slices::<S, I, I::Output>() };
        self.view_mut().into_slice(slice)
    }

    #[inline(always)]
    pub(crate) fn into_slice<R: Shape>(self, slice: impl SliceItems) -> Result<ViewMut<'a, T, R>> {
        let plan = Selection::new("slice_mut", slice.items(), &self.sizes)?;
        let (mut sizes, mut strides) = (R::per_axis(plan.rank), R::per_axis(plan.rank));
        let offset = plan.lay_out((self.offset, &self.strides), &mut sizes, &mut strides)?;
        // Indexing trusts a static shape, and nothing ties a slice's items to its type.
        check_fit("slice_mut", R::DIMS, &sizes)?;
        Ok(ViewMut { data: self.data, offset, sizes, strides })
    }

    /// Writes `value`, broadcast, over these elements.
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast into this view, which then stays as it was.
    #[doc(alias = "fill", alias = "copy_from")]
    #[inline]
    #[fallible]
    pub fn assign<V: IntoTensor<T>>(&mut self, value: V)
    where
        V::Shape: BroadcastsInto<S>,
    {
        self.write("assign", value, copy::assign)
    }

    /// Calls `kernel` with this view and `value` broadcast to its sizes.
    #[inline(always)]
    fn write<V: IntoTensor<T>>(
        &mut self,
        operation: &'static str,
        value: V,
        kernel: impl FnOnce(&mut [T], usize, &[isize], Strided<'_, T>),
    ) -> Result<()> {
        lend!(value);
        check_target::<S, V::Shape>(operation, &self.sizes, value.sizes())?;
        escape!(value, Untracked);
        let stretched = Broadcasted::<S>::new(value.strided(), self.sizes.len());
        kernel(self.data, self.offset, &self.strides, stretched.of(value.strided(), &self.sizes));
        Ok(())
    }

    #[inline(always)]
    #[track_caller]
    fn locate(&self, index: &[usize]) -> usize {
        let (offset, strides) = (self.offset, &*self.strides);
        locate::<T, S>(Strided { data: self.data, offset, sizes: self.shape(), strides }, index)
    }
}

impl<'a, T: Element, A: Dim, B: Dim> ViewMut<'a, T, (A, B)> {
    /// Each row in turn. They do not overlap, so one can be read while another is written.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut u = tensor![[1, 2], [0, 0], [0, 0]];
    /// u.view_mut().rows_mut().reduce(|above, mut row| {
    ///     row.assign(above.view() * 2);
    ///     row
    /// });
    /// assert_eq!(u, tensor![[1, 2], [2, 4], [4, 8]]);
    /// ```
    #[doc(alias = "row_iter_mut", alias = "outer_iter_mut")]
    #[inline]
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = ViewMut<'_, T, (B,)>> {
        let ([rows, len], [down, step]) = (self.sizes.0, self.strides.0);
        // A row lies among the `reach` elements from its lowest one, and starts `lead` above that.
        let reach = if len == 0 { 0 } else { (len - 1) * step.unsigned_abs() + 1 };
        let lead = if step < 0 { reach.saturating_sub(1) } else { 0 };
        let (offset, mut rest, mut passed) = (self.offset, &mut *self.data, 0);
        (0..rows).map(move |row| {
            let mut data: &mut [T] = &mut [];
            if len > 0 {
                let lowest = offset.wrapping_add_signed(row as isize * down) - lead;
                let (below, from) = core::mem::take(&mut rest).split_at_mut(lowest - passed);
                (data, rest) = from.split_at_mut(reach);
                if down < 0 { rest = below } else { passed = lowest + reach }
            }
            ViewMut { data, offset: lead, sizes: [len].into(), strides: [step].into() }
        })
    }

    /// The block at `at`, which must lie inside.
    #[inline(always)]
    pub(crate) fn into_block<const R: usize, const C: usize>(
        self,
        at: [usize; 2],
    ) -> ViewMut<'a, T, (Const<R>, Const<C>)> {
        let Self { data, offset, sizes, strides } = self;
        assert!(R <= sizes[0].saturating_sub(at[0]) && C <= sizes[1].saturating_sub(at[1]));
        let offset = Strided { data, offset, sizes: &sizes, strides: &strides }.position(&at);
        ViewMut { data, offset, sizes: [R, C].into(), strides }
    }
}

macro_rules! assigning {
    ($($op:ident $bound:ident, $operator:ident $method:ident $try_method:ident $symbol:literal;)*) => {$(
        impl<T: $bound, S: Shape> ViewMut<'_, T, S> {
            #[doc = concat!("`self ", $symbol, " other` with its error returned, which leaves `self` as it was.")]
            #[inline]
            pub fn $try_method<V: IntoTensor<T>>(&mut self, other: V) -> Result<()>
            where
                V::Shape: BroadcastsInto<S>,
            {
                self.write(stringify!($method), other, |target, offset, strides, source| {
                    copy::update(target, offset, strides, source, |a, b| {
                        *a = <functions::$op as BinaryFn<T>>::apply::<NATIVE_FMA>(*a, *b);
                    });
                })
            }
        }

        impl<T: $bound, S: Shape, V: IntoTensor<T>> ops::$operator<V> for ViewMut<'_, T, S>
        where
            V::Shape: BroadcastsInto<S>,
        {
            #[inline]
            #[track_caller]
            fn $method(&mut self, other: V) {
                or_panic(self.$try_method(other));
            }
        }
    )*};
}

assigning! {
    Add Number, AddAssign add_assign try_add_assign "+=";
    Sub Number, SubAssign sub_assign try_sub_assign "-=";
    Mul Number, MulAssign mul_assign try_mul_assign "*=";
    Div Divisible, DivAssign div_assign try_div_assign "/=";
}

impl<T: Element, S: Shape, I: ElementIndex<S>> Index<I> for ViewMut<'_, T, S> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        let at = self.locate(index.coordinates());
        // SAFETY: `locate` gives the place of an element, and every layout here lies inside `data`.
        unsafe { self.data.get_unchecked(at) }
    }
}

impl<T: Element, S: Shape, I: ElementIndex<S>> IndexMut<I> for ViewMut<'_, T, S> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        let at = self.locate(index.coordinates());
        // SAFETY: `locate` gives the place of an element, and every layout here lies inside `data`.
        unsafe { self.data.get_unchecked_mut(at) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element, S: Shape> IntoTensor<T> for &'a ViewMut<'_, T, S> {
    type Shape = S;
    type Storage = Borrowed<'a>;

    #[inline]
    fn into_tensor(self) -> View<'a, T, S> {
        self.view()
    }
}

impl<T: Element, S: Shape> fmt::Debug for ViewMut<'_, T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
