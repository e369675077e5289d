//! The innermost loops, whose sums stay in registers.
#![allow(clippy::needless_range_loop, reason = "an index often names a register and an address")]

use super::Matrix;
use super::ahead::Ahead;
use super::pack::panel_vectors;
use crate::element::Primitive;
use crate::simd::{Vector, opaque, prefetch};

/// The rows of a full tile.
pub(super) const HEIGHT: usize = 6;

/// The steps in one turn of a full tile's loop.
const UNROLL: usize = 4;
/// The depth from which a tile lasts long enough to fetch its part of the result meanwhile.
const LONG: usize = 96;

/// A block of a product: `c = a * b`, or `c += a * b`. The rows of `b` and `c` are dense.
#[derive(Clone, Copy)]
pub(super) struct Tile<T> {
    pub(super) a: *const T,
    pub(super) a_strides: [isize; 2],
    pub(super) b: *const T,
    pub(super) b_stride: isize,
    pub(super) c: *mut T,
    pub(super) c_stride: usize,
    pub(super) rows: usize,
    pub(super) depth: usize,
    /// The lanes in use in a ragged tile's last vector.
    pub(super) last_lanes: usize,
    pub(super) accumulate: bool,
}

impl<T> Tile<T> {
    /// The whole of `c = a * b`, for a row-major `c` and a `b` with dense rows.
    #[inline(always)]
    pub(super) fn of_product(c: *mut T, a: &Matrix<'_, T>, b: &Matrix<'_, T>) -> Self {
        Self {
            a: a.first,
            a_strides: [a.row_stride, a.column_stride],
            b: b.first,
            b_stride: b.row_stride,
            c,
            c_stride: b.columns,
            rows: a.rows,
            depth: a.columns,
            last_lanes: 0,
            accumulate: false,
        }
    }
}

/// Tiles of one size, in rows and columns.
pub(super) struct Grid<'a, T> {
    pub(super) ahead: Option<&'a Ahead>,
    pub(super) first: Tile<T>,
    /// The rows of tiles, and the step in `a` from one to the next.
    pub(super) down: (usize, isize),
    /// The columns of tiles, and the step in `b` from one to the next.
    pub(super) across: (usize, usize),
}

/// Computes a grid of tiles, row by row.
///
/// # Safety
///
/// As for [`multiply`], of each tile.
#[inline(always)]
pub(super) unsafe fn sweep<V: Vector, const R: usize, const C: usize, const RAGGED: bool>(
    grid: &Grid<V::Lane>,
) {
    let mut tile = grid.first;
    for row in 0..grid.down.0 {
        (tile.b, tile.c) =
            (grid.first.b, grid.first.c.wrapping_add(row * tile.rows * tile.c_stride));
        for _ in 0..if RAGGED { 1 } else { grid.across.0 } {
            if const { R == HEIGHT && C == panel_vectors::<V>() && !RAGGED }
                && let Some(ahead) = grid.ahead
            {
                ahead.fetch();
            }
            // SAFETY: the caller vouches for each tile.
            unsafe { multiply::<V, R, C, RAGGED>(&tile) };
            tile.b = tile.b.wrapping_add(grid.across.1);
            tile.c = tile.c.wrapping_add(C * V::LANES);
        }
        tile.a = tile.a.wrapping_offset(grid.down.1);
    }
}

/// Computes a tile of 1 to `R` rows by `C` vectors, of which the last is not full if `RAGGED`.
///
/// # Safety
///
/// The processor must have `V`, the depth must not be zero, and every element of the three blocks
/// must be valid. Those of `c` may be uninitialised unless the tile accumulates.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector, const R: usize, const C: usize, const RAGGED: bool>(
    tile: &Tile<V::Lane>,
) {
    let &Tile { mut a, a_strides, mut b, b_stride, rows, last_lanes, .. } = tile;
    // A missing row repeats the last, so that one loop serves every height.
    let mut offsets = [0; R];
    for i in 1..R {
        offsets[i] = offsets[i - 1] + if i < rows { a_strides[0] } else { 0 };
    }
    // SAFETY: all accesses are to the first `rows` rows and `depth` steps, and a ragged vector is
    // touched only in its first `last_lanes` lanes.
    unsafe {
        let mut sums = [[V::splat(V::Lane::ZERO); C]; R];
        let mut steps = tile.depth;
        core::hint::assert_unchecked(steps > 0);
        // Nearly all the time goes to full tiles, so only they are worth more code.
        if const { R == HEIGHT && C == panel_vectors::<V>() && !RAGGED } {
            if steps >= LONG {
                for i in 0..R {
                    prefetch(tile.c.wrapping_add(i * tile.c_stride + C * V::LANES - 1));
                }
            }
            while a_strides[1] == 1 && steps >= UNROLL {
                for step in 0..UNROLL {
                    add_outer::<V, R, C, false>(&mut sums, a.add(step), &offsets, b, 0);
                    b = b.wrapping_offset(b_stride);
                }
                (a, steps) = (a.add(UNROLL), steps - UNROLL);
            }
        }
        let mut along = 0;
        for _ in 0..steps {
            add_outer::<V, R, C, RAGGED>(&mut sums, a.offset(along), &offsets, b, last_lanes);
            along = opaque(along.wrapping_add(a_strides[1]));
            b = b.wrapping_offset(b_stride);
        }
        let &Tile { mut c, c_stride, accumulate, .. } = tile;
        for i in 0..R {
            if i > 0 && i >= rows {
                break;
            }
            for j in 0..C {
                let (mut sum, ragged) = (sums[i][j], RAGGED && j == C - 1);
                if accumulate {
                    sum = sum.plus(load(c, j, ragged, last_lanes));
                }
                if ragged {
                    sum.store_first(c.add(j * V::LANES), last_lanes);
                } else {
                    sum.store(c.add(j * V::LANES));
                }
            }
            c = c.wrapping_add(c_stride);
        }
    }
}

/// Adds the product of a column of `a`, given by `offsets`, and a row of `b`.
#[inline(always)]
unsafe fn add_outer<V: Vector, const R: usize, const C: usize, const RAGGED: bool>(
    sums: &mut [[V; C]; R],
    a: *const V::Lane,
    offsets: &[isize; R],
    b: *const V::Lane,
    last_lanes: usize,
) {
    let mut right = sums[0];
    // SAFETY: the caller vouches for the column and the row.
    unsafe {
        for j in 0..C {
            right[j] = load(b, j, RAGGED && j == C - 1, last_lanes);
        }
        for i in 0..R {
            let left = V::splat(*a.offset(offsets[i]));
            for j in 0..C {
                sums[i][j] = left.times_plus(right[j], sums[i][j]);
            }
        }
    }
}

/// Reads vector `index` of a row, or only its first `lanes` if it is `ragged`.
#[inline(always)]
unsafe fn load<V: Vector>(row: *const V::Lane, index: usize, ragged: bool, lanes: usize) -> V {
    // SAFETY: the caller vouches for these lanes.
    unsafe {
        let from = row.add(index * V::LANES);
        if ragged { V::load_first(from, lanes) } else { V::load(from) }
    }
}

/// Writes the dot product of each row of `a` with `x`.
///
/// # Safety
///
/// The processor must have `V`, and the rows of `a` must be dense. `x` must hold a value for each
/// column, and `out` a slot for each row.
#[inline(always)]
pub(super) unsafe fn dots<V: Vector>(
    out: *mut V::Lane,
    a: &Matrix<'_, V::Lane>,
    x: *const V::Lane,
) {
    const ROWS: usize = 4;
    let (vectors, last_lanes) = (a.columns / V::LANES, a.columns % V::LANES);
    // SAFETY: a missing row repeats the last, and each row is read up to its last column.
    unsafe {
        // One row is too short for the processor to learn its way, so each stream reads many in a run.
        let apart = a.rows.div_ceil(ROWS);
        for top in 0..apart {
            let mut rows = [a.first; ROWS];
            for i in 0..ROWS {
                rows[i] = a.first.offset((top + i * apart).min(a.rows - 1) as isize * a.row_stride);
            }
            let mut sums = [[V::splat(V::Lane::ZERO); ROWS]; 2];
            for pair in 0..vectors / 2 {
                add_products(&mut sums[0], rows, x, 2 * pair, false, 0);
                add_products(&mut sums[1], rows, x, 2 * pair + 1, false, 0);
            }
            if vectors % 2 == 1 {
                add_products(&mut sums[0], rows, x, vectors - 1, false, 0);
            }
            if last_lanes > 0 {
                add_products(&mut sums[1], rows, x, vectors, true, last_lanes);
            }
            for i in 0..ROWS {
                if top + i * apart < a.rows {
                    out.add(top + i * apart).write(sums[0][i].plus(sums[1][i]).sum());
                }
            }
        }
    }
}

/// Adds the product of one vector of `x`, as [`load`] names it, with the same vector of each row.
#[inline(always)]
unsafe fn add_products<V: Vector, const R: usize>(
    sums: &mut [V; R],
    rows: [*const V::Lane; R],
    x: *const V::Lane,
    index: usize,
    ragged: bool,
    lanes: usize,
) {
    // SAFETY: the caller vouches for these lanes.
    unsafe {
        let x: V = load(x, index, ragged, lanes);
        for i in 0..R {
            sums[i] = x.times_plus(load(rows[i], index, ragged, lanes), sums[i]);
        }
    }
}
