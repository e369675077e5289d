//! Matrix products.
#![allow(unsafe_code)]

mod ahead;
pub(super) mod blocked;
pub mod fixed;
mod float;
#[cfg(feature = "alloc")]
mod halves;
#[cfg(feature = "alloc")]
mod long;
mod matrix;
#[cfg(feature = "alloc")]
mod narrow;
mod pack;
#[cfg(feature = "alloc")]
mod packed;
#[cfg(feature = "alloc")]
mod panels;
mod plain;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod quads;
mod routines;
mod scalar;
mod scratch;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod short;
#[cfg(test)]
mod tests;
mod tile;

use core::mem::MaybeUninit;

use matrix::Batch;
pub(super) use matrix::Matrix;
#[cfg(feature = "alloc")]
pub use panels::Panels;
#[cfg(feature = "alloc")]
pub(super) use {packed::Packed, routines::Routines};

use super::isa::Vectorize;
use super::same::{alike, same};
use super::{Isa, Output, Strided, parallel};
use crate::element::math::{Arithmetic, FloatMath, Ordered, mul_no_nan};
use crate::element::{DType, Float, Number};
use crate::memory::Derived;

/// The elements in a run for the epilogue: enough to repay a call, and still in the nearest cache.
pub(super) const RUN: usize = 2048;

/// The multiply-adds that repay waking a thread.
pub(super) const TASK_WORK: usize = 1 << 22;

/// The multiply-adds that take as long as the wait for one element from memory.
pub(super) const WAIT: usize = 16;

/// Work on finished runs of a result while they are in cache. It gets each run's flat start, and
/// sees every element exactly once.
pub type Epilogue<'a, T> = Option<&'a (dyn Fn(usize, &mut [T]) + Sync)>;

alike! { <'a, 'b> &'a Batch<'b, T> => &'a Batch<'b, U>; }

/// Fills `out` with the products of `a`, `[batch.., m, k]`, and `b`, `[batch.., k, n]`.
#[inline(always)]
pub fn matmul<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    by_weights(isa, out, a, b, None, epilogue);
}

/// As [`matmul`], where `weights` belongs to the buffer of `b`, and may keep it packed.
pub fn by_weights<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    weights: Option<&Derived>,
    epilogue: Epilogue<'_, T>,
) {
    let batch = &Batch::new(a, b).with_weights(weights);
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

/// As [`matmul`], in a scalar loop that is quick to compile.
pub fn scalar<T: Number>(out: &mut Output<'_, T>, a: Strided<'_, T>, b: Strided<'_, T>) {
    for_each_sum(a, b, &mut |_, terms| {
        out.push(T::narrow(
            terms.fold(Arithmetic::ZERO, |sum: T::Wide, (a, b)| sum.plus(a.times(b))),
        ))
    });
}

/// Mends `product`, which is that of `a` and `b`, so that a term with a zero factor is zero even if
/// the other is infinite or NaN.
pub fn let_zeros_win<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    product: &mut [W],
    a: Strided<'_, W>,
    b: Strided<'_, W>,
) {
    if has_nan(isa, product) {
        for_each_sum(a, b, &mut |at, terms| {
            // A sum stays NaN from its first term that rightly is.
            let mut terms = terms.map(|(a, b)| mul_no_nan(a, b));
            if Ordered::is_nan(product[at]) {
                let sum = terms.try_fold(<W as Arithmetic>::ZERO, |sum, term| {
                    Some(sum + term).filter(|&sum| !Ordered::is_nan(sum))
                });
                product[at] = sum.unwrap_or(product[at]);
            }
        });
    }
}

pub(crate) fn has_nan<T: Float>(isa: Isa, values: &[T]) -> bool {
    struct HasNan<'a, T>(&'a [T]);

    impl<T: Float> Vectorize for HasNan<'_, T> {
        type Output = bool;

        /// One comparison tells whether either of two numbers is a NaN.
        #[inline(always)]
        fn run<const FMA: bool>(self) -> bool {
            let (front, back) = (self.0, &self.0[self.0.len() / 2..]);
            let pairs =
                front.iter().zip(back).map(|(a, b)| a.widen().is_nan() | b.widen().is_nan());
            pairs.fold(0, |found, pair| found | u32::from(pair)) != 0
        }
    }

    isa.vectorize(HasNan(values))
}

/// The pairs of factors of one element of a product.
type Factors<'a, W> = core::iter::Map<core::ops::Range<usize>, &'a dyn Fn(usize) -> (W, W)>;

/// Calls `each` with the row-major index and the factors of every element of a product.
fn for_each_sum<T: Number>(
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    each: &mut dyn FnMut(usize, Factors<'_, T::Wide>),
) {
    let batch = Batch::new(a, b);
    let [m, k, n] = batch.sizes();
    for (matrix, (a, b)) in batch.pairs_from(0).enumerate().filter(|_| m * n > 0) {
        for at in 0..m * n {
            // SAFETY: `a` has `m` rows and `k` columns, and `b` has `k` rows and `n` columns.
            let factors = |p| unsafe { (a.get(at / n, p).widen(), b.get(p, at % n).widen()) };
            each(matrix * m * n + at, (0..k).map(&factors));
        }
    }
}

/// Fills `out` with the product of the row-major `a` and the matrix `b`, as if that were cast to f32.
#[cfg(feature = "alloc")]
pub fn mixed<S: Number>(isa: Isa, out: &mut Output<'_, f32>, a: &[f32], b: Strided<'_, S>) {
    let (&[k, n], &[down, across]) = (b.sizes, b.strides) else { panic!("`b` is no matrix") };
    narrow::multiply(isa, out.fill(0.0), a, Matrix::new(b.data, b.offset, [k, n], [down, across]));
}

/// As [`matmul`], with sums in 32 bits.
#[inline]
pub fn widening(isa: Isa, out: &mut Output<'_, i32>, a: Strided<'_, i8>, b: Strided<'_, i8>) {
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
