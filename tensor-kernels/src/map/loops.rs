//! The innermost loops, which alone are compiled for each operation.

use core::any::Any;
use core::marker::PhantomData;

use num_complex::Complex;

use crate::element::math::{Analytic, has_plain_exp, is_rare, is_rare_remainder, plain_exp};
use crate::element::{DType, Element, Fractional, cast};
use crate::functions::{BinaryFn, BinaryOp, UnaryFn, UnaryOp};
use crate::isa::Vectorize;
use crate::{AnySlice, Isa, Output, Strided, narrow, parallel};

#[inline(never)]
pub(crate) fn unary_loop<T: Element, F: UnaryFn<T>>(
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

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    let x =
        if const { matches!(F::OP, UnaryOp::Cast) } { super::f16c::cast(isa, out, x) } else { x };
    isa.vectorize(Loop(out, x, PhantomData::<F>));
}

#[inline(never)]
pub(super) fn binary_loop<T: Element, F: BinaryFn<T>>(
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
pub(super) fn update_loop<T: Element, F: BinaryFn<T>>(isa: Isa, target: &mut [T], other: &[T]) {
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

/// Fills `out` and returns true, if each row of `a` is one run and `b` has one number for each. Copies
/// of that number would have to wait behind the result's stores.
#[inline(never)]
pub(super) fn by_column<T: Element, F: BinaryFn<T>>(
    isa: Isa,
    out: &mut Output<'_, F::Out>,
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
) -> bool {
    const BLOCK: usize = 8;

    struct Rows<'a, 'o, T, U, F>(
        &'a mut Output<'o, U>,
        narrow::Rows<'a, T>,
        &'a [T],
        PhantomData<F>,
    );

    impl<T: Element, F: BinaryFn<T>> Vectorize for Rows<'_, '_, T, F::Out, F> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, a, b, _) = self;
            out.extend_in_blocks::<BLOCK, _>(
                [out.remaining() / a.run, a.run],
                #[inline(always)]
                |row| (a.row(row), &b[row]),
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
        (narrow::Rows::of(*a, last), column.as_slice(), b.sizes[last])
    else {
        return false;
    };
    out.fill_pieces(
        parallel::piece_len(out.remaining(), 1).next_multiple_of(len),
        &|start, out| {
            isa.vectorize_narrowly(Rows(
                out,
                narrow::Rows { values: &a.values[start / len * a.apart..], ..a },
                &column[start / len..],
                PhantomData::<F>,
            ));
        },
    );
    true
}
