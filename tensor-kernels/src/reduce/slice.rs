//! Reducing one contiguous row, inside the caller's vector code.

use super::{ReduceOp, Reducer};
use crate::Isa;
use crate::element::math::Arithmetic;
use crate::element::{Element, Number};
use crate::same::same;

/// The partial results in one vector of f32.
const VECTOR: usize = if cfg!(target_os = "none") { 1 } else { 8 };
/// Four vectors, to hide the latency of an addition.
const LANES: usize = 4 * VECTOR;
/// The most partial results that are combined one after another. Rounding error grows with this,
/// and not with the length of the row.
pub const FAN_IN: usize = 64;

/// `R` of the elements of `row`.
#[inline(always)]
pub fn reduce_slice<T: Element, R: Reducer<T>, const FMA: bool>(row: &[T]) -> T {
    let total = partial::<T, R, FMA>(row);
    if R::may_have_overflowed(total) {
        return R::carefully(&mut row.iter(), row.len());
    }
    R::finish(total, row.len())
}

/// The partial result of the elements of `row`.
#[inline(always)]
pub(super) fn partial<T: Element, R: Reducer<T>, const FMA: bool>(row: &[T]) -> R::Acc {
    partial_on::<T, R, FMA>(None, row)
}

/// The same in a loop over rows, which knows its `isa` and need not ask for each.
#[inline(always)]
#[cfg_attr(not(all(target_arch = "x86_64", target_feature = "sse2")), expect(unused_variables))]
pub(super) fn partial_on<T: Element, R: Reducer<T>, const FMA: bool>(
    isa: Option<Isa>,
    row: &[T],
) -> R::Acc {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if const { FMA && super::avx::takes(T::DTYPE, R::OP) }
        && size_of_val(row) >= 32
        && (crate::isa::NATIVE_FMA
            || isa.unwrap_or_else(Isa::best).set() != crate::isa::InstructionSet::Baseline)
    {
        #[allow(unsafe_code)]
        // SAFETY: a processor with FMA, or with any set above the baseline, has AVX.
        return R::widened(&unsafe { super::avx::reduce(R::OP, R::SQUARES, row) });
    }
    if const { matches!(R::OP, ReduceOp::Any | ReduceOp::All) && VECTOR > 1 } && row.len() >= 8 {
        return R::lift(&same(logical(R::OP, same(row))));
    }
    // Integers may be taken in any order, so the compiler finds its own.
    if const { T::DTYPE.is_integer() } {
        let mut total = R::IDENTITY;
        for x in row {
            total = R::combine(total, R::lift(x));
        }
        return total;
    }
    if const { matches!(R::OP, ReduceOp::Prod) && VECTOR > 1 }
        && let Some(product) = R::unchecked(row)
    {
        return product;
    }
    fold(row, R::IDENTITY, R::lift, R::combine)
}

/// Whether any or all of at least 8 `flags` hold, taken 8 at a time.
#[inline(always)]
fn logical(op: ReduceOp, flags: &[bool]) -> bool {
    let usual = if op == ReduceOp::All { u64::from_ne_bytes([1; 8]) } else { 0 };
    let unusual = |flags: &[bool; 8]| u64::from_ne_bytes(flags.map(u8::from)) ^ usual;
    let last = flags.last_chunk().map_or(0, unusual);
    (flags.as_chunks().0.iter().fold(last, |found, flags| found | unusual(flags)) != 0)
        == (op == ReduceOp::Any)
}

/// The sum of the products of two rows of one length.
#[inline(always)]
pub(super) fn dot<T: Number>(a: &[T], b: &[T]) -> T::Wide {
    let (zero, plus) = (<T::Wide as Arithmetic>::ZERO, Arithmetic::plus);
    if const { T::DTYPE.is_integer() } {
        return a.iter().zip(b).fold(zero, |sum, (a, b)| sum.plus(a.widen().times(b.widen())));
    }
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<VECTOR>(), b[..a.len()].as_chunks::<VECTOR>());
    let mut totals = [zero; VECTOR];
    for (a, b) in a.chunks(4 * FAN_IN).zip(b.chunks(4 * FAN_IN)) {
        let mut lanes = [[zero; VECTOR]; 4];
        let ((a, a_singles), (b, b_singles)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        for (a, b) in a.iter().zip(b) {
            for i in 0..4 {
                add_products(&mut lanes[i], &a[i], &b[i]);
            }
        }
        for (a, b) in a_singles.iter().zip(b_singles) {
            add_products(&mut lanes[0], a, b);
        }
        for lane in &lanes {
            absorb(
                &mut totals,
                lane,
                #[inline(always)]
                |&own| own,
                plus,
            );
        }
    }
    a_rest
        .iter()
        .zip(b_rest)
        .fold(across(totals, plus), |sum, (a, b)| sum.plus(a.widen().times(b.widen())))
}

#[inline(always)]
fn add_products<T: Number>(lanes: &mut [T::Wide; VECTOR], a: &[T; VECTOR], b: &[T; VECTOR]) {
    for i in 0..VECTOR {
        lanes[i] = lanes[i].plus(a[i].widen().times(b[i].widen()));
    }
}

/// Combines `lift` of every element, in an order that depends only on the length.
#[inline(always)]
pub fn fold<T, A: Copy>(
    row: &[T],
    identity: A,
    lift: impl Fn(&T) -> A + Copy,
    combine: impl Fn(A, A) -> A + Copy,
) -> A {
    let whole = if row.len() < LANES { 0 } else { row.len() - row.len() % VECTOR };
    let (vectors, rest) = (row[..whole].as_chunks::<VECTOR>().0, &row[whole..]);
    let mut total = identity;
    if !vectors.is_empty() {
        for group in vectors.chunks(4 * FAN_IN * FAN_IN) {
            let mut subtotal = [identity; VECTOR];
            for block in group.chunks(4 * FAN_IN) {
                let mut lanes = [[identity; VECTOR]; LANES / VECTOR];
                let (quads, singles) = block.as_chunks::<4>();
                for quad in quads {
                    for i in 0..4 {
                        absorb(&mut lanes[i], &quad[i], lift, combine);
                    }
                }
                for single in singles {
                    absorb(&mut lanes[0], single, lift, combine);
                }
                for lane in &lanes {
                    absorb(
                        &mut subtotal,
                        lane,
                        #[inline(always)]
                        |&a| a,
                        combine,
                    );
                }
            }
            total = combine(total, across(subtotal, combine));
        }
    }
    for x in rest {
        total = combine(total, lift(x));
    }
    total
}

#[inline(always)]
fn absorb<T, A: Copy>(
    lanes: &mut [A; VECTOR],
    values: &[T; VECTOR],
    lift: impl Fn(&T) -> A,
    combine: impl Fn(A, A) -> A,
) {
    for i in 0..VECTOR {
        lanes[i] = combine(lanes[i], lift(&values[i]));
    }
}

/// Combines the lanes of one vector.
#[inline(always)]
fn across<A: Copy>(mut lanes: [A; VECTOR], combine: impl Fn(A, A) -> A) -> A {
    // Seeing the lanes stored whole, the compiler keeps the loop above in full vectors. Otherwise it
    // starts from the scalar at the end and settles for pairs.
    if VECTOR > 1 {
        lanes = core::hint::black_box(lanes);
    }
    let mut width = VECTOR;
    while width > 1 {
        width /= 2;
        for i in 0..width {
            lanes[i] = combine(lanes[i], lanes[i + width]);
        }
    }
    lanes[0]
}
