//! The choice of kernel for f32 and f64. These entry points are not generic, so the kernels are
//! compiled once, at this crate's level of optimisation. In a release build, those for f64 are left
//! to the programs that use them.

use core::mem::MaybeUninit;

use super::blocked::{self, Left, RESIDENT_BYTES, Target};
use super::routines::Routines;
use super::tile::Tile;
use super::{Batch, Epilogue, Matrix, RUN, TASK_WORK, WAIT, any_type, in_pieces, plain};
use crate::memory::Derived;
use crate::simd::{HAS_VECTORS, Lane};
use crate::{Isa, Output, parallel};

/// The most values in a result that is computed as one block.
const SMALL_RESULT: usize = 2 * RUN;

#[inline(never)]
pub(super) fn single(
    isa: Isa,
    out: &mut Output<'_, f32>,
    batch: &Batch<'_, f32>,
    epilogue: Epilogue<'_, f32>,
) {
    #[cfg(feature = "alloc")]
    if suits_portable(isa, batch) {
        return portable(matrixmultiply::sgemm, out, batch, epilogue);
    }
    choose(isa, out, batch, epilogue);
}

#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline)]
pub(super) fn double(
    isa: Isa,
    out: &mut Output<'_, f64>,
    batch: &Batch<'_, f64>,
    epilogue: Epilogue<'_, f64>,
) {
    #[cfg(feature = "alloc")]
    if suits_portable(isa, batch) {
        return portable(matrixmultiply::dgemm, out, batch, epilogue);
    }
    choose(isa, out, batch, epilogue);
}

#[inline(always)]
fn choose<T: Lane>(
    isa: Isa,
    out: &mut Output<'_, T>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    if const { HAS_VECTORS } {
        match (batch.sizes(), Routines::of(isa)) {
            ([_, 2, 2], _) => return tiny::<T, 2>(out, batch, epilogue),
            ([_, 3, 3], _) => return tiny::<T, 3>(out, batch, epilogue),
            ([_, 4, 4], _) => return tiny::<T, 4>(out, batch, epilogue),
            ([_, (1..), _], Some(routines)) => return vectors(routines, out, batch, epilogue),
            _ => {}
        }
    }
    any_type::<T, T, false>(isa, out, batch, epilogue);
}

/// Products with an `N` by `N` matrix, which are over before a tile could be set up.
fn tiny<T: Lane, const N: usize>(
    out: &mut Output<'_, T>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let product = |_, slots: &mut [MaybeUninit<T>], &a: &Matrix<T>, &b: &Matrix<T>| {
        let mut square = [[T::ONE; N]; N];
        for (i, row) in square.iter_mut().enumerate() {
            // SAFETY: `b` is `N` by `N`.
            *row = core::array::from_fn(|j| unsafe { b.get(i, j) });
        }
        let b = Matrix::new(square.as_flattened(), 0, [N, N], [N as isize, 1]);
        let mut a = a;
        a.columns = N;
        for row in 0..a.rows {
            // SAFETY: the slots are the whole result, and this is one of its rows.
            unsafe {
                plain::block::<T, T, 1, N>(slots.as_mut_ptr().cast(), a, b, [row, 0], [1, N])
            };
        }
    };
    // SAFETY: the product writes every row.
    unsafe { in_pieces(out, batch, RUN / N, epilogue, &product) }
}

fn vectors<T: Lane>(
    routines: &Routines<T>,
    out: &mut Output<'_, T>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let [m, k, n] = batch.sizes();
    if let Some(len @ 1..=SMALL_RESULT) = m.checked_mul(n)
        && k.saturating_mul(n) <= RESIDENT_BYTES / size_of::<T>()
        && batch.first().1.column_stride == 1
        && n > 1
    {
        // SAFETY: every `b` has dense rows, and the slots are exactly each result, all written.
        unsafe {
            if batch.len() == 1 && out.remaining() == len && epilogue.is_none() {
                let (a, b) = batch.first();
                one_block(routines, out.spare(), a, b);
                return out.advance(len);
            }
            return in_pieces(out, batch, (RUN / len).max(1) * m, epilogue, &|_, slots, a, b| {
                one_block(routines, slots, a, b);
            });
        }
    }
    // Small results wait for their neighbours, so that the epilogue gets long runs.
    let (pairs, outer, inner) = match m * n {
        len @ 1..RUN if batch.len() > 1 => (RUN / len, epilogue, None),
        _ => (1, None, epilogue),
    };
    let weights = batch.weights.filter(|_| batch.len() == 1);
    let product = |start, slots: &mut [MaybeUninit<T>], &a: &Matrix<T>, &b: &Matrix<T>| {
        pair(routines, Target { slots, stride: n, start, epilogue: inner }, a, b, weights);
    };
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, pairs * m, outer, &product) }
}

/// A product that fits the nearest cache as it is, and needs no plan.
///
/// # Safety
///
/// The rows of `b` must be dense, no size may be zero, and `slots` must be exactly the result.
#[inline(never)]
unsafe fn one_block<T: Lane>(
    routines: &Routines<T>,
    slots: &mut [MaybeUninit<T>],
    a: &Matrix<'_, T>,
    b: &Matrix<'_, T>,
) {
    let tile = Tile::of_product(slots.as_mut_ptr().cast(), a, b);
    // SAFETY: the block is the whole product.
    unsafe { routines.block(tile, b.columns, [false; 2], None) }
}

/// Fills `target`, which is exactly the result.
#[inline(never)]
fn pair<T: Lane>(
    routines: &Routines<T>,
    target: Target<'_, T>,
    a: Matrix<T>,
    b: Matrix<T>,
    weights: Option<&Derived>,
) {
    // A result that is a row or a column lies in memory as its transpose does.
    let (matrix, vector) = match (a.rows, b.columns) {
        (_, 1) => (a, b.transposed()),
        (1, _) => (b.transposed(), a),
        _ => return blocked::multiply(routines, target, Left::Stored(a), b, weights),
    };
    if matrix.column_stride == 1 && vector.column_stride == 1 && matrix.columns > 1 {
        assert!(target.slots.len() == matrix.rows);
        let Target { slots, start, epilogue, .. } = target;
        let (matrix, vector) = (&matrix, &vector);
        let piece = |top: usize, slots: &mut [MaybeUninit<T>]| {
            let rows = matrix.with_rows(top..top + slots.len());
            // SAFETY: the rows and the vector are dense and equally long, and each row has a slot.
            let values = unsafe {
                (routines.dots)(slots.as_mut_ptr().cast(), &rows, vector.first);
                slots.assume_init_mut()
            };
            epilogue.inspect(|epilogue| epilogue(start + top, values));
        };
        match (TASK_WORK / WAIT).div_ceil(matrix.columns).next_multiple_of(4) {
            rows if 2 * rows <= matrix.rows => parallel::for_each_chunk(slots, rows, &piece),
            _ => piece(0, slots),
        }
    } else if matrix.row_stride == 1 {
        let target = Target { stride: matrix.rows, ..target };
        blocked::multiply(routines, target, Left::Stored(vector), matrix.transposed(), None);
    } else {
        blocked::multiply(routines, target, Left::Stored(a), b, None);
    }
}

/// matrixmultiply allocates and packs on every call, which only a large product repays.
#[cfg(feature = "alloc")]
fn suits_portable<T: Lane>(isa: Isa, batch: &Batch<'_, T>) -> bool {
    let [m, k, n] = batch.sizes();
    (!HAS_VECTORS || isa.set() == crate::isa::InstructionSet::Baseline)
        && m.min(k).min(n) > 4
        && (m * n).saturating_mul(k) > 1 << 15
}

/// matrixmultiply's `sgemm` or `dgemm`.
#[cfg(feature = "alloc")]
#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize, T, *const T, isize, isize, *const T, isize, isize, T, *mut T, isize, isize,
);

#[cfg(feature = "alloc")]
fn portable<T: Lane>(
    gemm: Gemm<T>,
    out: &mut Output<'_, T>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    /// Enough rows to repay packing `b` again.
    const ROWS: usize = 256;
    #[rustfmt::skip]
    let product = |_, slots: &mut [MaybeUninit<T>], &a: &Matrix<T>, &b: &Matrix<T>| {
        // SAFETY: the operands are valid, and with a factor of zero the result is only written.
        unsafe {
            gemm(
                a.rows, a.columns, b.columns,
                T::ONE, a.first, a.row_stride, a.column_stride,
                b.first, b.row_stride, b.column_stride,
                T::ZERO, slots.as_mut_ptr().cast(), b.columns as isize, 1,
            );
        }
    };
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, ROWS, epilogue, &product) }
}
