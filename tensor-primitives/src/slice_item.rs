//! The entries of a slice as values, and what they select.

use core::iter::repeat_n;

use crate::error::{Error, ErrorKind, Result};

/// One entry of a slice that is put together at run time. `s![]` writes a fixed list.
///
/// ```
/// use tensor_core::{SliceItem, prelude::*};
///
/// let items = vec![SliceItem::Ellipsis, SliceItem::Range { start: None, stop: None, step: -1 }];
/// let reversed: Tensor<i32, AnyShape> = tensor![[1, 2, 3]].slice(&items);
/// assert_eq!(reversed, tensor![[3, 2, 1]]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SliceItem {
    /// One position, counted from the end if negative. Its axis is dropped.
    Index(isize),
    /// Python's `start:stop:step`. Bounds count from the end if negative, and are clamped to the axis.
    Range {
        /// The first position, or `None` for the end that the step leads away from.
        start: Option<isize>,
        /// The position to stop before, or `None` to go all the way.
        stop: Option<isize>,
        /// The distance between positions, which must not be 0.
        step: isize,
    },
    /// The first so many positions, all of which must exist.
    First(usize),
    /// A new axis of size 1.
    NewAxis,
    /// All of every axis that the other entries leave.
    Ellipsis,
}

/// `len` positions along an axis, `step` apart from `start`.
pub struct Run {
    pub start: usize,
    pub len: usize,
    pub step: isize,
}

impl SliceItem {
    /// `:`
    #[doc(hidden)]
    pub const ALL: Self = Self::Range { start: None, stop: None, step: 1 };

    /// The entries that apply this one to `axis` alone.
    #[cfg(feature = "alloc")]
    pub(crate) fn along(self, axis: usize, rank: usize) -> alloc::vec::Vec<Self> {
        (0..rank).map(|other| if other == axis { self } else { Self::ALL }).collect()
    }

    /// Python's `start:stop`.
    #[cfg(feature = "alloc")]
    pub(crate) const fn between(start: Option<isize>, stop: Option<isize>) -> Self {
        Self::Range { start, stop, step: 1 }
    }

    /// What this selects from an axis of `size`, or `None` if it cannot.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn run(self, size: usize) -> Option<Run> {
        match self {
            Self::Index(index) => {
                let start =
                    if index < 0 { size.wrapping_add_signed(index) } else { index as usize };
                if start < size { Some(Run { start, len: 1, step: 1 }) } else { None }
            }
            Self::Range { start, stop, step: step @ 1.. } => {
                let (low, high) = (edge(start, size, 0, 0), edge(stop, size, 0, size));
                Some(Run { start: low, len: count(low, high, step), step })
            }
            Self::Range { start, stop, step: step @ ..=-1 } => {
                let (low, high) = (edge(stop, size, 1, 0), edge(start, size, 1, size));
                Some(Run { start: high.saturating_sub(1), len: count(low, high, step), step })
            }
            Self::First(len) if len <= size => Some(Run { start: 0, len, step: 1 }),
            _ => None,
        }
    }
}

/// Where a bound cuts an axis, from 0 to `size`. Going backwards it cuts after its position, which
/// `shift` 1 says.
#[inline(always)]
const fn edge(bound: Option<isize>, size: usize, shift: usize, open: usize) -> usize {
    match bound {
        None => open,
        Some(bound @ ..0) => size.saturating_sub(bound.unsigned_abs() - shift),
        Some(bound) if bound as usize + shift < size => bound as usize + shift,
        Some(_) => size,
    }
}

#[inline(always)]
const fn count(low: usize, high: usize, step: isize) -> usize {
    high.saturating_sub(low).div_ceil(step.unsigned_abs())
}

/// A list of entries that has been counted against a tensor's axes.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    operation: &'static str,
    items: &'a [SliceItem],
    sizes: &'a [usize],
    /// The axes that no entry names.
    skipped: usize,
    /// The rank of the result.
    pub rank: usize,
}

impl<'a> Selection<'a> {
    #[inline(always)]
    pub fn new(
        operation: &'static str,
        items: &'a [SliceItem],
        sizes: &'a [usize],
    ) -> Result<Self> {
        let (mut dropped, mut cut, mut added, mut ellipses) = (0, 0, 0, 0);
        for item in items {
            match item {
                SliceItem::Index(_) => dropped += 1,
                SliceItem::Range { .. } | SliceItem::First(_) => cut += 1,
                SliceItem::NewAxis => added += 1,
                SliceItem::Ellipsis => ellipses += 1,
            }
        }
        if ellipses > 1 {
            return Err(Error::new(ErrorKind::Value, operation, "a slice can have only one `...`"));
        }
        let Some(skipped) = sizes.len().checked_sub(dropped + cut) else {
            let template = "too many indices for shape []: got {}";
            return Err(Error::new(ErrorKind::Index, operation, template)
                .shape(sizes)
                .number(dropped + cut));
        };
        Ok(Self { operation, items, sizes, skipped, rank: skipped + cut + added })
    }

    /// The entries with a `:` for each axis that they skip, and so no `...`.
    #[inline(always)]
    pub fn spelled_out(self) -> impl Iterator<Item = SliceItem> {
        let at = self.items.iter().position(|item| matches!(item, SliceItem::Ellipsis));
        let (front, back) = match at {
            Some(at) => (&self.items[..at], &self.items[at + 1..]),
            None => (self.items, &[][..]),
        };
        let skipped = repeat_n(SliceItem::ALL, self.skipped);
        front.iter().copied().chain(skipped).chain(back.iter().copied())
    }

    /// Writes the result's sizes and strides, and returns its offset, given the tensor's.
    #[inline(always)]
    pub fn lay_out(
        self,
        (mut offset, strides): (usize, &[isize]),
        new_sizes: &mut [usize],
        new_strides: &mut [isize],
    ) -> Result<usize> {
        let (mut axis, mut new_axis) = (0, 0);
        for item in self.spelled_out() {
            let (mut size, mut stride) = (1, 0);
            if item != SliceItem::NewAxis {
                let run = item.run(self.sizes[axis]).ok_or_else(|| self.refusal(item, axis))?;
                (size, stride) = (run.len, strides[axis]);
                if run.len > 0 {
                    offset = offset.wrapping_add_signed(stride.wrapping_mul(run.start as isize));
                }
                // A huge step would overflow a stride that is never taken.
                if run.len > 1 {
                    stride = stride.wrapping_mul(run.step);
                }
                axis += 1;
            }
            if !matches!(item, SliceItem::Index(_)) {
                (new_sizes[new_axis], new_strides[new_axis]) = (size, stride);
                new_axis += 1;
            }
        }
        Ok(offset)
    }

    #[cold]
    fn refusal(self, item: SliceItem, axis: usize) -> Error {
        let error = |template| Error::new(ErrorKind::Index, self.operation, template);
        let error = match item {
            SliceItem::Index(index) => {
                error("index {} is out of range for axis {} of shape []").number(index)
            }
            SliceItem::First(len) => {
                error("cannot take the first {} along axis {} of shape []").number(len)
            }
            _ => Error::new(
                ErrorKind::Value,
                self.operation,
                "the step is 0 for axis {} of shape []",
            ),
        };
        error.number(axis).shape(self.sizes)
    }
}
