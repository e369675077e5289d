//! The vector loops of one instruction set as function pointers, so that the code around them is
//! compiled once.

use super::Matrix;
use super::pack::{self, panel_vectors};
use super::tile::{self, HEIGHT, Tile};
use crate::kernels::Isa;
use crate::kernels::isa::InstructionSet;
use crate::kernels::simd::{Lane, Vector};

/// The rows of a tile at the bottom of a result. Fewer would wait on the latency of their sums.
pub(super) const SHORT: usize = 4;

/// Tiles of one height: 1, 2, 4 and 8 vectors wide, then 1 and 2 wide and ragged.
type Tiles<T> = [unsafe fn(&Tile<T>); 6];

/// Loops that this processor can run.
pub(in crate::kernels) struct Routines<T> {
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
    pub(in crate::kernels) fn of(isa: Isa) -> Option<&'static Self> {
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

    /// Computes `columns` columns from `tile` on, with `b` either packed or in place.
    ///
    /// # Safety
    ///
    /// As for [`tile::multiply`], with at most `HEIGHT` rows.
    #[inline(always)]
    pub(super) unsafe fn strip(&self, mut tile: Tile<T>, columns: usize, packed: bool) {
        let (tiles, widest) = match tile.rows {
            1 if !packed => (&self.single_row, 8 * self.lanes),
            ..=SHORT => (&self.short, self.panel),
            _ => (&self.full, self.panel),
        };
        let shift = self.lanes.trailing_zeros();
        let step = if packed { widest * tile.depth } else { widest };
        let (mut left, mut width) = (columns, widest);
        // SAFETY: the tiles cover the columns exactly, and only full ones cross to the next panel.
        unsafe {
            let full = tiles[(widest >> shift).trailing_zeros() as usize];
            while left >= widest {
                full(&tile);
                (tile.b, tile.c) = (tile.b.wrapping_add(step), tile.c.add(widest));
                left -= widest;
            }
            while left > 0 {
                tile.last_lanes = left & (self.lanes - 1);
                if tile.last_lanes > 0 && left < 2 * self.lanes {
                    return tiles[4 + (left >> shift)](&tile);
                }
                while width > left {
                    width /= 2;
                }
                tiles[(width >> shift).trailing_zeros() as usize](&tile);
                (tile.b, tile.c) = (tile.b.wrapping_add(width), tile.c.add(width));
                left -= width;
            }
        }
    }
}

/// Widths above `widest` are never called, and are filled in so as not to be compiled.
const fn tiles<V: Vector, const R: usize>(widest: usize) -> Tiles<V::Lane> {
    [
        multiply::<V, R, 1, false>,
        multiply::<V, R, 2, false>,
        if widest >= 4 { multiply::<V, R, 4, false> } else { multiply::<V, R, 2, false> },
        if widest >= 8 { multiply::<V, R, 8, false> } else { multiply::<V, R, 2, false> },
        multiply::<V, R, 1, true>,
        multiply::<V, R, 2, true>,
    ]
}

unsafe fn multiply<V: Vector, const R: usize, const C: usize, const RAGGED: bool>(
    tile: &Tile<V::Lane>,
) {
    // SAFETY: the caller's conditions are the loop's.
    unsafe {
        V::enter(
            #[inline(always)]
            move || tile::multiply::<V, R, C, RAGGED>(tile),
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
