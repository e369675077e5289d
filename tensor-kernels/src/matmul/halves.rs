//! Large products of f16 or bf16, summed in f32.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{Batch, Epilogue, Matrix, in_pieces, long, narrow};
use crate::element::Number;
use crate::functions::Cast;
use crate::{Isa, Output, map};

/// Whether there is enough work to repay copying an operand, or the sums are long.
pub(super) fn pay<T: Number>(batch: &Batch<'_, T>) -> bool {
    let [m, k, n] = batch.sizes();
    m.saturating_mul(k).saturating_mul(n) > 1 << 12 || long::is_long(k)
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
        // A result that is a column lies in memory as its transpose does.
        let (a, b) = if b.columns == 1 { (b.transposed(), a.transposed()) } else { (a, b) };
        let (mut left, mut sums) = (Vec::new(), alloc::vec![0.0; slots.len()]);
        narrow::widen(isa, &mut left, a);
        narrow::multiply(isa, &mut sums, &left, b);
        let mut out = Output::new(slots);
        map::unary_loop::<f32, Cast<T>>(isa, &mut out, &sums);
        out.finish();
    };
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, ROWS, epilogue, &product) }
}
