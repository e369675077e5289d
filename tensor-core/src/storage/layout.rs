//! Sizes, strides and an offset.

use crate::kernels::{Strided, row_major};
use crate::shape::Shape;

/// Where each element of a tensor of shape `S` lies in its buffer.
#[derive(Clone)]
pub struct Layout<S: Shape> {
    sizes: S::PerAxis<usize>,
    strides: S::PerAxis<isize>,
    offset: usize,
}

impl<S: Shape> Copy for Layout<S>
where
    S::PerAxis<usize>: Copy,
    S::PerAxis<isize>: Copy,
{
}

impl<S: Shape> Layout<S> {
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    pub(super) fn row_major(sizes: &[usize]) -> Self {
        if const { S::RANK.is_none() } {
            return Self::of_any_rank(sizes, None, 0);
        }
        let mut layout = Self::with_sizes(sizes);
        row_major(&layout.sizes, &mut layout.strides);
        layout
    }

    #[inline(always)]
    pub(super) fn of<T>(x: Strided<'_, T>) -> Self {
        if const { S::RANK.is_none() } {
            return Self::of_any_rank(x.sizes, Some(x.strides), x.offset);
        }
        let mut layout = Self::with_sizes(x.sizes);
        layout.strides.copy_from_slice(x.strides);
        layout.offset = x.offset;
        layout
    }

    /// Lists of a run-time length are long code, and gain nothing by being inlined.
    #[inline(never)]
    fn of_any_rank(sizes: &[usize], strides: Option<&[isize]>, offset: usize) -> Self {
        let mut layout = Self { offset, ..Self::with_sizes(sizes) };
        match strides {
            Some(strides) => layout.strides.copy_from_slice(strides),
            None => row_major(sizes, &mut layout.strides),
        }
        layout
    }

    #[inline(always)]
    fn with_sizes(sizes: &[usize]) -> Self {
        let mut layout =
            Self { sizes: S::per_axis(sizes.len()), strides: S::per_axis(sizes.len()), offset: 0 };
        layout.sizes.copy_from_slice(sizes);
        layout
    }

    /// Whether the elements lie in row-major order from the buffer's start.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn is_row_major(&self) -> bool {
        let (x, mut len) = (self.over::<()>(&[]), 1usize);
        let mut matches = self.offset == 0;
        for (&size, &stride) in x.sizes.iter().zip(x.strides).rev() {
            (matches, len) = (matches & (stride == len as isize), len.wrapping_mul(size));
        }
        matches
    }

    #[inline(always)]
    pub(super) fn over<'a, T>(&'a self, data: &'a [T]) -> Strided<'a, T> {
        with_static_sizes::<T, S>(Strided {
            data,
            offset: self.offset,
            sizes: &self.sizes,
            strides: &self.strides,
        })
    }
}

/// `x`, with its sizes as constants if `S` has them.
#[inline(always)]
pub(super) fn with_static_sizes<T, S: Shape>(x: Strided<'_, T>) -> Strided<'_, T> {
    if S::LEN.is_some() { Strided { sizes: S::SIZES, ..x } } else { x }
}

/// `data` as the row-major elements of the static shape `S`.
#[inline(always)]
pub(super) fn static_row_major<T, S: Shape>(data: &[T]) -> Strided<'_, T> {
    Strided { data, offset: 0, sizes: S::SIZES, strides: S::STRIDES }
}
