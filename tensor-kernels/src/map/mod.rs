//! Elementwise kernels.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod f16c;
mod loops;
#[cfg(test)]
mod tests;
mod walks;

pub(super) use loops::unary_loop;
use loops::{binary_loop, by_column, update_loop};
use walks::{walk_binary, walk_binary_in_place, walk_unary, walk_unary_in_place, walk_update};

use super::copy::RowMajor;
use super::functions::{BinaryFn, BinaryOp, UnaryFn, UnaryOp};
use super::isa::Vectorize;
use super::reader::{CHUNK, LONG_CHUNK, Reader};
use super::{Isa, Output, Strided, walk};
use crate::bits::is_plain;
use crate::element::math::Ordered;
use crate::element::{DType, Element, Real};

/// `F` of each element of `x`.
#[inline]
pub fn unary<T: Element, F: UnaryFn<T>>(isa: Isa, out: &mut Output<'_, F::Out>, x: Strided<'_, T>) {
    walk_unary(isa, out, &x, unary_loop::<T, F>, const { unary_cost(F::OP) });
}

/// `F` of each pair from `a` and `b`, which have equal sizes.
#[inline]
pub fn binary<T: Element, F: BinaryFn<T>>(
    isa: Isa,
    out: &mut Output<'_, F::Out>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
) {
    if const { is_arithmetic(F::OP) && matches!(T::DTYPE, DType::F32 | DType::F64) && is_plain::<T>() }
        && b.strides.last() == Some(&0)
        && out.remaining() > LONG_CHUNK
        && by_column::<T, F>(isa, out, &a, &b)
    {
        return;
    }
    walk_binary(isa, out, &a, &b, binary_loop::<T, F>, const { binary_cost(F::OP) });
}

/// Replaces each element with `F` of it. `F::Out` must be `T`.
#[inline]
pub fn unary_in_place<T: Element, F: UnaryFn<T>>(isa: Isa, x: &mut [T]) {
    walk_unary_in_place(isa, x, unary_loop::<T, F>, const { unary_cost(F::OP) });
}

/// Replaces each element with `F` of it and its partner in `other`. `F::Out` must be `T`.
#[inline]
pub fn binary_in_place<T: Element, F: BinaryFn<T>>(
    isa: Isa,
    target: &mut [T],
    other: Strided<'_, T>,
    target_is_left: bool,
) {
    let cost = const { binary_cost(F::OP) };
    if const { is_arithmetic(F::OP) }
        && (target_is_left || matches!(F::OP, BinaryOp::Add | BinaryOp::Mul))
    {
        return walk_update(isa, target, &other, update_loop::<T, F>);
    }
    walk_binary_in_place(isa, target, &other, target_is_left, binary_loop::<T, F>, cost);
}

/// The element of `a` where `condition` holds, and of `b` elsewhere. All three have equal sizes.
pub fn select<T: Element>(
    isa: Isa,
    out: &mut Output<'_, T>,
    condition: Strided<'_, bool>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
) {
    struct Select<'a, 'o, T>(&'a mut Output<'o, T>, &'a [bool], &'a [T], &'a [T]);

    impl<T: Clone> Vectorize for Select<'_, '_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, condition, a, b) = self;
            let (a, b) = (&a[..condition.len()], &b[..condition.len()]);
            out.extend_with(
                condition.len(),
                #[inline(always)]
                |i| {
                    if core::mem::needs_drop::<T>() {
                        return if condition[i] { a[i].clone() } else { b[i].clone() };
                    }
                    // Loading both makes this a blend of values and not a choice of address.
                    let (a, b) = (a[i].clone(), b[i].clone());
                    if condition[i] { a } else { b }
                },
            );
        }
    }

    assert!(out.remaining() == a.len() && a.sizes == b.sizes && a.sizes == condition.sizes);
    let (a, b) = (RowMajor::new(isa, a), RowMajor::new(isa, b));
    let (a, b) = (a.strided(), b.strided());
    out.fill_split(1, |start, out| {
        let (mut condition, mut a, mut b) =
            (Reader::new(condition), Reader::new(a), Reader::new(b));
        for (at, len) in chunks(start, out.remaining()) {
            isa.vectorize(Select(out, condition.read(at, len), a.read(at, len), b.read(at, len)));
        }
    });
}

/// The first operand held between the other two, which have its sizes. The lower bound wins.
#[inline(never)]
pub fn clip<T: Real>(isa: Isa, out: &mut Output<'_, T>, x: [Strided<'_, T>; 3]) {
    struct Clip<'a, 'o, T>(&'a mut Output<'o, T>, walk::Slices<'a, T>);

    impl<T: Real> Vectorize for Clip<'_, '_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, [x, min, max]) = self;
            let (min, max) = (&min[..x.len()], &max[..x.len()]);
            out.extend_with(
                x.len(),
                #[inline(always)]
                |i| T::narrow(x[i].widen().smaller(max[i].widen()).larger(min[i].widen())),
            );
        }
    }

    walk::fill(isa, out, x.each_ref(), 1, |out, x| isa.vectorize(Clip(out, x)));
}

/// Has `run` fill each part of `out` from that part of up to three operands, which have equal sizes.
#[inline]
pub fn slices<T: Element, U: Element, const N: usize>(
    out: &mut Output<'_, U>,
    x: [Strided<'_, T>; N],
    run: impl Fn(&mut Output<'_, U>, [&[T]; 3]) + Sync,
) {
    walk::fill(Isa::best(), out, x.each_ref(), 1, run);
}

/// Whether `holds` is true of each pair from `a` and `b`, which have equal sizes. It is asked in any order.
#[inline]
pub fn all<T: Element>(
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    holds: impl Fn(&T, &T) -> bool + Sync,
) -> bool {
    struct All<'a, T, F>(&'a [T], &'a [T], &'a F);

    impl<T, F: Fn(&T, &T) -> bool> Vectorize for All<'_, T, F> {
        type Output = bool;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> bool {
            let mut strays = 0;
            for (a, b) in self.0.iter().zip(self.1) {
                strays |= u32::from(!self.2(a, b));
            }
            strays == 0
        }
    }

    walk::all(Isa::best(), [&a, &b], |[a, b, _]| Isa::best().vectorize_narrowly(All(a, b, &holds)))
}

/// Appends `f` of each element, in order.
#[inline]
pub fn each<T: Element, U>(out: &mut Output<'_, U>, x: Strided<'_, T>, mut f: impl FnMut(T) -> U) {
    /// It takes `f` and gives it back, so that what that captures stays in registers.
    struct Each<'a, 'o, T, U, F>(&'a mut Output<'o, U>, &'a [T], F);

    impl<T: Clone, U, F: FnMut(T) -> U> Vectorize for Each<'_, '_, T, U, F> {
        type Output = F;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> F {
            let Self(out, x, mut f) = self;
            out.extend_with(
                x.len(),
                #[inline(always)]
                |i| f(x[i].clone()),
            );
            f
        }
    }

    let (isa, len) = (Isa::best(), x.len());
    let x = RowMajor::new(isa, x);
    let mut x = Reader::new(x.strided());
    let mut at = 0;
    while at < len {
        let values = x.run_from(at).unwrap_or_else(|| x.read(at, CHUNK.min(len - at)));
        at += values.len();
        f = isa.vectorize(Each(out, values, f));
    }
}

/// Whether `op` is so cheap and so common that it has loops of its own, in place and for a column.
const fn is_arithmetic(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div)
}

/// Roughly how many additions one element costs.
pub const fn unary_cost(op: UnaryOp) -> usize {
    use UnaryOp::*;
    match op {
        Erf | Erfc | Lgamma | Gelu | GeluTanh | Softplus | Asinh | Acosh | Atanh => 8,
        Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | ExpM1 | Log2 | Log10 | Elu => 4,
        Exp | Ln | Ln1p | Tanh | Sigmoid | Silu => 4,
        _ => 1,
    }
}

/// Roughly how many additions one pair costs.
pub const fn binary_cost(op: BinaryOp) -> usize {
    match op {
        BinaryOp::Pow | BinaryOp::LogAddExp => 8,
        BinaryOp::FloorMod | BinaryOp::Atan2 | BinaryOp::Hypot => 4,
        _ => 1,
    }
}

/// The start and length of each read that covers `start..start + len`.
#[inline(always)]
fn chunks(start: usize, len: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len.div_ceil(CHUNK)).map(move |i| (start + i * CHUNK, CHUNK.min(len - i * CHUNK)))
}
