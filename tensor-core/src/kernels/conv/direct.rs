//! Convolution in plain loops along the channels, with no buffer.

use super::{Convolution, groups};
use crate::element::Float;
use crate::element::math::Arithmetic;
use crate::kernels::Output;
use crate::kernels::isa::Vectorize;
use crate::kernels::window::{CHANNELS, for_each_piece, pixels};

/// Fills `out` with whole pixels of a convolution.
pub(super) struct Grouped<'a, 'o, T> {
    pub(super) out: &'a mut Output<'o, T>,
    pub(super) conv: &'a Convolution<'a, T>,
    pub(super) first_pixel: usize,
}

impl<T: Float> Vectorize for Grouped<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, conv: &Convolution { input, filter, window }, first_pixel } = self;
        let (groups, outputs) = groups(input.sizes, filter.sizes);
        let (inputs, count) = (filter.sizes[2], out.remaining() / filter.sizes[3]);
        for pixel in pixels(first_pixel..first_pixel + count, window.output) {
            for group in 0..groups {
                for_each_piece(
                    outputs,
                    #[inline(always)]
                    |first, len| {
                        let mut sums = [T::Wide::ZERO; CHANNELS];
                        let first = group * outputs + first;
                        window.for_each_tap(
                            pixel,
                            input.sizes,
                            #[inline(always)]
                            |[i, j], under| {
                                for c in 0..inputs {
                                    let x = input.get(under, group * inputs + c).widen();
                                    filter.update([i, j, c], first, &mut sums[..len], |sum, w| {
                                        *sum = *sum + x * w.widen();
                                    });
                                }
                            },
                        );
                        out.extend_with(len, |i| T::narrow(sums[i]));
                    },
                );
            }
        }
    }
}

/// Fills `out` with whole pixels of a depthwise convolution.
pub(super) struct Depthwise<'a, 'o, T> {
    pub(super) out: &'a mut Output<'o, T>,
    pub(super) conv: &'a Convolution<'a, T>,
    pub(super) first_pixel: usize,
}

impl<T: Float> Vectorize for Depthwise<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, conv: &Convolution { input, filter, window }, first_pixel } = self;
        let [_, _, inputs, multiplier] = filter.sizes;
        let filter = filter.transposed();
        let results = out.fill(T::ZERO).chunks_exact_mut(inputs * multiplier);
        for (pixel, result) in pixels(first_pixel..usize::MAX, window.output).zip(results) {
            for copy in 0..multiplier {
                for_each_piece(
                    inputs,
                    #[inline(always)]
                    |first, len| {
                        let mut sums = [T::Wide::ZERO; CHANNELS];
                        window.for_each_tap(
                            pixel,
                            input.sizes,
                            #[inline(always)]
                            |[i, j], under| {
                                let mut terms = [T::Wide::ZERO; CHANNELS];
                                let terms = &mut terms[..len];
                                input.update(under, first, terms, |term, x| *term = x.widen());
                                filter.update([i, j, copy], first, terms, |term, w| {
                                    *term = *term * w.widen();
                                });
                                for (sum, &term) in sums.iter_mut().zip(&*terms) {
                                    *sum = *sum + term;
                                }
                            },
                        );
                        if multiplier == 1 {
                            for (value, &sum) in result[first..][..len].iter_mut().zip(&sums) {
                                *value = T::narrow(sum);
                            }
                        } else {
                            for (c, &sum) in sums[..len].iter().enumerate() {
                                result[(first + c) * multiplier + copy] = T::narrow(sum);
                            }
                        }
                    },
                );
            }
        }
    }
}
