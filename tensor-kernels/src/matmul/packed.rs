//! Right operands that are packed whole, to be multiplied many times.

use super::tile::Tile;
use super::{Matrix, Routines};
use crate::Output;
use crate::memory::Lines;
use crate::simd::Lane;

/// Matrices of one size in panels, one after another.
pub struct Packed<'a, T> {
    routines: &'a Routines<T>,
    rows: usize,
    columns: usize,
}

impl<'a, T: Lane> Packed<'a, T> {
    pub fn new(routines: &'a Routines<T>, [rows, columns]: [usize; 2]) -> Self {
        assert!(rows > 0 && columns > 0);
        Self { routines, rows, columns }
    }

    /// The elements of one matrix, with the columns that its last panel lacks.
    fn len(&self) -> usize {
        self.rows * self.columns.next_multiple_of(self.routines.panel)
    }

    /// What tells this packing from that of another type or instruction set.
    pub fn key(&self) -> usize {
        self.routines.panel * 16 + size_of::<T>()
    }

    /// The bytes of so many rows, through all the matrices. Too many give more than can be allocated.
    pub fn bytes(&self, rows: usize) -> usize {
        let width = self.columns.next_multiple_of(self.routines.panel);
        rows.saturating_mul(width).saturating_mul(size_of::<T>())
    }

    /// Packs `b`, in matrices of so many rows each. The last may have fewer.
    pub fn pack(&self, b: Matrix<'_, T>) -> Lines {
        assert!(b.columns == self.columns);
        let mut lines = Lines::new(self.bytes(b.rows));
        for (index, top) in (0..b.rows).step_by(self.rows).enumerate() {
            let part = b.with_rows(top..b.rows.min(top + self.rows));
            // SAFETY: there is room for every row, with its last panel made whole.
            unsafe { (self.routines.pack)(lines.as_mut_ptr::<T>().add(index * self.len()), &part) };
        }
        lines
    }

    /// Adds the product of `a` and the matrix at `index` to `out`, or fills `out` with it if that is empty.
    ///
    /// # Safety
    ///
    /// `lines` must come from [`pack`](Self::pack) with this key and these sizes, and hold that matrix whole.
    pub unsafe fn add_product(
        &self,
        out: &mut Output<'_, T>,
        a: Matrix<'_, T>,
        lines: &Lines,
        index: usize,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.add_product_at(out, a, lines.as_ptr::<T>().add(index * self.len())) }
    }

    /// The same for the matrix at `b`.
    ///
    /// # Safety
    ///
    /// Its panels must lie there.
    pub unsafe fn add_product_at(&self, out: &mut Output<'_, T>, a: Matrix<'_, T>, b: *const T) {
        let (len, accumulate) = (a.rows * self.columns, out.remaining() == 0);
        assert!(a.rows > 0 && a.columns == self.rows);
        assert!(len == if accumulate { out.written().len() } else { out.remaining() });
        // SAFETY: the caller vouches for `b`, the other two were checked, and every slot gets a value.
        unsafe {
            let tile = Tile {
                a: a.first,
                a_strides: [a.row_stride, a.column_stride],
                b,
                b_stride: self.routines.panel as isize,
                c: if accumulate {
                    out.written().as_mut_ptr()
                } else {
                    out.spare().as_mut_ptr().cast()
                },
                c_stride: self.columns,
                rows: a.rows,
                depth: self.rows,
                last_lanes: 0,
                accumulate,
            };
            self.routines.block(tile, self.columns, [false, true], None);
            out.advance(out.remaining());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    /// With addresses of 32 bits, weights of a few megabytes have such a product of sizes.
    #[test]
    fn the_room_for_a_copy_never_wraps_round() {
        let Some(routines) = Routines::<f32>::of(Isa::best()) else { return };
        let rows = 1 << (usize::BITS / 2);
        let packed = Packed::new(routines, [rows, 64]);
        assert_eq!(packed.bytes(rows), rows * 64 * 4);
        assert_eq!(packed.bytes(usize::MAX / 128), usize::MAX);
    }
}
