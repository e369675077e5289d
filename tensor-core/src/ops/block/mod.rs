//! The blocks, rows and columns of a matrix. None of these needs a bound in generic code.

pub(crate) mod grid;

use crate::element::{Element, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::copy;
use crate::kernels::functions::Mul;
use crate::ops::ViewMut;
#[cfg(feature = "alloc")]
use crate::primitives::slice_item::SliceItem;
use crate::shape::message::Message;
use crate::shape::{Const, Dim, Kept, SameShape, Shape, ShapeRepr};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

impl<T: Element, A: Dim, B: Dim, K: Storage> TensorBase<T, (A, B), K> {
    /// The `R` by `C` block whose first element is at `row` and `column`. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(inline![[1, 2, 3], [4, 5, 6]].block::<1, 2>(1, 0), inline![[4, 5]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the block goes past an edge. One that is larger than a static matrix stops the build.
    #[doc(alias = "fixed_view", alias = "submatrix")]
    #[inline(always)]
    #[fallible]
    pub fn block<const R: usize, const C: usize>(
        &self,
        row: usize,
        column: usize,
    ) -> TensorBase<T, (Const<R>, Const<C>), K::Viewed<'_>> {
        const { assert_holds::<(A, B), (Const<R>, Const<C>)>() };
        self.block_at([row, column])
    }

    #[inline(always)]
    fn block_at<R: Shape>(&self, at: [usize; 2]) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (x, sizes) = (self.strided(), [R::SIZES[0], R::SIZES[1]]);
        check_inside("block", x.sizes, at, sizes)?;
        let mut result = self.restrided("block", x.position(&at), &sizes, x.strides)?;
        record!(result = Slice::Items(items(at, sizes).into()).call(), self);
        Ok(result)
    }

    /// The [`block`](Self::block) at `row` and `column`, to change in place.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut p = inline![[1, 2], [3, 4]];
    /// let mut corner = p.block_mut::<2, 1>(0, 1);
    /// corner *= 10;
    /// assert_eq!(p, inline![[1, 20], [3, 40]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `block` does.
    #[doc(alias = "fixed_view_mut")]
    #[inline]
    #[fallible]
    pub fn block_mut<const R: usize, const C: usize>(
        &mut self,
        row: usize,
        column: usize,
    ) -> ViewMut<'_, T, (Const<R>, Const<C>)>
    where
        K: OwnedStorage,
    {
        const { assert_holds::<(A, B), (Const<R>, Const<C>)>() };
        check_inside("block_mut", self.sizes(), [row, column], [R, C])
            .map(|()| self.view_mut().into_block([row, column]))
    }

    /// Writes the matrix `block` over the elements from `row` and `column` on.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut p = inline![[1, 2, 3], [4, 5, 6]];
    /// p.set_block(0, 1, inline![[0, 9]]);
    /// assert_eq!(p, inline![[1, 0, 9], [4, 5, 6]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the block goes past an edge, which leaves `self` as it was. One that is larger than a
    /// static matrix stops the build.
    #[inline(always)]
    #[fallible]
    pub fn set_block<V: IntoTensor<T, Shape: Block>>(&mut self, row: usize, column: usize, block: V)
    where
        K: OwnedStorage,
    {
        const { assert_holds::<(A, B), V::Shape>() };
        self.write_block("set_block", [row, column], block)
    }

    #[inline(always)]
    fn write_block<V: IntoTensor<T>>(
        &mut self,
        operation: &'static str,
        at: [usize; 2],
        block: V,
    ) -> Result<()>
    where
        K: OwnedStorage,
    {
        lend!(block);
        let (x, width) = (block.strided(), self.sizes()[1]);
        let sizes = [x.sizes[0], x.sizes[1]];
        check_inside(operation, self.sizes(), at, sizes)?;
        #[cfg(feature = "alloc")]
        if self.is_tracked() || block.is_tracked() {
            // The entries hold the block's sizes as plain numbers, which `shape` tells a trace.
            let sizes = [block.shape()[0], block.shape()[1]];
            return self.write_slice::<V::Shape, _, _>(&items(at, sizes), block);
        }
        let (target, first) = (self.make_mut(), at[0] * width + at[1]);
        if const { matches!(V::Shape::LEN, Some(..=256)) } {
            for i in 0..sizes[0] {
                for j in 0..sizes[1] {
                    target[first + i * width + j].clone_from(&x.data[x.position(&[i, j])]);
                }
            }
        } else {
            copy::assign(target, first, &[width as isize, 1], x);
        }
        Ok(())
    }

    /// Each row times its element of `factors`: the product `diag(factors) * self`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(inline![[1, 2], [3, 4]].scale_rows([1, 10]), inline![[1, 2], [30, 40]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not give one factor for each row.
    #[inline]
    #[fallible]
    pub fn scale_rows<V: IntoTensor<T>>(
        &self,
        factors: V,
    ) -> TensorBase<T, (A, B), K::With<V::Storage>>
    where
        T: needs::Number<op::scale_rows>,
        V::Shape: Factors<A>,
    {
        lend!(factors);
        check_factors("scale_rows", self.sizes(), 0, factors.sizes())?;
        self.with::<Mul, _>(&factors.expanded::<(A, Kept)>(1)?)
    }

    /// Each column times its element of `factors`: the product `self * diag(factors)`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(inline![[1, 2], [3, 4]].scale_columns([1, 10]), inline![[1, 20], [3, 40]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not give one factor for each column.
    #[inline]
    #[fallible]
    pub fn scale_columns<V: IntoTensor<T>>(
        &self,
        factors: V,
    ) -> TensorBase<T, (A, B), K::With<V::Storage>>
    where
        T: needs::Number<op::scale_columns>,
        V::Shape: Factors<B>,
    {
        lend!(factors);
        check_factors("scale_columns", self.sizes(), 1, factors.sizes())?;
        self.with::<Mul, _>(factors)
    }
}

/// The shape of a matrix that is written into another.
#[diagnostic::on_unimplemented(
    message = "a block is a matrix, but this has shape `{Self}`",
    note = "`expand_dims(axis![0])` makes a vector a row, and `expand_dims(axis![1])` a column"
)]
pub trait Block: Shape {
    type Rows;
    type Columns;
}

#[diagnostic::do_not_recommend]
impl<A: Dim, B: Dim> Block for (A, B) {
    type Rows = A;
    type Columns = B;
}

/// The shape of one factor for each position along the dim `D`.
#[diagnostic::on_unimplemented(
    message = "cannot scale `{D}` rows or columns by factors of shape `{Self}`",
    label = "the sizes differ",
    note = "give a vector with one factor for each"
)]
pub trait Factors<D> {}

#[diagnostic::do_not_recommend]
impl<S: SameShape<(D,)>, D> Factors<D> for S {}

#[track_caller]
const fn assert_holds<S: Shape, Part: Shape>() {
    let (Some([a, b]), Some([r, c])) = (S::DIMS, Part::DIMS) else { return };
    if matches!((a.size, r.size), (Some(all), Some(part)) if part > all)
        || matches!((b.size, c.size), (Some(all), Some(part)) if part > all)
    {
        let message = Message::new("a block of shape ").shape(Part::DIMS);
        message.text(" does not fit in shape ").shape(S::DIMS).fail();
    }
}

#[inline(always)]
fn check_inside(
    operation: &'static str,
    whole: &[usize],
    at: [usize; 2],
    sizes: [usize; 2],
) -> Result<()> {
    let fits = |axis: usize| at[axis] <= whole[axis] && sizes[axis] <= whole[axis] - at[axis];
    if fits(0) && fits(1) {
        return Ok(());
    }
    core::hint::cold_path();
    let template = "a block of shape [] at [] goes past the edge of shape []";
    Err(Error::new(ErrorKind::Index, operation, template).shape(&sizes).shape(&at).shape(whole))
}

#[inline(always)]
fn check_factors(
    operation: &'static str,
    matrix: &[usize],
    axis: usize,
    factors: &[usize],
) -> Result<()> {
    if factors == [matrix[axis]] {
        return Ok(());
    }
    let template = "shape [] needs {} factors, but they have shape []";
    let error = Error::new(ErrorKind::Shape, operation, template);
    Err(error.shape(matrix).number(matrix[axis]).shape(factors))
}

/// The entries that select a block.
#[cfg(feature = "alloc")]
fn items(at: [usize; 2], sizes: [usize; 2]) -> [SliceItem; 2] {
    [0, 1].map(|axis| SliceItem::Range {
        start: Some(at[axis] as isize),
        stop: Some((at[axis] + sizes[axis]) as isize),
        step: 1,
    })
}
