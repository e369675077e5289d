//! Walking a layout one element at a time.

use core::iter::FusedIterator;

use crate::axis_vec::AxisVec;

/// One axis of a layout, or several that step through memory as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Axis {
    pub size: usize,
    pub stride: isize,
}

impl Axis {
    /// What stands in for an axis that a layout lacks.
    pub const UNIT: Self = Self { size: 1, stride: 0 };

    /// The axes of a layout, outermost first.
    #[inline(always)]
    pub fn all<'a>(
        sizes: &'a [usize],
        strides: &'a [isize],
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + 'a {
        sizes.iter().zip(strides).map(|(&size, &stride)| Self { size, stride })
    }

    /// The position `steps` along this axis from `position`.
    #[inline(always)]
    pub fn step(self, position: usize, steps: usize) -> usize {
        position.wrapping_add_signed((steps as isize).wrapping_mul(self.stride))
    }

    /// This axis and the one inside it as one, if a single stride walks both.
    #[inline(always)]
    pub fn join(self, inner: Self) -> Option<Self> {
        let size = self.size.wrapping_mul(inner.size);
        if inner.size == 1 {
            Some(self)
        } else if self.size == 1 || self.stride == inner.stride.wrapping_mul(inner.size as isize) {
            Some(Self { size, stride: inner.stride })
        } else {
            None
        }
    }

    /// The fewest axes that visit the same positions in the same order, and at least one.
    #[inline]
    pub fn merged(axes: impl IntoIterator<Item = Self>) -> AxisVec<Self> {
        let mut merged = AxisVec::new();
        let last = axes.into_iter().fold(Self::UNIT, |outer, inner| {
            outer.join(inner).unwrap_or_else(|| {
                merged.push(outer);
                inner
            })
        });
        merged.push(last);
        merged
    }
}

/// The positions in a buffer of a layout's elements, in row-major order.
#[derive(Clone, Debug)]
pub struct Positions {
    /// Each outer axis with its coordinate.
    outer: AxisVec<(Axis, usize)>,
    inner: Axis,
    coordinate: usize,
    /// Where the current run of `inner` starts.
    base: usize,
    remaining: usize,
}

impl Positions {
    pub fn new(offset: usize, sizes: &[usize], strides: &[isize]) -> Self {
        Self::along(offset, &Axis::merged(Axis::all(sizes, strides)))
    }

    pub fn along(offset: usize, axes: &[Axis]) -> Self {
        let (&inner, outer) = axes.split_last().unwrap_or((&Axis::UNIT, &[]));
        let remaining = axes.iter().fold(1, |len, axis| axis.size.wrapping_mul(len));
        let start = |outer| Self { outer, inner, coordinate: 0, base: offset, remaining };
        // The usual case is written in place. A collected list has to be copied there.
        if outer.is_empty() {
            return start(AxisVec::new());
        }
        start(outer.iter().map(|&axis| (axis, 0)).collect())
    }

    /// Moves to the start of the next run.
    fn carry(&mut self) {
        self.coordinate = 0;
        for (axis, coordinate) in self.outer.iter_mut().rev() {
            if *coordinate + 1 < axis.size {
                *coordinate += 1;
                self.base = axis.step(self.base, 1);
                return;
            }
            self.base = axis.step(self.base, core::mem::take(coordinate).wrapping_neg());
        }
    }

    /// The same walk, less its next `count` positions, which it does not visit.
    pub fn after(mut self, count: usize) -> Self {
        self.pass(count);
        self
    }

    fn pass(&mut self, count: usize) {
        self.remaining = self.remaining.saturating_sub(count);
        if count == 0 || self.remaining == 0 {
            return;
        }
        let sum = self.coordinate + count;
        let mut carry = sum / self.inner.size;
        self.coordinate = sum % self.inner.size;
        for (axis, coordinate) in self.outer.iter_mut().rev() {
            let sum = *coordinate + carry;
            self.base = axis.step(self.base, (sum % axis.size).wrapping_sub(*coordinate));
            (carry, *coordinate) = (sum / axis.size, sum % axis.size);
        }
    }
}

impl Iterator for Positions {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.remaining = self.remaining.checked_sub(1)?;
        let position = self.inner.step(self.base, self.coordinate);
        self.coordinate += 1;
        if self.coordinate == self.inner.size {
            self.carry();
        }
        Some(position)
    }

    /// A whole run at a time, which keeps the position in a register.
    #[inline]
    fn fold<B, F: FnMut(B, usize) -> B>(mut self, mut total: B, mut f: F) -> B {
        while self.remaining > 0 {
            let (inner, base) = (self.inner, self.base);
            let steps = self.coordinate..inner.size.min(self.coordinate + self.remaining);
            self.remaining -= steps.len();
            total = steps.fold(total, |total, step| f(total, inner.step(base, step)));
            self.carry();
        }
        total
    }

    fn nth(&mut self, n: usize) -> Option<usize> {
        self.pass(n);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for Positions {}

impl FusedIterator for Positions {}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng, for_each_index};

    #[test]
    fn visits_each_element_in_row_major_order_from_any_start() {
        let rng = &mut Rng::new(1);
        for case in 0..400 {
            let sizes = rng.sizes(case % 6, 400);
            let x = Operand::random(rng, &sizes, |_| ());
            let mut expected = Vec::new();
            for_each_index(&sizes, |index| expected.push(x.strided().position(index)));

            let mut positions = Positions::new(x.offset, &sizes, &x.strides);
            assert_eq!(positions.len(), expected.len());
            let folded = positions
                .clone()
                .after(1)
                .fold(Vec::new(), |all, at| [all, std::vec![at]].concat());
            assert_eq!(folded, expected.get(1..).unwrap_or_default());
            assert_eq!(positions.clone().collect::<Vec<_>>(), expected);
            let (first, second) = (rng.below(expected.len() + 1), rng.below(expected.len() + 1));
            assert_eq!(positions.nth(first), expected.get(first).copied());
            assert!(positions.after(second).eq(expected.into_iter().skip(first + 1 + second)));
        }
    }
}
