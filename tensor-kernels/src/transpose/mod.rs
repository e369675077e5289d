//! Copying a layout whose contiguous axis is not its last, tile by tile.
#![allow(unsafe_code)]

mod bands;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

pub(crate) use bands::{Band, Bands};

use super::positions::{Axis, Positions};
use super::{Isa, Output, Strided, parallel};
use crate::axis_vec::AxisVec;
use crate::element::Element;

/// The most rows of the result that are written side by side. Fewer leave the processor too little of
/// each column to fetch ahead.
const BAND: usize = 1024;
/// The bytes in a line of the cache.
const LINE: usize = 64;

/// [`Strided::len`], but more than any result has if that would overflow.
fn count<T>(x: Strided<'_, T>) -> usize {
    x.sizes.iter().fold(1, |len, &size| size.saturating_mul(len))
}

/// If tiles suit `x`, its merged axes and which of them is contiguous, one way or the other.
fn tiled_axes<T>(x: Strided<'_, T>) -> Option<(AxisVec<Axis>, usize)> {
    // Tiles are written out of order, so a panic in `clone` could not drop them.
    if core::mem::needs_drop::<T>() || cfg!(target_os = "none") || count(x) < 64 {
        return None;
    }
    let axes = Axis::merged(Axis::all(x.sizes, x.strides));
    let (columns, others) = axes.split_last()?;
    let split = others.iter().rposition(|axis| axis.stride.unsigned_abs() == 1)?;
    let (narrow, wide) =
        (columns.size.min(others[split].size), columns.size.max(others[split].size));
    // Reading in order has its own loops for up to four channels.
    let least = if size_of::<T>() == 1 { 8 } else { 5 };
    let has_four_planes = size_of::<T>() == 4 && others[split].size == 4 && columns.size >= 8;
    let suits = columns.stride.unsigned_abs() > 1
        && (narrow >= least || has_four_planes)
        && narrow.saturating_mul(wide) >= 64;
    suits.then_some((axes, split))
}

/// Whether copying `x` by tiles is much faster than reading it in row-major order.
#[cfg(feature = "alloc")]
pub(super) fn suits<T>(x: Strided<'_, T>) -> bool {
    tiled_axes(x).is_some()
}

/// The same, if `x` also is every element of one run of memory, each once.
#[cfg(feature = "alloc")]
pub(super) fn suits_whole<T>(x: Strided<'_, T>) -> bool {
    let Some((axes, _)) = tiled_axes(x) else { return false };
    let mut len = 1;
    (0..axes.len()).all(|_| {
        let next = axes.iter().find(|axis| axis.stride == len as isize);
        next.map(|axis| len *= axis.size).is_some()
    })
}

/// Fills `out` with `x` and returns true, if tiles suit its layout.
pub(super) fn try_copy<T: Element>(isa: Isa, out: &mut Output<'_, T>, x: Strided<'_, T>) -> bool {
    let Some(tiles) = Tiles::new(x) else { return false };
    assert!(out.remaining() == count(x), "the result has another length");
    let (width, all) = (tiles.width, x.len() / tiles.width);
    let piece =
        parallel::piece_len(all, width).max(all.div_ceil(parallel::threads())).next_multiple_of(16);
    out.fill_pieces(piece * width, &|start, out| tiles.copy(isa, out, start));
    true
}

/// An operand that tiles suit, as lines of its row-major order. Neighbouring lines start at neighbours.
struct Tiles<'a, T> {
    x: Strided<'a, T>,
    axes: AxisVec<Axis>,
    split: usize,
    /// The elements in a line.
    width: usize,
}

impl<'a, T: Element> Tiles<'a, T> {
    fn new(x: Strided<'a, T>) -> Option<Self> {
        let (axes, split) = tiled_axes(x)?;
        x.check();
        let width = axes[split + 1..].iter().fold(1, |len, axis| axis.size.saturating_mul(len));
        Some(Self { x, axes, split, width })
    }

    /// Fills `out` with whole lines, from the one whose first element is at `start`.
    #[inline(never)]
    fn copy(&self, isa: Isa, out: &mut Output<'_, T>, start: usize) {
        let Self { x, ref axes, split, width } = *self;
        let (columns, others) = (axes[axes.len() - 1], &axes[..axes.len() - 1]);
        let (batch, rows, middle) = (&others[..split], others[split].size, &others[split + 1..]);
        let (mut row, down) = (start / width % rows, others[split].stride);
        for matrix in Positions::along(x.offset, batch).after(start / width / rows) {
            let height = (rows - row).min(out.remaining() / width);
            if height == 0 {
                break;
            }
            // SAFETY: `check` showed that every position of `x` is in `data`. The blocks, side by
            // side, are the next `height` lines of `out`, and each is written in full.
            unsafe {
                // Lines that lie backwards are read from the last, and so written from the last.
                let first = if down < 0 { height - 1 } else { 0 };
                let to = out.spare().as_mut_ptr().cast::<T>().add(first * width);
                let corner = others[split].step(matrix, row + first);
                for (i, from) in Positions::along(corner, middle).enumerate() {
                    let (from, to) = (x.data.as_ptr().add(from), to.add(i * columns.size));
                    let block =
                        Block { from, stride: columns.stride, to, width: down * width as isize };
                    block.copy(isa, height, columns.size);
                }
                out.advance(height * width);
            }
            row = 0;
        }
    }
}

/// The element at `from + row + column * stride` belongs at `to + row * width + column`.
struct Block<T> {
    from: *const T,
    stride: isize,
    to: *mut T,
    width: isize,
}

impl<T: Element> Block<T> {
    /// The block that starts at this row and column.
    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> Self {
        Self {
            from: self.from.wrapping_offset(row as isize + column as isize * self.stride),
            to: self.to.wrapping_offset(row as isize * self.width + column as isize),
            ..*self
        }
    }

    /// # Safety
    ///
    /// So many rows and columns must be readable at `from` and writable at `to`.
    #[allow(unused_variables, reason = "only x86-64 has a choice of instructions")]
    #[inline(never)]
    unsafe fn copy(&self, isa: Isa, rows: usize, columns: usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        // SAFETY: the caller's promise.
        if unsafe { self.copy_in_vectors(isa, rows, columns) } {
            return;
        }
        if const { matches!(size_of::<T>(), 1 | 2) } && rows.min(columns) * size_of::<T>() >= 8 {
            // SAFETY: each patch is in range.
            let square = |patch: Self| unsafe { patch.square_of_words() };
            return self.for_each_patch([rows, columns], [8 / size_of::<T>(); 2], square);
        }
        // SAFETY: as above.
        self.for_each_patch([rows, columns], [1, 1], |one| unsafe {
            one.to.write((*one.from).clone())
        });
    }

    /// Covers so many rows and columns with patches that are no larger, in an order that uses up each
    /// line of the cache at once. A patch at the edge is moved back, to overlap its neighbour.
    #[inline(always)]
    fn for_each_patch(
        &self,
        [rows, columns]: [usize; 2],
        [height, width]: [usize; 2],
        visit: impl Fn(Self),
    ) {
        let side = (LINE / size_of::<T>()).max(4);
        for band in 0..rows.div_ceil(BAND) {
            for strip in 0..columns.div_ceil(8 * side) {
                let (mut top, right) = (band * BAND, columns.min((strip + 1) * 8 * side));
                while top < rows.min((band + 1) * BAND) {
                    let mut left = strip * 8 * side;
                    while left < right {
                        let last = columns - width;
                        if top + side <= rows && height > 1 {
                            for j in 0..side.min(columns - left).div_ceil(width) {
                                let first = self.at(top, last.min(left + j * width));
                                for i in 0..side / height {
                                    visit(first.at(i * height, 0));
                                }
                            }
                        } else {
                            for i in 0..side.min(rows - top).div_ceil(height) {
                                let row = (top + i * height).min(rows - height);
                                for j in 0..side.min(columns - left).div_ceil(width) {
                                    visit(self.at(row, last.min(left + j * width)));
                                }
                            }
                        }
                        left += side;
                    }
                    top += side;
                }
            }
        }
    }

    /// Copies a square of narrow elements whose side is 8 bytes, by exchanging ever smaller corners.
    ///
    /// # Safety
    ///
    /// The square is in range.
    #[inline(always)]
    unsafe fn square_of_words(&self) {
        let (side, mut words) = (8 / size_of::<T>(), [0u64; 8]);
        for (column, word) in words[..side].iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *word = u64::from_le_bytes(unsafe { self.at(0, column).from.cast::<[u8; 8]>().read() });
        }
        let mut exchange = |bytes: usize, low: u64| {
            let apart = bytes / size_of::<T>();
            for first in (0..side).filter(|first| apart > 0 && first & apart == 0) {
                let differ = (words[first] >> (8 * bytes) ^ words[first + apart]) & low;
                words[first] ^= differ << (8 * bytes);
                words[first + apart] ^= differ;
            }
        };
        exchange(4, 0x0000_0000_ffff_ffff);
        exchange(2, 0x0000_ffff_0000_ffff);
        exchange(1, 0x00ff_00ff_00ff_00ff);
        for (row, word) in words[..side].iter().enumerate() {
            // SAFETY: the caller's promise, and these are whole elements again.
            unsafe { self.at(row, 0).to.cast::<[u8; 8]>().write(word.to_le_bytes()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::collect;

    /// Each buffer is exactly its matrix, so that Miri sees any access beyond it.
    fn check<T: Element>([rows, columns]: [usize; 2], value: fn(usize) -> T) {
        let data = &Vec::from_iter((0..rows * columns).map(value));
        let strides = &[1, rows as isize];
        let x = Strided { data, offset: 0, sizes: &[rows, columns], strides };
        let want =
            Vec::from_iter((0..data.len()).map(|at| value(at % columns * rows + at / columns)));
        // Miri takes too long over the plain loop on a large matrix.
        for isa in Isa::available().into_iter().skip(usize::from(cfg!(miri) && columns > 64)) {
            assert!(collect(data.len(), |out| assert!(try_copy(isa, out, x))) == want, "{isa:?}");
            let upside_down = Strided { offset: rows - 1, strides: &[-1, rows as isize], ..x };
            let found = collect(data.len(), |out| assert!(try_copy(isa, out, upside_down)));
            assert!(found.chunks(columns).rev().eq(want.chunks(columns)), "{isa:?}");
        }
    }

    #[test]
    fn edges_stay_inside_both_matrices() {
        check([9, 11], |at| at as u8);
        check([13, 10], |at| at as u16 * 259);
        check([9, 35], |at| at as u32);
        for sizes in [[17, 19], [19, 9], [9, 19]] {
            check(sizes, |at| at as u8);
            check(sizes, |at| at as u16 * 131);
            check(sizes, |at| at as u32);
        }
        for sizes in [[5, 21], [21, 5], [7, 10], [10, 7]] {
            check(sizes, |at| at as u16);
            check(sizes, |at| at as u32);
            check(sizes, |at| at as u64);
        }
        check([4, 21], |at| at as u32);
        check([33, 9], |at| at as u64);
        check([32, 128], |at| at as u64);
    }

    #[test]
    #[should_panic = "another length"]
    fn sizes_whose_product_wraps_round_are_refused() {
        let (sizes, strides) = (&[8, usize::MAX / 8 + 2, 8], &[1, 0, 8]);
        let x = Strided { data: &[0_u32; 64], offset: 0, sizes, strides };
        collect(64, |out| _ = try_copy(Isa::best(), out, x));
    }
}
