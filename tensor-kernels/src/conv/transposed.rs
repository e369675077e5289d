//! The transpose of a convolution, with no allocation.

use crate::element::Float;
use crate::element::math::{Arithmetic, RunningSum};
use crate::window::Window;
use crate::{Output, Strided};

/// Fills `out` with images of these `sizes`, to which each pixel of `x` adds `filter` times itself.
pub fn transposed<T: Float>(
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    filter: Strided<'_, T>,
    [_, height, width, channels]: [usize; 4],
    window: &Window,
) {
    // The taps along `axis` that reach the coordinate `at`, each with the coordinate that it comes from.
    let taps = |axis: usize, at: usize| {
        (0..window.kernel[axis]).filter_map(move |tap| {
            let start = (at + window.pad_before[axis]).checked_sub(tap * window.dilations[axis])?;
            let (from, rest) = (start / window.strides[axis], start % window.strides[axis]);
            (rest == 0 && from < window.output[axis]).then_some((tap, from))
        })
    };
    out.extend_with(out.remaining(), |at| {
        let (pixel, channel) = (at / channels, at % channels);
        let mut sum = <T::Wide as Arithmetic>::Running::EMPTY;
        for (i, row) in taps(0, pixel / width % height) {
            for (j, column) in taps(1, pixel % width) {
                for input in 0..x.sizes[3] {
                    let value = x.data[x.position(&[pixel / width / height, row, column, input])];
                    let weight = filter.data[filter.position(&[i, j, channel, input])];
                    sum.include(value.widen().times(weight.widen()));
                }
            }
        }
        T::narrow(sum.total())
    });
}
