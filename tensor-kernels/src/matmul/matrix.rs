//! A checked matrix operand, and a batch of them.

use core::marker::PhantomData;
use core::ops::Range;

use crate::Strided;
use crate::memory::Derived;

/// A borrowed matrix. Every element named by its sizes and strides can be read.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    pub(super) first: *const T,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_stride: isize,
    pub(super) column_stride: isize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: a `Matrix` is a shared borrow of its elements.
unsafe impl<T: Sync> Sync for Matrix<'_, T> {}

impl<'a, T: Copy> Matrix<'a, T> {
    /// Panics unless the elements lie inside `data`. The check folds away when all is constant.
    #[inline(always)]
    pub fn new(
        data: &'a [T],
        offset: usize,
        [rows, columns]: [usize; 2],
        [row_stride, column_stride]: [isize; 2],
    ) -> Self {
        Strided { data, offset, sizes: &[rows, columns], strides: &[row_stride, column_stride] }
            .check();
        let first = data.as_ptr().wrapping_add(offset);
        Self { first, rows, columns, row_stride, column_stride, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// The element must exist.
    #[inline(always)]
    pub(super) unsafe fn address(self, row: usize, column: usize) -> *const T {
        let steps = row as isize * self.row_stride + column as isize * self.column_stride;
        // SAFETY: the caller names an element.
        unsafe { self.first.offset(steps) }
    }

    /// # Safety
    ///
    /// The element must exist.
    #[inline(always)]
    pub(super) unsafe fn get(self, row: usize, column: usize) -> T {
        // SAFETY: the caller names an element, and all of them can be read.
        unsafe { *self.address(row, column) }
    }

    #[inline(always)]
    pub(super) fn transposed(self) -> Self {
        let Self { rows, columns, row_stride, column_stride, .. } = self;
        Self {
            rows: columns,
            columns: rows,
            row_stride: column_stride,
            column_stride: row_stride,
            ..self
        }
    }

    #[inline(always)]
    pub(super) fn with_rows(self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        let first = self.first.wrapping_offset((rows.start as isize).wrapping_mul(self.row_stride));
        Self { first, rows: rows.end - rows.start, ..self }
    }

    #[inline(always)]
    pub(super) fn with_columns(self, columns: Range<usize>) -> Self {
        self.transposed().with_rows(columns).transposed()
    }

    /// Whether each row is a slice.
    #[inline(always)]
    pub(super) fn has_dense_rows(self) -> bool {
        self.column_stride == 1 || self.columns == 1
    }
}

/// The pairs of matrices in a batched product.
pub(super) struct Batch<'a, T> {
    a: Matrix<'a, T>,
    b: Matrix<'a, T>,
    sizes: &'a [usize],
    strides: [&'a [isize]; 2],
    /// What belongs to the buffer of `b`.
    pub(super) weights: Option<&'a Derived>,
}

impl<'a, T: Copy> Batch<'a, T> {
    /// Checks the operands. Batch axes that share `b` and continue `a`'s rows become more rows.
    #[inline(always)]
    pub(super) fn new(a: Strided<'a, T>, b: Strided<'a, T>) -> Self {
        a.check();
        b.check();
        let mut axes = a.sizes.len() - 2;
        assert!(b.sizes.len() == axes + 2 && a.sizes[axes + 1] == b.sizes[axes]);
        assert!(a.sizes[..axes].iter().zip(b.sizes).all(|(a, b)| a == b));
        let last_two = |x: Strided<'a, T>| Matrix {
            first: x.data.as_ptr().wrapping_add(x.offset),
            rows: x.sizes[axes],
            columns: x.sizes[axes + 1],
            row_stride: x.strides[axes],
            column_stride: x.strides[axes + 1],
            borrow: PhantomData,
        };
        let (mut left, right) = (last_two(a), last_two(b));
        while let Some(axis) = axes.checked_sub(1) {
            if a.sizes[axis] != 1 {
                let stride = if left.rows == 1 { a.strides[axis] } else { left.row_stride };
                if b.strides[axis] != 0
                    || Some(a.strides[axis]) != stride.checked_mul(left.rows as isize)
                {
                    break;
                }
                left = Matrix { rows: left.rows * a.sizes[axis], row_stride: stride, ..left };
            }
            axes = axis;
        }
        let strides = [&a.strides[..axes], &b.strides[..axes]];
        Self { a: left, b: right, sizes: &a.sizes[..axes], strides, weights: None }
    }

    #[inline(always)]
    pub(super) fn with_weights(self, weights: Option<&'a Derived>) -> Self {
        Self { weights, ..self }
    }

    /// The number of pairs.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.sizes.iter().product()
    }

    /// `[m, k, n]`
    #[inline(always)]
    pub(super) fn sizes(&self) -> [usize; 3] {
        [self.a.rows, self.a.columns, self.b.columns]
    }

    /// The first pair. The others have the same sizes and strides.
    ///
    /// If the batch is empty, these matrices have no elements behind them.
    #[inline(always)]
    pub(super) fn first(&self) -> (&Matrix<'a, T>, &Matrix<'a, T>) {
        (&self.a, &self.b)
    }

    /// The pairs from `first` on.
    #[inline(always)]
    pub(super) fn pairs_from(
        &self,
        first: usize,
    ) -> impl Iterator<Item = (Matrix<'a, T>, Matrix<'a, T>)> {
        let steps = self.strides.map(|strides| strides.last().copied().unwrap_or(0));
        let (mut a, mut b, mut left_on_axis) = (self.a, self.b, 0);
        (first..self.len()).map(move |index| {
            if left_on_axis == 0 {
                (a.first, b.first, left_on_axis) = self.locate(index);
            } else {
                a.first = a.first.wrapping_offset(steps[0]);
                b.first = b.first.wrapping_offset(steps[1]);
            }
            left_on_axis -= 1;
            (a, b)
        })
    }

    /// Where a pair starts, and how many pairs the last batch axis has from there on.
    #[inline]
    fn locate(&self, index: usize) -> (*const T, *const T, usize) {
        let (mut a, mut b, mut rest) = (self.a.first, self.b.first, index);
        for (axis, &size) in self.sizes.iter().enumerate().rev() {
            let at = (rest % size) as isize;
            a = a.wrapping_offset(at.wrapping_mul(self.strides[0][axis]));
            b = b.wrapping_offset(at.wrapping_mul(self.strides[1][axis]));
            rest /= size;
        }
        (a, b, self.sizes.last().map_or(1, |size| size - index % size))
    }
}
