//! Brackets, line breaks and summaries, as NumPy lays them out.

use core::fmt::{self, Write};

use super::digits::{measure, repeat};
use super::float::Precision;
use super::words::{Cell, Words};
use crate::element::DType;

pub(crate) const LINE_WIDTH: usize = 75;
/// A tensor with more elements is summarised.
pub(crate) const MOST_IN_FULL: usize = 1000;
/// The positions that a summary shows at each end of an axis.
pub(crate) const EDGE: usize = 3;

/// A tensor of any element type, and how to write it.
pub(super) struct Grid<'a> {
    pub(super) dtype: DType,
    pub(super) offset: usize,
    pub(super) sizes: &'a [usize],
    pub(super) strides: &'a [isize],
    pub(super) cell: &'a dyn Fn(usize) -> Cell<'a>,
    pub(super) precision: Precision,
    /// What follows each entry of a list but the last: nothing, or a comma.
    pub(super) comma: &'static str,
    pub(super) in_full: bool,
}

impl Grid<'_> {
    #[inline]
    pub(super) fn write(&self, out: &mut dyn Write) -> fmt::Result {
        if self.sizes.contains(&0) {
            return out.write_str("[]");
        }
        let words = Words::fit(self.dtype, self.precision, self.sizes.is_empty(), &|visit| {
            self.for_each_shown(0, self.offset, visit);
        });
        self.write_from(&mut Lines { out, spaces: 0 }, &words, 0, self.offset)
    }

    /// Where each entry shown along `axis` starts, with `None` for the gap in a summary.
    #[inline]
    fn shown(&self, axis: usize, at: usize) -> impl Iterator<Item = Option<usize>> {
        let (size, stride) = (self.sizes[axis], self.strides[axis]);
        let large = self.sizes.iter().product::<usize>() > MOST_IN_FULL;
        let gap = large && !self.in_full && size > 2 * EDGE;
        let (head, tail) = if gap { (0..EDGE, size - EDGE..size) } else { (0..size, 0..0) };
        let start = move |i: usize| Some(at.wrapping_add_signed(i as isize * stride));
        head.map(start).chain(gap.then_some(None)).chain(tail.map(start))
    }

    #[inline]
    fn for_each_shown(&self, axis: usize, at: usize, visit: &mut dyn FnMut(Cell<'_>)) {
        if axis == self.sizes.len() {
            return visit((self.cell)(at));
        }
        self.shown(axis, at).flatten().for_each(|at| self.for_each_shown(axis + 1, at, visit));
    }

    #[inline]
    fn write_from(
        &self,
        out: &mut dyn Write,
        words: &Words,
        axis: usize,
        at: usize,
    ) -> fmt::Result {
        if axis == self.sizes.len() {
            return words.write(out, (self.cell)(at));
        }
        let (indent, inner_axes) = (axis + 1, self.sizes.len() - axis - 1);
        let mut column = indent;
        out.write_char('[')?;
        for (i, entry) in self.shown(axis, at).enumerate() {
            let write = |out: &mut dyn Write| match entry {
                Some(at) => self.write_from(out, words, axis + 1, at),
                None => out.write_str("..."),
            };
            let width = if inner_axes == 0 { measure(write) } else { 0 };
            if i > 0 {
                write!(out, "{} ", self.comma)?;
                column += self.comma.len() + 1;
                // Each line leaves room for every closing bracket.
                if inner_axes > 0 || column + width + indent > LINE_WIDTH {
                    repeat(out, '\n', inner_axes.max(1))?;
                    repeat(out, ' ', indent)?;
                    column = indent;
                }
            }
            write(out)?;
            column += width;
        }
        out.write_char(']')
    }
}

/// Holds spaces back, to drop those that end a line. An element's padding at the end of a row stays,
/// because a comma or bracket follows it.
struct Lines<'a> {
    out: &'a mut dyn Write,
    spaces: usize,
}

impl Write for Lines<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let body = text.trim_end_matches(' ');
        if !body.is_empty() {
            repeat(self.out, ' ', if body.starts_with('\n') { 0 } else { self.spaces })?;
            self.out.write_str(body)?;
            self.spaces = 0;
        }
        self.spaces += text.len() - body.len();
        Ok(())
    }
}
