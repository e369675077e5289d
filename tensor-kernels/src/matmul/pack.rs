//! Copies of operands in the order that tiles read them.
//!
//! A packed matrix is a run of panels. Each holds a fixed number of columns, row after row. The
//! columns that the last panel lacks stay uninitialised.

use super::Matrix;
use super::tile::HEIGHT;
use crate::simd::Vector;

/// The vectors across a full tile: as many as leave registers for the operands.
pub(super) const fn panel_vectors<V: Vector>() -> usize {
    V::REGISTERS / 8
}

/// Packs `b` in panels as wide as a full tile.
///
/// # Safety
///
/// The processor must have `V`, and `to` must have room for every panel.
#[inline(always)]
pub(super) unsafe fn right<V: Vector>(to: *mut V::Lane, b: &Matrix<'_, V::Lane>) {
    let (b, width) = (*b, panel_vectors::<V>() * V::LANES);
    // SAFETY: the caller's conditions are those of each way to pack.
    unsafe {
        if b.column_stride == 1 {
            dense_rows(to, b, width);
        } else if b.row_stride == 1 {
            dense_columns::<V>(to, b, width);
        } else {
            one_by_one(to, b, width, 0);
        }
    }
}

/// Packs the transpose of `a`, whose columns must be dense, in panels as high as a full tile.
///
/// # Safety
///
/// `to` must have room for every panel.
pub(super) unsafe fn left<T: Copy>(to: *mut T, a: Matrix<'_, T>) {
    // SAFETY: the rows of the transpose are dense.
    unsafe { dense_rows(to, a.transposed(), HEIGHT) }
}

#[inline(always)]
unsafe fn dense_rows<T: Copy>(to: *mut T, b: Matrix<'_, T>, width: usize) {
    // A few rows at a time, so that both the reads and the writes run through whole cache lines.
    const ROWS: usize = 8;
    let panels = b.columns / width;
    // SAFETY: each copy is one row of a panel.
    unsafe {
        for top in (0..b.rows).step_by(ROWS) {
            for panel in 0..panels {
                for row in top..b.rows.min(top + ROWS) {
                    let from = b.first.offset(row as isize * b.row_stride).add(panel * width);
                    to.add((panel * b.rows + row) * width).copy_from_nonoverlapping(from, width);
                }
            }
        }
        let left = panels * width;
        for row in (0..b.rows).filter(|_| left < b.columns) {
            let to = to.add(left * b.rows + row * width);
            to.copy_from_nonoverlapping(b.address(row, left), b.columns - left);
        }
    }
}

/// Transposes 128 bits of each column at a time.
#[inline(always)]
unsafe fn dense_columns<V: Vector>(to: *mut V::Lane, b: Matrix<'_, V::Lane>, width: usize) {
    let block = 16 / size_of::<V::Lane>();
    let columns = if b.rows < block { 0 } else { b.columns - b.columns % V::LANES };
    let (stride, block_stride) = (b.column_stride, b.column_stride.wrapping_mul(block as isize));
    // SAFETY: the vectors cover whole blocks of `b` only, and the rest go one by one.
    unsafe {
        for column in (0..columns).step_by(V::LANES) {
            let from = b.first.offset(column as isize * stride);
            let to = to.add(column / width * width * b.rows + column % width);
            for row in (0..b.rows).step_by(block) {
                // The last block overlaps the one before.
                let row = row.min(b.rows - block);
                let (from, to) = (from.add(row), to.add(row * width));
                let first = V::load_blocks(from, block_stride);
                let second = V::load_blocks(from.offset(stride), block_stride);
                if block == 2 {
                    store_rows(to, width, first.zip(second));
                } else {
                    let even = first.zip(V::load_blocks(from.offset(2 * stride), block_stride));
                    let odd = second.zip(V::load_blocks(from.offset(3 * stride), block_stride));
                    store_rows(to, width, even[0].zip(odd[0]));
                    store_rows(to.add(2 * width), width, even[1].zip(odd[1]));
                }
            }
        }
        one_by_one(to, b, width, columns);
    }
}

#[inline(always)]
unsafe fn store_rows<V: Vector>(to: *mut V::Lane, width: usize, rows: [V; 2]) {
    // SAFETY: the caller vouches for both rows.
    unsafe {
        rows[0].store(to);
        rows[1].store(to.add(width));
    }
}

/// Packs the columns from `left` on.
#[inline(never)]
unsafe fn one_by_one<T: Copy>(to: *mut T, b: Matrix<'_, T>, width: usize, left: usize) {
    if left == b.columns {
        return;
    }
    for start in (left - left % width..b.columns).step_by(width) {
        for column in start.max(left)..b.columns.min(start + width) {
            for row in 0..b.rows {
                // SAFETY: the element exists, and this is its place in the panel at `start`.
                unsafe {
                    to.add(start * b.rows + row * width + column - start).write(b.get(row, column));
                }
            }
        }
    }
}
