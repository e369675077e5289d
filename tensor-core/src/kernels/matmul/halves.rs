//! Large products of f16 or bf16, through the f32 kernels.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{Batch, Epilogue, Matrix, in_pieces, matmul};
use crate::element::{Number, cast};
use crate::kernels::{Isa, Output, Strided};

/// Whether each value is used often enough to repay copying the operands.
pub(super) fn pay<T: Number>(batch: &Batch<'_, T>) -> bool {
    let [m, k, n] = batch.sizes();
    m > 1 && n > 1 && m.saturating_mul(k).saturating_mul(n) > 1 << 12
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
        let copies = [a, b].map(|x| (widen(x), [x.rows, x.columns], [x.columns as isize, 1]));
        let [a, b] = copies.each_ref().map(|(data, sizes, strides)| Strided {
            data,
            offset: 0,
            sizes,
            strides,
        });
        let mut sums = alloc::vec![0.0; slots.len()];
        matmul::<f32>(isa, &mut Output::over(&mut sums), a, b, None);
        for (slot, sum) in slots.iter_mut().zip(sums) {
            slot.write(cast(sum));
        }
    };
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, ROWS, epilogue, &product) }
}

fn widen<T: Number>(x: Matrix<'_, T>) -> Vec<f32> {
    let mut copy = Vec::with_capacity(x.rows * x.columns);
    for row in 0..x.rows {
        // SAFETY: the row and the columns are the matrix's own.
        copy.extend((0..x.columns).map(|column| cast::<T, f32>(unsafe { x.get(row, column) })));
    }
    copy
}
