//! A kernel's operand.

use super::positions::Positions;
use crate::unrolled::each_axis;

/// Elements reached from `offset` by whole `strides`, which may be zero or negative.
///
/// The fields are plain data: a kernel that skips bounds checks calls [`check`](Self::check) first.
pub struct Strided<'a, T> {
    pub data: &'a [T],
    pub offset: usize,
    pub sizes: &'a [usize],
    pub strides: &'a [isize],
}

impl<T> Clone for Strided<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Strided<'_, T> {}

impl<'a, T> Strided<'a, T> {
    /// The number of elements. Every tensor's sizes were checked not to overflow this.
    #[inline(always)]
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        let mut len = 1;
        each_axis(
            self.sizes.len(),
            #[inline(always)]
            |axis| len *= self.sizes[axis],
        );
        len
    }

    /// The elements as one slice, if they lie in row-major order with no gaps.
    #[inline(always)]
    pub fn as_slice(&self) -> Option<&'a [T]> {
        match self.contiguous_len()? {
            0 => Some(&[]),
            len => self.data.get(self.offset..self.offset + len),
        }
    }

    /// The number of elements, if they lie together in row-major order.
    #[inline(always)]
    pub fn contiguous_len(&self) -> Option<usize> {
        let mut len = 1;
        let mut contiguous = true;
        let rank = self.sizes.len().min(self.strides.len());
        each_axis(
            rank,
            #[inline(always)]
            |back| {
                let (size, stride) = (self.sizes[rank - 1 - back], self.strides[rank - 1 - back]);
                contiguous &= size == 1 || stride == len as isize;
                len *= size;
            },
        );
        (len == 0 || contiguous).then_some(len)
    }

    /// The elements in row-major order.
    #[inline]
    pub fn elements(self) -> impl Iterator<Item = &'a T> {
        Positions::new(self.offset, self.sizes, self.strides).map(move |at| &self.data[at])
    }

    /// Writes the strides to the end of `strides`, with 0 for each axis that broadcasting may stretch.
    #[inline(always)]
    pub fn spread_strides(&self, strides: &mut [isize]) {
        // A zip of reversed iterators would stay in memory, and keep static sizes from folding.
        let (rank, end) = (self.sizes.len(), strides.len());
        for back in 1..rank.min(end) + 1 {
            let axis = rank - back;
            strides[end - back] = if self.sizes[axis] == 1 { 0 } else { self.strides[axis] };
        }
    }

    /// Where in `data` the element with these coordinates is.
    #[inline(always)]
    pub fn position(&self, index: &[usize]) -> usize {
        let steps = index.iter().zip(self.strides);
        steps.fold(self.offset, |at, (&i, &stride)| at.wrapping_add_signed(i as isize * stride))
    }

    /// Whether every element lies inside `data`.
    #[inline(always)]
    pub fn in_bounds(&self) -> bool {
        if self.sizes.len() != self.strides.len() {
            return false;
        }
        // An offset that saturates is past any buffer.
        let (mut is_empty, mut below, mut above) = (false, 0usize, 0usize);
        each_axis(
            self.sizes.len(),
            #[inline(always)]
            |axis| {
                let (size, stride) = (self.sizes[axis], self.strides[axis]);
                let span = size.wrapping_sub(1).saturating_mul(stride.unsigned_abs());
                is_empty |= size == 0;
                if stride < 0 {
                    below = below.saturating_add(span);
                } else {
                    above = above.saturating_add(span);
                }
            },
        );
        is_empty || below <= self.offset && self.offset.saturating_add(above) < self.data.len()
    }

    /// Panics unless every element lies inside `data`.
    #[inline(always)]
    pub fn check(&self) {
        assert!(self.in_bounds(), "strides reach outside their buffer");
    }
}

/// Writes the strides of a row-major tensor with these sizes.
#[inline(always)]
pub const fn row_major(sizes: &[usize], strides: &mut [isize]) {
    let mut stride = 1usize;
    let mut axis = sizes.len();
    while axis > 0 {
        axis -= 1;
        strides[axis] = stride as isize;
        stride = stride.wrapping_mul(sizes[axis]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kernels that skip bounds checks rest on this one.
    #[test]
    fn a_layout_that_reaches_one_element_past_either_end_is_out_of_bounds() {
        let fits = |offset, strides: [isize; 2]| {
            Strided { data: &[0u8; 6], offset, sizes: &[2, 3], strides: &strides }.in_bounds()
        };
        assert!(fits(0, [3, 1]) && !fits(1, [3, 1]));
        assert!(fits(5, [-3, -1]) && !fits(4, [-3, -1]));
        assert!(fits(5, [0, 0]) && !fits(6, [0, 0]));
        assert!(!fits(0, [1, isize::MAX]) && !fits(0, [0, isize::MIN]));
    }
}
