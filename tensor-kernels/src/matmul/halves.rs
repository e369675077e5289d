//! Large products of f16 or bf16, through the f32 kernels.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{Batch, Epilogue, Matrix, in_pieces, long, matmul, plain};
use crate::element::{Number, cast};
use crate::isa::Vectorize;
use crate::{Isa, Output, Strided};

/// Whether each value is used often enough to repay copying the operands, or the sums are long.
pub(super) fn pay<T: Number>(batch: &Batch<'_, T>) -> bool {
    let [m, k, n] = batch.sizes();
    m > 1 && n > 1 && m.saturating_mul(k).saturating_mul(n) > 1 << 12 || long::is_long(k)
}

pub(super) fn multiply<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    /// Enough rows to repay converting `b` again.
    const ROWS: usize = 512;
    let product = |_, slots: &mut [MaybeUninit<T>], &a: &Matrix<T>, &b: &Matrix<T>| {
        // Without memory for the copies, the slow loops still give the product.
        if widened(isa, slots, a, b).is_none() {
            plain::Product { out: slots, a, b }.run::<false>();
        }
    };
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, ROWS, epilogue, &product) }
}

fn widened<T: Number>(
    isa: Isa,
    slots: &mut [MaybeUninit<T>],
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
) -> Option<()> {
    let copy = |x: Matrix<'_, T>| Some((widen(x)?, [x.rows, x.columns], [x.columns as isize, 1]));
    let copies = [copy(a)?, copy(b)?];
    let [a, b] =
        copies.each_ref().map(|(data, sizes, strides)| Strided { data, offset: 0, sizes, strides });
    let mut sums = with_room(slots.len())?;
    sums.resize(slots.len(), 0.0);
    matmul::<f32>(isa, &mut Output::over(&mut sums), a, b, None);
    for (slot, sum) in slots.iter_mut().zip(sums) {
        slot.write(cast(sum));
    }
    Some(())
}

fn widen<T: Number>(x: Matrix<'_, T>) -> Option<Vec<f32>> {
    let mut copy = with_room(x.rows * x.columns)?;
    for row in 0..x.rows {
        // SAFETY: the row and the columns are the matrix's own.
        copy.extend((0..x.columns).map(|column| cast::<T, f32>(unsafe { x.get(row, column) })));
    }
    Some(copy)
}

fn with_room(len: usize) -> Option<Vec<f32>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).ok().map(|()| values)
}
