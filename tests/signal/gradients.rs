//! Gradients of real losses by real parameters, through complex numbers.

use tensor_core::Scaling::{Backward, Forward, Ortho};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, Complex, trace};

use crate::{message, random};

type Z = Complex<f64>;
type Reals = Tensor<f64, shape![None]>;
type Numbers = Tensor<Z, shape![None]>;

#[track_caller]
fn assert_slopes(x: &Reals, loss: &dyn Fn(&Reals) -> Tensor<f64, ()>) {
    let moved = |at: usize, by: f64| {
        let mut x = x.clone();
        x[at] += by;
        loss(&x).item()
    };
    let expected = Reals::from_fn_of(x.dims(), |[at]| (moved(at, 1e-6) - moved(at, -1e-6)) / 2e-6);
    assert_close!(value_and_grad(x, loss).1, expected, rtol = 1e-5, atol = 1e-6);
}

/// Holds the first and second derivatives of `f`, on `len` numbers, to central differences.
#[track_caller]
fn check(len: usize, f: &dyn Fn(&Numbers) -> Numbers) {
    let weighted = |x: Reals, seed| (random(seed, x.dims()) * (x + 0.3).square()).sum(..);
    let loss = |x: &Reals| {
        let y = f(&x.slice(s![:len]).complex(x.slice(s![len:])));
        weighted(y.real(), 2) + weighted(y.imag(), 3)
    };
    let x = random(1, (Dyn::new(2 * len),));
    assert_slopes(&x, &loss);
    assert_slopes(&x, &|x| weighted(value_and_grad(x, loss).1, 4));
}

#[test]
fn every_transform_has_derivatives_at_any_length_and_scaling() {
    for (len, n, scaling) in [
        (4, 4, Backward),
        (3, 3, Ortho),
        (2, 6, Forward),
        (5, 2, Ortho),
        (2, 5, Backward),
        (2, 1, Forward),
    ] {
        check(len, &|z| z.fft_with(n, scaling) + z.ifft_with(n, scaling).conj());
        check(len, &|z| z.real().rfft_with(n, scaling) + z.imag().ihfft_with(n, scaling));
        check(len, &|z| z.irfft_with(n, scaling).complex(z.hfft_with(n, scaling)));
    }
    check(6, &|z| z.reshape(dims![3, -1]).fft2d().flatten(..));
    check(6, &|z| z.real().reshape(dims![3, -1]).rfftn(axis![1, 0]).flatten(..));
    check(6, &|z| z.real().stft(4, 2, 4).abs().flatten(..).cast());
}

#[test]
fn elementwise_functions_have_derivatives() {
    macro_rules! methods {
        ($($name:ident)*) => { $(check(3, &|z| z.$name().cast());)* };
    }
    methods!(negate abs sign square sqrt rsqrt recip exp exp_m1 ln ln_1p log2 log10 conj angle sigmoid);
    methods!(sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh);
    check(3, &|z| z * z.slice(s![0]) - z / z.reverse(..).conj() + z * z);
    check(3, &|z| z.pow(z.reverse(..)));
}

#[test]
fn moves_sums_and_products_have_derivatives() {
    check(3, &|z| {
        concat((z, z.roll(1, axis![0]), z.gather([2, 2], axis![0])), axis![0]).cumsum(axis![0])
    });
    check(3, &|z| {
        z.real().less(0.0).select(z, z.mean(..)).pad(dims![1], dims![1], PadMode::Reflect)
    });
    check(4, &|z| z.outer(z.conj()).transpose().matmul(z) * z.norm(..).cast::<Z>());
}

#[test]
fn a_silent_signal_and_single_precision_have_slopes() {
    let (_, slopes) = value_and_grad(&tensor![0.0, 0.0], |x| x.rfft().abs().sum(..));
    assert_eq!(slopes, tensor![0.0, 0.0]);
    // Parseval's theorem.
    let x = tensor![1.0, -2.0, 4.0];
    assert_close!(value_and_grad(&x, |x| x.fft().abs().square().mean(..)).1, &x * 2.0);
}

#[test]
fn a_traced_gradient_runs_at_another_length() {
    let slopes = |x: &Reals| value_and_grad(x, |x| x.rfft().abs().sum(..)).1;
    let (graph, x) =
        (trace(&random(1, (Dyn::new(4),)), slopes).unwrap(), random(2, (Dyn::new(7),)));
    assert_eq!(graph.run([("input", x.clone())]).unwrap()["output"], AnyTensor::from(slopes(&x)));
}

#[test]
fn what_has_no_gradient_is_named() {
    let z = tensor![Complex<f64>: (1.0, 2.0)];
    assert!(message(try_value_and_grad(&z, |z| z.abs().sum(..))).contains("`re.complex(im)`"));
    let values = try_value_and_grad(&tensor![f64: [1]], |x| x.cast::<Z>().svdvals().sum(..));
    assert!(message(values).contains("svd of complex numbers has no gradient"));
}
