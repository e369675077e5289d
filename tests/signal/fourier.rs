use std::f64::consts::TAU;

use tensor_core::Scaling::{Backward, Forward, Ortho};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, Complex, trace};

use crate::{Batch, message, random, unallocated};

type Z = Complex<f64>;

/// The transform as it is defined.
fn defined(x: &[Z]) -> Vec<Z> {
    let root = |step: usize| Z::cis(-TAU * (step % x.len()) as f64 / x.len() as f64);
    (0..x.len()).map(|k| x.iter().enumerate().map(|(j, x)| x * root(j * k)).sum()).collect()
}

fn complex<S: Shape>(dims: S) -> Tensor<Z, S> {
    random(1, dims.clone()).cast::<Z>() + random(2, dims).cast::<Z>() * Z::I
}

#[track_caller]
fn assert_near(found: Vec<Z>, expected: &[Z], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().map(|z| z.norm()).fold(1.0, f64::max);
    for (at, (x, y)) in found.iter().zip(expected).enumerate() {
        assert!((x - y).norm() < tolerance * scale, "{at} of {}: {x} for {y}", found.len());
    }
}

#[test]
fn run_time_lengths_match_the_definition_and_come_back() {
    for n in (1..50).chain([82, 97, 121, 360, 509]) {
        let (z, x) = (complex((Dyn::new(n),)), random(3, (Dyn::new(n),)));
        assert_near(z.fft().to_vec(), &defined(&z.to_vec()), 1e-14);
        assert_near(z.fft().ifft().to_vec(), &z.to_vec(), 1e-14);
        assert_near(x.rfft().to_vec(), &defined(&x.cast().to_vec())[..=n / 2], 1e-14);
        assert_close!(x.rfft().irfft(n), x);
        assert_close!(x.ihfft(), x.rfft().conj() / Z::from(n as f64));
        assert_close!(x.ihfft().hfft(n), x);
    }
}

#[test]
fn static_lengths_match_the_definition_and_allocate_nothing() {
    fn check<const N: usize, const BINS: usize>() {
        let (z, x) = (complex((Const::<N>,)).to_inline(), random(3, (Const::<N>,)).to_inline());
        assert_near(unallocated(|| z.fft()).to_vec(), &defined(&z.to_vec()), 1e-14);
        let half: Inline<Z, shape![BINS]> = unallocated(|| x.rfft_as());
        assert_near(half.to_vec(), &defined(&x.cast().to_vec())[..BINS], 1e-14);
        assert_close!(unallocated(|| half.irfft(Const::<N>)), x);
        assert_near(x.cast::<f32>().fft().cast().to_vec(), &defined(&x.cast().to_vec()), 2e-6);
    }
    check::<1, 1>();
    check::<2, 2>();
    check::<211, 106>();
    check::<539, 270>();
    check::<1000, 501>();
    check::<1024, 513>();
}

#[test]
fn a_large_prime_length_finds_a_tone() {
    let n = 20_011;
    let tone =
        Tensor::<f64, _>::from_fn_of(dims![n], |[at]| (TAU * (5 * at % n) as f64 / n as f64).cos());
    let peak =
        Tensor::from_fn_of(dims![n / 2 + 1], |[at]| if at == 5 { n as f64 / 2.0 } else { 0.0 });
    assert_close!(tone.rfft().abs(), peak, atol = 1e-9);
}

#[test]
fn several_axes_are_transformed_in_turn_whatever_the_layout() {
    let z = complex(dims![3, 4, 5]);
    let turned = z.permute(axis![1, 2, 0]).fft().permute(axis![2, 0, 1]);
    assert_close!(z.fftn(axis![0]), turned);
    assert_close!(z.fftn(..), turned.fft2d());
    assert_close!(z.fft2d(), z.fft().matrix_transpose().fft().matrix_transpose());
    assert_close!(z.fftn(..).ifftn(axis![0]).ifft2d(), z);
    assert_eq!(z.fftn(axis![]), z);

    let x = random(4, dims![3, 4, 5]).reverse(axis![1]);
    let half: Tensor<Z, shape![3, 3, 5]> = x.rfftn(axis![2, 1]);
    assert_close!(half, x.fft2d().slice(s![:, :3]));
    assert_close!(half.irfftn(Const::<4>, axis![2, 1]), x);
    let x = x.to_inline();
    assert_close!(unallocated(|| x.rfftn(..).irfftn(Const::<5>, ..)), x);
}

#[test]
fn a_length_cuts_or_pads_the_operand() {
    let x = tensor![f64: 1, 2, 3, 4, 5];
    assert_close!(x.rfft_with(Const::<4>, Backward), tensor![f64: 1, 2, 3, 4].rfft());
    assert_close!(x.rfft_with(8, Backward), tensor![f64: 1, 2, 3, 4, 5, 0, 0, 0].rfft());
    // The imaginary parts of the constant and the highest frequency cannot belong to a real signal.
    let spectrum = tensor![Complex<f64>: (4.0, 9.0), (2.0, 9.0)];
    assert_close!(spectrum.irfft(Const::<2>), [3.0, 1.0]);
    assert_close!(spectrum.irfft(Const::<1>), [4.0]);
    assert_close!(spectrum.irfft(Const::<4>), [2.0, -3.5, 0.0, 5.5]);
}

#[test]
fn empty_axes_half_types_and_nan_have_transforms() {
    let none = Tensor::<f64, _>::zeros_of(dims![Batch::new(2), 0]);
    assert_eq!(none.fft().shape(), [2, 0]);
    assert_eq!(none.rfft().to_vec(), [Z::ZERO; 2]);
    assert_eq!(none.transpose().rfft().shape(), [0, 2]);
    assert_eq!(none.irfft(3).to_vec(), [0.0; 6]);
    assert_eq!(tensor![f16: 60000, 60000].rfft().real(), tensor![120_000.0, 0.0]);
    assert!(tensor![1.0, f32::NAN, 2.0].fft().iter().all(|z| z.is_nan()));
    let scalar = scalar(1.0f64).into_shape::<AnyShape>();
    assert_eq!(message(scalar.try_rfft()), "rfft: axis -1 is out of range for shape []");
    assert!(message(tensor![1.0].try_irfft(usize::MAX)).contains("too many elements"));
}

#[test]
fn a_shift_puts_frequencies_in_rising_order_and_has_a_gradient() {
    assert_eq!(Tensor::fftfreq(5, 0.2).fftshift(..), tensor![-2.0, -1.0, 0.0, 1.0, 2.0]);
    assert_eq!(Tensor::rfftfreq(Const::<5>, 0.2), tensor![0.0, 1.0, 2.0]);
    let x = inline![[1, 2, 3], [4, 5, 6]];
    assert_eq!(unallocated(|| x.fftshift(..)), inline![[6, 4, 5], [3, 1, 2]]);
    assert_eq!(x.ifftshift(axis![1]), inline![[2, 3, 1], [5, 6, 4]]);
    let (y, slope) =
        value_and_grad(&tensor![1.0, 2.0, 3.0], |x| x.fftshift(..).matmul([1.0, 10.0, 100.0]));
    assert_eq!((y.item(), slope), (213.0, tensor![10.0, 100.0, 1.0]));
}

#[test]
fn a_scaling_moves_the_division_between_a_transform_and_its_inverse() {
    let (z, x) = (complex((Dyn::new(6),)), random(3, (Dyn::new(6),)));
    let (padded, grid) =
        (concat((&z, z.slice(s![:2]).zeros_like()), axis![0]), random(4, dims![3, 4]));
    for (scaling, power) in [(Backward, 0.0), (Ortho, 0.5), (Forward, 1.0)] {
        let over = |length: f64| Z::from(length.powf(-power));
        assert_close!(z.fft_with(8, scaling), padded.fft() * over(8.0));
        assert_close!(z.fft_with(3, scaling), z.slice(s![:3]).fft() * over(3.0));
        assert_close!(z.fft_with(8, scaling).ifft_with(8, scaling), padded);
        assert_close!(x.rfft_with(6, scaling), x.rfft() * over(6.0));
        assert_close!(x.rfft_with(6, scaling).irfft_with(6, scaling), x);
        assert_close!(x.ihfft_with(6, scaling), x.ihfft() / over(6.0));
        assert_close!(x.ihfft_with(6, scaling).hfft_with(6, scaling), x);
        assert_close!(grid.fftn_with(scaling, ..), grid.fft2d() * over(12.0));
        assert_close!(grid.fftn_with(scaling, ..).ifftn_with(scaling, ..).real(), grid);
        assert_close!(grid.rfftn_with(scaling, ..), grid.rfftn(..) * over(12.0));
        assert_close!(grid.rfftn_with(scaling, ..).irfftn_with(Const::<4>, scaling, ..), grid);
    }
}

#[test]
fn generic_code_names_its_spectra() {
    fn check<const N: usize, const BINS: usize>(x: Inline<f64, shape![N, 2]>) {
        let whole = x.to_tensor().into_shape::<shape![None, None]>();
        assert_close!(x.rfftn_as::<shape![BINS, 2]>(axis![1, 0]), whole.rfftn(axis![1, 0]));
        assert_close!(x.transpose().ihfft_as::<shape![2, BINS]>(), whole.transpose().ihfft());
        assert_eq!(Inline::<f64, shape![BINS]>::rfftfreq_as(Const::<N>, 0.2)[2], 2.0);
    }
    check::<5, 3>(random(1, dims![5, 2]).to_inline());
    assert!(Tensor::<f64, shape![3]>::try_rfftfreq_as(6, 1.0).is_err());
}

#[test]
fn a_graph_transforms_other_lengths() {
    let graph = trace(&random(1, (Dyn::new(4),)), |x| x.rfft().real()).unwrap();
    let outputs = graph.run([("input", tensor![f64: 1, 1, 1, 1, 1, 1])]).unwrap();
    let AnyTensor::F64(spectrum) = &outputs["output"] else { panic!("{outputs:?}") };
    assert_close!(spectrum, [6.0, 0.0, 0.0, 0.0]);
}
