use tensor_core::Complex;
use tensor_core::prelude::*;

use crate::{message, random, unallocated};

#[test]
fn frames_overlap_and_leave_out_the_rest() {
    let x = tensor![[1, 2, 3, 4], [5, 6, 7, 8]].reverse(axis![1]);
    assert_eq!(x.frame(Const::<2>, Const::<2>), tensor![[[4, 3], [2, 1]], [[8, 7], [6, 5]]]);
    assert_eq!(x.frame(3, 1).to_vec(), [4, 3, 2, 3, 2, 1, 8, 7, 6, 7, 6, 5]);
    assert_eq!(x.frame(3, usize::MAX).shape(), [2, 1, 3]);
    assert_eq!(x.frame(5, 1).shape(), [2, 0, 5]);
    assert_eq!(message(x.try_frame(2, 0)), "frame: the step between frames is 0");
}

#[test]
fn a_samples_gradient_counts_the_frames_that_hold_it() {
    let x = random(1, (Dyn::new(6),));
    assert_eq!(
        value_and_grad(&x, |x| x.frame(3, 2).sum(..)).1.to_vec(),
        [1.0, 1.0, 2.0, 1.0, 1.0, 0.0]
    );
}

#[test]
fn a_hann_window_is_periodic_only_at_even_lengths() {
    assert_close!(Tensor::<f64, _>::hann_window(6), [0.0, 0.25, 0.75, 1.0, 0.75, 0.25]);
    assert_close!(Tensor::<f64, _>::hann_window(5), [0.0, 0.5, 1.0, 0.5, 0.0]);
    assert_eq!(Tensor::<f64, _>::hann_window(1).to_vec(), [1.0]);
    assert!(Tensor::<f64, _>::hann_window(0).is_empty());
}

#[test]
fn a_static_stft_allocates_nothing() {
    let x = inline![f64: 9, 2, 4, 6, 8, 2, 9];
    let spectra = unallocated(|| x.stft(Const::<4>, Const::<2>, Const::<4>));
    // The windowed frames are [0, 1, 4, 3] and [0, 3, 8, 1].
    let expected = tensor![Complex<f64>: [(8.0, 0.0), (-4.0, 2.0), (0.0, 0.0)], [(12.0, 0.0), (-8.0, -2.0), (4.0, 0.0)]];
    assert_close!(spectra, expected);
    let named: Tensor<Complex<f64>, shape![2, 3]> = x.to_tensor().stft_as(4, 2, 4);
    assert_close!(named, expected);
}
