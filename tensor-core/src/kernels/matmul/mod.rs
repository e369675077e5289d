//! Matrix products.
#![allow(unsafe_code)]

mod ahead;
pub(super) mod blocked;
pub(crate) mod fixed;
mod float;
#[cfg(feature = "alloc")]
mod halves;
#[cfg(feature = "alloc")]
mod long;
mod matrix;
mod pack;
mod plain;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod quads;
mod routines;
mod scratch;
#[cfg(test)]
mod tests;
mod tile;

use core::mem::MaybeUninit;

use matrix::Batch;
pub(super) use matrix::Matrix;
#[cfg(feature = "alloc")]
pub(super) use routines::Routines;

use super::isa::Vectorize;
use super::same::{alike, same};
use super::{Isa, Output, Strided, parallel};
use crate::element::{DType, Number};

/// The elements in a run for the epilogue: enough to repay a call, and still in the nearest cache.
pub(super) const RUN: usize = 2048;

/// The multiply-adds that repay waking a thread.
pub(super) const TASK_WORK: usize = 1 << 22;

/// Work on finished runs of a result while they are in cache. It gets each run's flat start, and
/// sees every element exactly once.
pub(crate) type Epilogue<'a, T> = Option<&'a (dyn Fn(usize, &mut [T]) + Sync)>;

alike! { <'a, 'b> &'a Batch<'b, T> => &'a Batch<'b, U>; }

/// Fills `out` with the products of `a`, `[batch.., m, k]`, and `b`, `[batch.., k, n]`.
pub(crate) fn matmul<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let batch = &Batch::new(a, b);
    #[cfg(feature = "alloc")]
    if const { matches!(T::DTYPE, DType::F16 | DType::BF16) } && halves::pay(batch) {
        return halves::multiply(isa, out, batch, epilogue);
    }
    #[cfg(feature = "alloc")]
    if const { !T::DTYPE.is_integer() } && long::is_long(batch.sizes()[1]) {
        return long::multiply(isa, out, a, b, epilogue);
    }
    if const { matches!(T::DTYPE, DType::F32) } {
        float::single(isa, same(out), same(batch), same(epilogue));
    } else if const { matches!(T::DTYPE, DType::F64) } {
        float::double(isa, same(out), same(batch), same(epilogue));
    } else {
        any_type::<T, T, true>(isa, out, batch, epilogue);
    }
}

/// As [`matmul`], with sums in 32 bits.
#[inline]
pub(crate) fn widening(
    isa: Isa,
    out: &mut Output<'_, i32>,
    a: Strided<'_, i8>,
    b: Strided<'_, i8>,
) {
    any_type::<i8, i32, true>(isa, out, &Batch::new(a, b), None);
}

/// Multiplies in scalar loops, which are compiled for each instruction set if `VECTORIZE`.
fn any_type<T: Number, U: Number, const VECTORIZE: bool>(
    isa: Isa,
    out: &mut Output<'_, U>,
    batch: &Batch<'_, T>,
    epilogue: Epilogue<'_, U>,
) {
    let product = |_, out: &mut [MaybeUninit<U>], &a: &Matrix<T>, &b: &Matrix<T>| {
        let product = plain::Product { out, a, b };
        if VECTORIZE { isa.vectorize(product) } else { product.run::<false>() }
    };
    let rows = (RUN / batch.sizes()[2].max(1)).max(16);
    // SAFETY: the product writes every slot.
    unsafe { in_pieces(out, batch, rows, epilogue, &product) }
}

/// Gets a flat start, the slots from there, and the operands for them, with no `m` or `n` of zero.
type PieceFn<'a, T, U> = &'a (dyn Fn(usize, &mut [MaybeUninit<U>], &Matrix<T>, &Matrix<T>) + Sync);

/// Fills `out` in pieces of `rows` rows, counted through the batch, on several threads if that pays.
///
/// # Safety
///
/// `product` must write a value to each of its slots.
unsafe fn in_pieces<T: Number, U: Number>(
    out: &mut Output<'_, U>,
    batch: &Batch<'_, T>,
    rows: usize,
    epilogue: Epilogue<'_, U>,
    product: PieceFn<'_, T, U>,
) {
    let ([m, k, n], len) = (batch.sizes(), out.remaining());
    assert!(len == batch.len().saturating_mul(m).saturating_mul(n));
    if len == 0 {
        return;
    }
    let piece: &(dyn Fn(usize, &mut [MaybeUninit<U>]) + Sync) = &|start, slots| {
        let (first, mut top) = if start == 0 { (0, 0) } else { (start / n / m, start / n % m) };
        let (mut left, mut done) = (rows.min(batch.len() * m - first * m - top), 0);
        for (a, b) in batch.pairs_from(first) {
            let height = left.min(m - top);
            let a = a.with_rows(top..top + height);
            product(start + done, &mut slots[done..done + height * n], &a, &b);
            (top, left, done) = (0, left - height, done + height * n);
            if left == 0 {
                break;
            }
        }
        if let Some(epilogue) = epilogue {
            // SAFETY: the products have filled the piece.
            epilogue(start, unsafe { slots.assume_init_mut() });
        }
    };
    // SAFETY: the pieces cover the slots, and write only values.
    unsafe {
        let piece_len = rows.saturating_mul(n);
        if len <= piece_len {
            piece(0, out.spare());
        } else if len.saturating_mul(k) >= 2 * TASK_WORK {
            parallel::for_each_chunk(out.spare(), piece_len, piece);
        } else {
            for (index, slots) in out.spare().chunks_mut(piece_len).enumerate() {
                piece(index * piece_len, slots);
            }
        }
        out.advance(len);
    }
}
