//! Weights that are held only in the order that products read them, and so take no second copy.

use super::blocked::{self, Left, Target};
use super::{Epilogue, Matrix, Routines, long};
use crate::simd::HAS_VECTORS;
use crate::{Isa, Output};

/// The layout of a packed f32 matrix: blocks of rows, each a run of panels of columns. Zeros fill up
/// the last panel.
#[derive(Clone, Copy)]
pub struct Panels {
    pub(super) routines: &'static Routines<f32>,
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// The rows of a block.
    pub(super) depth: usize,
}

impl Panels {
    /// For the right operand of a product, unless it is small or has too few columns to fill panels.
    #[must_use]
    pub fn of_matrix(isa: Isa, sizes: [usize; 2]) -> Option<Self> {
        Self::new(isa, sizes, None)
    }

    /// `run_len` is that of a left operand which is [`Left::Gathered`].
    pub(crate) fn new(
        isa: Isa,
        [rows, columns]: [usize; 2],
        run_len: Option<usize>,
    ) -> Option<Self> {
        let routines = if const { HAS_VECTORS } { Routines::<f32>::of(isa)? } else { return None };
        let padding = columns.checked_next_multiple_of(routines.panel)? - columns;
        let is_large = rows.checked_mul(columns)? >= 1 << 15;
        (is_large && padding <= columns / 8 && !long::is_long(rows)).then(|| {
            let depth = blocked::depth::<f32>(routines.panel, run_len, rows);
            Self { routines, rows, columns, depth }
        })
    }

    /// The rows and the columns of the matrix.
    #[must_use]
    pub fn sizes(self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// The elements of its packed form.
    #[must_use]
    pub fn packed_len(self) -> usize {
        self.rows.saturating_mul(self.width())
    }

    pub(crate) fn routines(self) -> &'static Routines<f32> {
        self.routines
    }

    /// The columns of a panel.
    pub(crate) fn panel(self) -> usize {
        self.routines.panel
    }

    /// The rows from this one to the end of its block, in the panel that starts at this column.
    #[inline]
    pub(crate) fn rest_of_panel(self, packed: &[f32], [row, column]: [usize; 2]) -> &[f32] {
        let top = row - row % self.depth;
        let rows = self.depth.min(self.rows - top);
        &packed[top * self.width() + column * rows..]
            [(row - top) * self.panel()..rows * self.panel()]
    }

    fn width(self) -> usize {
        self.columns.next_multiple_of(self.routines.panel)
    }

    /// Fills `out` with the packed form of the row-major `matrix`.
    pub fn pack(self, out: &mut Output<'_, f32>, matrix: &[f32]) {
        let panel = self.routines.panel;
        for block in matrix.chunks(self.depth * self.columns) {
            for left in (0..self.columns).step_by(panel) {
                for row in block.chunks_exact(self.columns) {
                    let part = &row[left..self.columns.min(left + panel)];
                    out.extend_from_slice(part);
                    out.extend_with(panel - part.len(), |_| 0.0);
                }
            }
        }
    }

    /// Fills `out` with the matrix, in row-major order.
    pub fn unpack(self, out: &mut Output<'_, f32>, packed: &[f32]) {
        let panel = self.routines.panel;
        for block in packed.chunks(self.depth * self.width()) {
            let rows = block.len() / self.width();
            for row in 0..rows {
                for left in (0..self.columns).step_by(panel) {
                    let len = panel.min(self.columns - left);
                    out.extend_from_slice(&block[left * rows + row * panel..][..len]);
                }
            }
        }
    }

    /// Fills `out` with the product of the row-major `a` and the matrix.
    pub fn multiply(
        self,
        out: &mut Output<'_, f32>,
        a: &[f32],
        packed: &[f32],
        epilogue: Epilogue<'_, f32>,
    ) {
        let a = Matrix::new(a, 0, [a.len() / self.rows, self.rows], [self.rows as isize, 1]);
        self.product(out, Left::Stored(a), packed, epilogue);
    }

    pub(crate) fn product(
        self,
        out: &mut Output<'_, f32>,
        a: Left<'_, f32>,
        packed: &[f32],
        epilogue: Epilogue<'_, f32>,
    ) {
        let len = out.remaining();
        assert!(len == a.rows().saturating_mul(self.columns));
        if len > 0 {
            // SAFETY: the product writes a value to each slot of its rows, which are all there are.
            unsafe {
                let target =
                    Target { slots: out.spare(), stride: self.columns, start: 0, epilogue };
                blocked::multiply_packed(target, a, self, packed);
                out.advance(len);
            }
        }
    }
}

#[test]
fn a_packed_matrix_unpacks_to_itself_and_multiplies_as_it_does() {
    use alloc::vec::Vec;

    let values = |len: usize| Vec::from_iter((0..len).map(|at| (at * 7 % 11) as f32 - 5.0));
    for isa in Isa::available() {
        for [m, k, n] in [[1, 130, 256], [7, 700, 123], [0, 64, 512], [20, 33, 1000]] {
            let Some(panels) = Panels::of_matrix(isa, [k, n]) else {
                assert!(Routines::<f32>::of(isa).is_none() || !HAS_VECTORS);
                continue;
            };
            let (a, b) = (values(m * k), values(k * n));
            let packed = Output::into_vec(panels.packed_len(), |out| panels.pack(out, &b));
            assert!(Output::into_vec(k * n, |out| panels.unpack(out, &packed)) == b);
            let sum =
                |at: usize| (0..k).map(|p| a[at / n * k + p] * b[p * n + at % n]).sum::<f32>();
            let found = Output::into_vec(m * n, |out| panels.multiply(out, &a, &packed, None));
            assert!(found == Vec::from_iter((0..m * n).map(sum)), "{m} x {k} x {n}");
        }
    }
}
