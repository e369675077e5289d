//! Fetching the next block of a transposed `b` while this one is multiplied.
//!
//! That is how a network's layer holds its weights, which seldom stay in any cache. Packing reads
//! eight columns side by side, and the processor's own prefetcher follows that badly.

use core::cell::Cell;

use super::Matrix;
use crate::simd::prefetch_far;

const LINE: usize = 64;
/// More requests at once than this would hold up the tile that makes them.
const MOST_PER_TILE: usize = 64;

/// The cache lines of a block that have not been asked for yet.
pub(super) struct Ahead {
    /// The start of the current run of bytes, and how far it has been fetched.
    at: Cell<(*const u8, usize)>,
    runs: Cell<usize>,
    run_len: usize,
    stride: isize,
    per_tile: usize,
}

impl Ahead {
    /// Spreads `block` over so many `tiles`, if its columns are dense.
    pub(super) fn new<T: Copy>(block: Matrix<'_, T>, tiles: usize) -> Option<Self> {
        let block = block.transposed();
        let run_len = block.columns * size_of::<T>();
        let per_tile = (block.rows * run_len.div_ceil(LINE)).div_ceil(tiles);
        (block.column_stride == 1 && per_tile <= MOST_PER_TILE).then(|| Self {
            at: Cell::new((block.first.cast(), 0)),
            runs: Cell::new(block.rows),
            run_len,
            stride: block.row_stride.wrapping_mul(size_of::<T>() as isize),
            per_tile,
        })
    }

    /// Asks for one tile's share.
    #[inline(never)]
    pub(super) fn fetch(&self) {
        let ((mut run, mut done), mut runs) = (self.at.get(), self.runs.get());
        for _ in 0..self.per_tile {
            if runs == 0 {
                break;
            }
            prefetch_far(run.wrapping_add(done));
            done += LINE;
            if done >= self.run_len {
                (run, done, runs) = (run.wrapping_offset(self.stride), 0, runs - 1);
            }
        }
        self.at.set((run, done));
        self.runs.set(runs);
    }
}
