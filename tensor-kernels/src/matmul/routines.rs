//! The vector loops of one instruction set as function pointers, so that the code around them is
//! compiled once.

use super::Matrix;
use super::ahead::Ahead;
use super::pack::{self, panel_vectors};
use super::tile::{self, Grid, HEIGHT, Tile};
use crate::Isa;
use crate::isa::InstructionSet;
use crate::simd::{Lane, Vector};

/// The rows of a tile at the bottom of a result. Fewer would wait on the latency of their sums.
const SHORT: usize = 4;

/// Tiles of one height: 1, 2, 4 and 8 vectors wide, then 1 to 4 wide and ragged.
type Tiles<T> = [unsafe fn(&Grid<T>); 8];

/// Loops that this processor can run.
pub struct Routines<T> {
    lanes: usize,
    /// The columns of a full tile, a power of two.
    pub(super) panel: usize,
    full: Tiles<T>,
    short: Tiles<T>,
    single_row: Tiles<T>,
    pub(super) pack: unsafe fn(*mut T, &Matrix<'_, T>),
    pub(super) dots: unsafe fn(*mut T, &Matrix<'_, T>, *const T),
}

impl<T: Lane> Routines<T> {
    /// The loops for `isa`, unless it has no vector type.
    #[inline]
    pub fn of(isa: Isa) -> Option<&'static Self> {
        match isa.set() {
            InstructionSet::Baseline => None,
            InstructionSet::Avx512 => Some(const { &Self::compiled::<T::Widest>() }),
            _ => Some(const { &Self::compiled::<T::Vector>() }),
        }
    }

    const fn compiled<V: Vector<Lane = T>>() -> Self {
        Self {
            lanes: V::LANES,
            panel: panel_vectors::<V>() * V::LANES,
            full: tiles::<V, HEIGHT>(panel_vectors::<V>()),
            short: tiles::<V, SHORT>(panel_vectors::<V>()),
            single_row: tiles::<V, 1>(8),
            pack: pack_right::<V>,
            dots: dots::<V>,
        }
    }

    /// Computes `tile.rows` rows and `columns` columns, however many tiles that takes. `packed` says
    /// which of `a` and `b` are in panels.
    ///
    /// # Safety
    ///
    /// As for [`tile::multiply`], of the whole block.
    #[inline(always)]
    pub(super) unsafe fn block(
        &self,
        tile: Tile<T>,
        columns: usize,
        packed: [bool; 2],
        ahead: Option<&Ahead>,
    ) {
        let mut grid = Grid { ahead, first: tile, down: (0, 0), across: (0, 0) };
        let (mut left, mut c) = (tile.rows, tile.c);
        let row_step = if packed[0] { tile.depth as isize } else { tile.a_strides[0] };
        while left > 0 {
            let (height, count) = match (left / HEIGHT, left % HEIGHT) {
                (0, _) => (left, 1),
                // Two short tiles are quicker than a full one and a sliver.
                (1, rest @ (1 | 2)) if !packed[0] => (SHORT, rest),
                (full, 1 | 2) if !packed[0] => (HEIGHT, full - 1),
                (full, _) => (HEIGHT, full),
            };
            (grid.first.rows, grid.first.b, grid.first.c) = (height, tile.b, c);
            grid.down = (count, row_step.wrapping_mul(height as isize));
            // SAFETY: these rows are the next of the block's.
            unsafe { self.strips(&mut grid, columns, packed[1]) };
            grid.first.a = grid.first.a.wrapping_offset(grid.down.1.wrapping_mul(count as isize));
            c = c.wrapping_add(height * count * tile.c_stride);
            left -= height * count;
        }
    }

    /// Carries the grid's rows across `columns` columns, with the widest tiles that fit.
    #[inline(always)]
    unsafe fn strips(&self, grid: &mut Grid<T>, columns: usize, packed: bool) {
        let (tiles, mut width) = match grid.first.rows {
            1 if !packed => (&self.single_row, 8 * self.lanes),
            ..=SHORT => (&self.short, self.panel),
            _ => (&self.full, self.panel),
        };
        let (shift, panel) = (self.lanes.trailing_zeros(), self.panel);
        let mut left = columns;
        grid.first.last_lanes = left & (self.lanes - 1);
        while left > 0 {
            // One tile for all that is left has more sums to work on than two would.
            if grid.first.last_lanes > 0 && left < panel {
                // SAFETY: the ragged tile ends at the last column, inside the last panel.
                return unsafe { tiles[4 + (left >> shift)](grid) };
            }
            while width > left {
                width /= 2;
            }
            let step = if packed && width == panel { width * grid.first.depth } else { width };
            let count = left >> width.trailing_zeros();
            grid.across = (count, step);
            // SAFETY: the tiles end at or before the last column, and none straddles two panels.
            unsafe { tiles[(width >> shift).trailing_zeros() as usize](grid) };
            grid.first.b = grid.first.b.wrapping_add(count * step);
            grid.first.c = grid.first.c.wrapping_add(count * width);
            left -= count * width;
        }
    }
}

/// Widths above `widest` are never called, and are filled in so as not to be compiled.
const fn tiles<V: Vector, const R: usize>(widest: usize) -> Tiles<V::Lane> {
    [
        sweep::<V, R, 1, false>,
        sweep::<V, R, 2, false>,
        if widest >= 4 { sweep::<V, R, 4, false> } else { sweep::<V, R, 2, false> },
        if widest >= 8 { sweep::<V, R, 8, false> } else { sweep::<V, R, 2, false> },
        sweep::<V, R, 1, true>,
        sweep::<V, R, 2, true>,
        if V::REGISTERS >= 32 { sweep::<V, R, 3, true> } else { sweep::<V, R, 2, true> },
        if V::REGISTERS >= 32 { sweep::<V, R, 4, true> } else { sweep::<V, R, 2, true> },
    ]
}

unsafe fn sweep<V: Vector, const R: usize, const C: usize, const RAGGED: bool>(
    grid: &Grid<V::Lane>,
) {
    // SAFETY: the caller's conditions are the loop's.
    unsafe {
        V::enter(
            #[inline(always)]
            move || tile::sweep::<V, R, C, RAGGED>(grid),
        );
    }
}

unsafe fn pack_right<V: Vector>(to: *mut V::Lane, b: &Matrix<'_, V::Lane>) {
    // SAFETY: the caller's conditions are the loop's.
    unsafe {
        V::enter(
            #[inline(always)]
            move || pack::right::<V>(to, b),
        );
    }
}

unsafe fn dots<V: Vector>(out: *mut V::Lane, a: &Matrix<'_, V::Lane>, x: *const V::Lane) {
    // SAFETY: the caller's conditions are the loop's.
    unsafe {
        V::enter(
            #[inline(always)]
            move || tile::dots::<V>(out, a, x),
        );
    }
}
