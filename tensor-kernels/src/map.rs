//! Elementwise kernels.
//!
//! Only the innermost loop, over slices, is compiled per operation. `walk` feeds it.

use core::any::{Any, TypeId};
use core::marker::PhantomData;

use num_complex::Complex;

use super::copy::RowMajor;
use super::functions::{BinaryFn, BinaryOp, UnaryFn, UnaryOp};
use super::isa::Vectorize;
use super::reader::{CHUNK, LONG_CHUNK, Reader, suits_long_chunks};
use super::scratch::Scratch;
use super::{AnySlice, Isa, Output, Strided, parallel, walk};
use crate::bits::is_plain;
use crate::element::math::{
    Analytic, Ordered, has_plain_exp, is_rare, is_rare_remainder, plain_exp,
};
use crate::element::{DType, Element, Fractional, Real, cast};

/// A loop that appends one result for each element.
type UnaryLoop<T, U> = fn(Isa, &mut Output<'_, U>, &[T]);
/// A loop that appends one result for each pair.
type BinaryLoop<T, U> = fn(Isa, &mut Output<'_, U>, &[T], &[T]);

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

/// Fills `out` and returns true, if the rows of `a` lie in order and `b` has one number for each. Copies
/// of that number would have to wait behind the result's stores.
#[inline(never)]
fn by_column<T: Element, F: BinaryFn<T>>(
    isa: Isa,
    out: &mut Output<'_, F::Out>,
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
) -> bool {
    const BLOCK: usize = 8;

    struct Rows<'a, 'o, T, U, F>(&'a mut Output<'o, U>, &'a [T], &'a [T], usize, PhantomData<F>);

    impl<T: Element, F: BinaryFn<T>> Vectorize for Rows<'_, '_, T, F::Out, F> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, a, b, len, _) = self;
            out.extend_in_blocks::<BLOCK, _>(
                [out.remaining() / len, len],
                #[inline(always)]
                |row| (&a[row * len..][..len], &b[row]),
                #[inline(always)]
                |(a, b), at| {
                    let a: &[T; BLOCK] = a[at..].first_chunk().expect("a block lies in its row");
                    core::array::from_fn(|i| F::apply::<FMA>(a[i].clone(), b.clone()))
                },
            );
        }
    }

    let last = b.sizes.len() - 1;
    let column = Strided { sizes: &b.sizes[..last], strides: &b.strides[..last], ..*b };
    let (Some(a), Some(column @ [_, _, ..]), len @ BLOCK..) =
        (a.as_slice(), column.as_slice(), b.sizes[last])
    else {
        return false;
    };
    out.fill_pieces(parallel::piece_len(a.len(), 1).next_multiple_of(len), &|start, out| {
        isa.vectorize_narrowly(Rows(
            out,
            &a[start..],
            &column[start / len..],
            len,
            PhantomData::<F>,
        ));
    });
    true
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

#[inline(never)]
pub(super) fn unary_loop<T: Element, F: UnaryFn<T>>(
    isa: Isa,
    out: &mut Output<'_, F::Out>,
    x: &[T],
) {
    struct Loop<'a, 'o, T, U, F>(&'a mut Output<'o, U>, &'a [T], PhantomData<F>);

    impl<T: Element, F: UnaryFn<T>> Vectorize for Loop<'_, '_, T, F::Out, F> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            use UnaryOp::{Cos, Lgamma, Sin, Tan};
            let Self(out, x, _) = self;
            if const { FMA && matches!((F::OP, T::DTYPE), (UnaryOp::Exp, DType::Complex64)) } {
                return complex_exp::<f32, _, _>(out, x);
            } else if const { FMA && matches!((F::OP, T::DTYPE), (UnaryOp::Exp, DType::Complex128)) }
            {
                return complex_exp::<f64, _, _>(out, x);
            } else if const { FMA && matches!(F::OP, Sin | Cos | Tan | Lgamma) } {
                return rare_ones_last(
                    out,
                    x.len(),
                    #[inline(always)]
                    |i| is_rare(F::OP, &x[i].clone().widen()),
                    #[inline(always)]
                    |i| F::apply::<FMA>(x[i].clone()),
                    &move |i| F::apply::<false>(x[i].clone()),
                );
            }
            out.extend_with(
                x.len(),
                #[inline(always)]
                |i| F::apply::<FMA>(x[i].clone()),
            );
        }
    }

    isa.vectorize(Loop(out, x, PhantomData::<F>));
}

#[inline(never)]
fn binary_loop<T: Element, F: BinaryFn<T>>(
    isa: Isa,
    out: &mut Output<'_, F::Out>,
    a: &[T],
    b: &[T],
) {
    struct Loop<'a, 'o, T, U, F>(&'a mut Output<'o, U>, &'a [T], &'a [T], PhantomData<F>);

    impl<T: Element, F: BinaryFn<T>> Vectorize for Loop<'_, '_, T, F::Out, F> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, a, b, _) = self;
            let b = &b[..a.len()];
            if const { FMA && matches!(F::OP, BinaryOp::FloorMod) && !T::DTYPE.is_integer() } {
                return rare_ones_last(
                    out,
                    a.len(),
                    #[inline(always)]
                    |i| is_rare_remainder(&a[i].clone().widen(), &b[i].clone().widen()),
                    #[inline(always)]
                    |i| F::apply::<FMA>(a[i].clone(), b[i].clone()),
                    &move |i| F::apply::<false>(a[i].clone(), b[i].clone()),
                );
            }
            out.extend_with(
                a.len(),
                #[inline(always)]
                |i| F::apply::<FMA>(a[i].clone(), b[i].clone()),
            );
        }
    }

    isa.vectorize(Loop(out, a, b, PhantomData::<F>));
}

#[inline(never)]
fn update_loop<T: Element, F: BinaryFn<T>>(isa: Isa, target: &mut [T], other: &[T]) {
    struct Loop<'a, T, F>(&'a mut [T], &'a [T], PhantomData<F>);

    impl<T: Element, F: BinaryFn<T>> Vectorize for Loop<'_, T, F> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            for (a, b) in self.0.iter_mut().zip(self.1) {
                let result: &dyn Any = &F::apply::<FMA>(a.clone(), b.clone());
                a.clone_from(
                    result.downcast_ref().expect("a result in place has its operand's type"),
                );
            }
        }
    }

    isa.vectorize(Loop(target, other, PhantomData::<F>));
}

/// Appends `exp` of each element. Both types are `Complex<W>`.
#[inline(always)]
fn complex_exp<W, T: Element, U: Element>(out: &mut Output<'_, U>, x: &[T])
where
    Complex<W>: Fractional + Analytic,
{
    let x = AnySlice::new(x).typed::<Complex<W>>();
    rare_ones_last::<Complex<W>>(
        out.downcast().expect("`exp` keeps its type"),
        x.len(),
        #[inline(always)]
        |i| !has_plain_exp(cast(x[i])),
        #[inline(always)]
        |i| cast(plain_exp(cast(x[i]))),
        &move |i| x[i].exp::<false>(),
    );
}

/// Appends `len` results: the `usual` ones in a loop with no call, and then any `rare` ones.
#[inline(always)]
fn rare_ones_last<U: Default>(
    out: &mut Output<'_, U>,
    len: usize,
    is_rare: impl Fn(usize) -> bool,
    usual: impl Fn(usize) -> U,
    rare: &dyn Fn(usize) -> U,
) {
    let (start, mut any) = (out.written().len(), false);
    out.extend_with(
        len,
        #[inline(always)]
        |i| if is_rare(i) { U::default() } else { usual(i) },
    );
    // A flag in the loop above would have the compiler split it in two.
    for i in 0..len {
        any |= is_rare(i);
    }
    if any {
        let results = out.written()[start..].iter_mut().enumerate();
        results.filter(|&(i, _)| is_rare(i)).for_each(|(i, result)| *result = rare(i));
    }
}

/// The start and length of each read that covers `start..start + len`.
#[inline(always)]
fn chunks(start: usize, len: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len.div_ceil(CHUNK)).map(move |i| (start + i * CHUNK, CHUNK.min(len - i * CHUNK)))
}

#[inline(never)]
fn walk_unary<T: Element, U: Element>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: &Strided<'_, T>,
    run: UnaryLoop<T, U>,
    cost: usize,
) {
    if !narrowed_first::<T, U, 1>(isa, out, [x], |out, [x]| walk_unary(isa, out, x, run, cost)) {
        walk::fill(isa, out, [x], cost, |out, [x, ..]| run(isa, out, x));
    }
}

#[inline(never)]
fn walk_binary<T: Element, U: Element>(
    isa: Isa,
    out: &mut Output<'_, U>,
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
    run: BinaryLoop<T, U>,
    cost: usize,
) {
    if !narrowed_first::<T, U, 2>(isa, out, [a, b], |out, [a, b]| {
        walk_binary(isa, out, a, b, run, cost)
    }) {
        walk::fill(isa, out, [a, b], cost, |out, [a, b, _]| run(isa, out, a, b));
    }
}

#[inline(never)]
fn walk_unary_in_place<T: Element, U: Element>(
    isa: Isa,
    x: &mut [T],
    run: UnaryLoop<T, U>,
    cost: usize,
) {
    parallel::split(x, cost, |_, x| overwrite(x, |_, out, x| run(isa, out, x)));
}

#[inline(never)]
fn walk_binary_in_place<T: Element, U: Element>(
    isa: Isa,
    target: &mut [T],
    other: &Strided<'_, T>,
    target_is_left: bool,
    run: BinaryLoop<T, U>,
    cost: usize,
) {
    walk::update(isa, target, [other], cost, |target, [other, ..]| {
        overwrite(target, |at, out, own| {
            let other = &other[at..][..own.len()];
            if target_is_left { run(isa, out, own, other) } else { run(isa, out, other, own) }
        });
    });
}

#[inline(never)]
fn walk_update<T: Element>(
    isa: Isa,
    target: &mut [T],
    other: &Strided<'_, T>,
    run: fn(Isa, &mut [T], &[T]),
) {
    walk::update(isa, target, [other], 1, |target, [other, ..]| run(isa, target, other));
}

/// If the operands are transposed alike and the result is narrower, has `fill` take them as they lie, turns
/// only the result, and returns true.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
fn narrowed_first<T: Element, U: Element, const N: usize>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: [&Strided<'_, T>; N],
    fill: impl Fn(&mut Output<'_, U>, [&Strided<'_, T>; N]),
) -> bool {
    #[cfg(feature = "alloc")]
    if const { size_of::<U>() < size_of::<T>() && !cfg!(target_os = "none") }
        && let (&Strided { sizes, strides, .. }, len @ 4096..) = (x[0], out.remaining())
        && strides.last() != Some(&1)
        && (x[N - 1].strides == strides || x[N - 1].strides.iter().all(|&stride| stride == 0))
        && crate::transpose::suits_whole(*x[0])
    {
        let (all, mut flat) = (&[len], x.map(|own| *own));
        for own in &mut flat {
            (own.sizes, own.strides) = (all, if own.strides == strides { &[1] } else { &[0] });
        }
        let Some(result) = crate::Buffer::build(len, &mut |out| fill(out, flat.each_ref())) else {
            return false;
        };
        crate::copy::copy(isa, out, Strided { data: result.as_slice(), offset: 0, sizes, strides });
        return true;
    }
    false
}

/// Replaces each chunk of `values` with what `run` makes of its index and a copy of it. The copy
/// stays in the first-level cache, and saves compiling every loop again for working in place.
#[inline(always)]
#[allow(unsafe_code)]
fn overwrite<T: Element, U: Element>(
    values: &mut [T],
    run: impl FnMut(usize, &mut Output<'_, U>, &[T]),
) {
    #[inline(always)]
    fn by_chunks<T: Element, U: Element, const LEN: usize>(
        values: &mut [T],
        mut run: impl FnMut(usize, &mut Output<'_, U>, &[T]),
    ) {
        let mut scratch = Scratch::<T, LEN>::new();
        for (i, chunk) in values.chunks_mut(LEN).enumerate() {
            let old = scratch.refill(chunk.len(), |out| out.extend_from_slice(chunk));
            // SAFETY: `U` is `T` and needs no drop, and an `Output` only writes initialised values.
            let slots =
                unsafe { &mut *(core::ptr::from_mut(chunk) as *mut [core::mem::MaybeUninit<U>]) };
            let mut out = Output::new(slots);
            run(i * LEN, &mut out, old);
            out.finish();
        }
    }

    assert!(TypeId::of::<T>() == TypeId::of::<U>() && !core::mem::needs_drop::<T>());
    if const { suits_long_chunks::<T>() } {
        by_chunks::<T, U, LONG_CHUNK>(values, run);
    } else {
        by_chunks::<T, U, CHUNK>(values, run);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::functions::{Cast, Exp, Less, Ln, Neg, Sin, Sub, Tanh};
    use crate::testing::{Operand, Rng, collect};

    /// Random sizes, then one case large enough to be split.
    fn cases(rng: &mut Rng) -> Vec<Vec<usize>> {
        (0..150).map(|case| rng.sizes(case % 5, 2000)).chain([std::vec![531, 1001]]).collect()
    }

    #[test]
    fn unary_applies_to_each_element_of_any_layout() {
        let rng = &mut Rng::new(3);
        for sizes in cases(rng) {
            let x = Operand::random(rng, &sizes, |rng| rng.bits() as i16);
            let values = x.to_vec();
            for isa in Isa::available() {
                let cast =
                    collect(values.len(), |out| unary::<_, Cast<f32>>(isa, out, x.strided()));
                assert!(cast.into_iter().eq(values.iter().map(|&x| f32::from(x))));
                let mut negated = values.clone();
                unary_in_place::<_, Neg>(isa, &mut negated);
                assert!(
                    collect(values.len(), |out| unary::<_, Neg>(isa, out, x.strided())) == negated
                );
                assert!(negated.into_iter().eq(values.iter().map(|x| x.wrapping_neg())));
            }
        }
    }

    #[test]
    fn every_instruction_set_keeps_the_functions_accurate() {
        fn check<F: UnaryFn<f32, Out = f32>>(low: f64, reference: fn(f64) -> f64) {
            let rng = &mut Rng::new(24);
            let x = Operand::contiguous(
                &[1003],
                (0..1003).map(|_| rng.uniform(low, 12.0) as f32).collect(),
            );
            for isa in Isa::available() {
                let results = collect(1003, |out| unary::<_, F>(isa, out, x.strided()));
                for (got, x) in results.into_iter().zip(x.to_vec()) {
                    let want = reference(x.into()) as f32;
                    assert!(got.to_bits().abs_diff(want.to_bits()) <= 4, "{:?} of {x}", F::OP);
                }
            }
        }
        check::<Exp>(-110.0, libm::exp);
        check::<Sin>(-1e5, libm::sin);
        check::<Ln>(0.0, libm::log);
        check::<Tanh>(-12.0, libm::tanh);
    }

    #[test]
    fn binary_pairs_the_elements_of_any_two_layouts_in_order() {
        let rng = &mut Rng::new(4);
        for sizes in cases(rng) {
            let [a, b] =
                [(); 2].map(|()| Operand::random(rng, &sizes, |rng| f32::from(rng.small())));
            let (left, right) = (a.to_vec(), b.to_vec());
            let difference: Vec<f32> = left.iter().zip(&right).map(|(a, b)| a - b).collect();
            for isa in Isa::available() {
                let less = collect(left.len(), |out| {
                    binary::<_, Less>(isa, out, a.strided(), b.strided())
                });
                assert!(less.into_iter().eq(left.iter().zip(&right).map(|(a, b)| a < b)));
                let fresh =
                    collect(left.len(), |out| binary::<_, Sub>(isa, out, a.strided(), b.strided()));
                let (mut into_left, mut into_right) = (left.clone(), right.clone());
                binary_in_place::<_, Sub>(isa, &mut into_left, b.strided(), true);
                binary_in_place::<_, Sub>(isa, &mut into_right, a.strided(), false);
                assert!(fresh == difference && into_left == difference && into_right == difference);
            }
        }
    }

    #[test]
    fn operands_that_are_transposed_alike_pair_up_with_or_without_gaps() {
        let data = Vec::from_iter((0..20_000).map(|at| at * 7 % 101));
        for strides in [[1, 9, 90], [600, 1, 10], [1, 10, 100]] {
            let [a, b] = [3, 50].map(|offset| Strided {
                data: &data,
                offset,
                sizes: &[9, 10, 60],
                strides: &strides,
            });
            let found = collect(5400, |out| binary::<i32, Sub>(Isa::best(), out, a, b));
            assert!(found.into_iter().eq(a.elements().zip(b.elements()).map(|(a, b)| a - b)));
        }
    }

    #[test]
    fn a_complex_exp_is_right_beside_angles_and_sizes_that_are_huge() {
        let usual =
            (0..100).map(|at| Complex::new(f64::from(at) / 9.0 - 5.0, f64::from(at * at) - 900.0));
        let x = Operand::contiguous(
            &[102],
            usual.chain([Complex::new(1.0, 1e22), Complex::new(705.0, 2.0)]).collect(),
        );
        for isa in Isa::available() {
            let found = collect(102, |out| unary::<_, Exp>(isa, out, x.strided()));
            for (found, z) in found.into_iter().zip(x.to_vec()) {
                let unit = found / libm::exp(z.re);
                assert!(
                    (unit - Complex::new(libm::cos(z.im), libm::sin(z.im))).norm() < 1e-15,
                    "{z}"
                );
            }
        }
    }

    #[test]
    fn each_row_meets_its_own_number_of_a_column() {
        for (rows, len) in [(300, 7), (300, 8), (90, 21), (3, 200_003), (40_000, 17)] {
            let a =
                Operand::contiguous(&[rows, len], (0..rows * len).map(|at| at as f32).collect());
            let b = Strided { strides: &[1, 0], offset: 2, ..a.strided() };
            for isa in Isa::available() {
                let found = collect(rows * len, |out| binary::<_, Sub>(isa, out, a.strided(), b));
                assert!(
                    found
                        .into_iter()
                        .eq((0..rows * len).map(|at| at as f32 - (2 + at / len) as f32))
                );
            }
        }
    }

    #[test]
    fn a_transposed_operand_keeps_its_side() {
        let a = Operand::contiguous(&[40, 50], (0..2000).collect());
        let b = Operand { strides: std::vec![1, 40], ..Operand::contiguous(&[40, 50], a.to_vec()) };
        for (a, b) in [(&a, &b), (&b, &a)] {
            let difference =
                collect(2000, |out| binary::<i32, Sub>(Isa::best(), out, a.strided(), b.strided()));
            assert!(
                difference.into_iter().eq(a.to_vec().iter().zip(b.to_vec()).map(|(a, b)| a - b))
            );
        }
    }

    #[test]
    fn select_takes_each_element_from_the_side_its_condition_names() {
        let rng = &mut Rng::new(5);
        for sizes in cases(rng) {
            let condition = Operand::random(rng, &sizes, |rng| rng.one_in(2));
            let [a, b] = [(); 2].map(|()| Operand::random(rng, &sizes, |rng| rng.bits() as u32));
            let sides = condition.to_vec().into_iter().zip(a.to_vec()).zip(b.to_vec());
            let expected: Vec<u32> =
                sides.map(|((holds, a), b)| if holds { a } else { b }).collect();
            for isa in Isa::available() {
                let (condition, a, b) = (condition.strided(), a.strided(), b.strided());
                assert!(collect(a.len(), |out| select(isa, out, condition, a, b)) == expected);
            }
        }
    }

    #[test]
    #[should_panic = "TypeId"]
    fn working_in_place_refuses_a_result_of_another_type() {
        unary_in_place::<f32, Cast<f64>>(Isa::best(), &mut [1.0]);
    }
}
