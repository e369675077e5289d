//! Loops over row-major images that check nothing, for sizes that were proved while compiling.
//!
//! They need no buffer and little stack, reach no panic, and take their sizes as values, so that a
//! program has one copy of each. Their lanes are written out, and so stay in registers at any
//! optimisation level.
#![allow(unsafe_code)]

mod convolve;
#[cfg(dsp)]
mod dsp;
mod pool;
#[cfg(test)]
pub(crate) mod tests;

pub use convolve::{Floats, Integers, Terms, convolve, convolve_slices};
pub use pool::{Fold, IntegerMean, Largest, Mean, pool, pool_slices};

use crate::window::Window;

/// The sizes of a convolution or a pool over NHWC images.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub input: [usize; 4],
    /// The channels of the result.
    pub outputs: usize,
    /// The input channels that feed each output: all of them, or those of its group.
    pub depth: usize,
    /// The outputs that each group of inputs feeds.
    pub share: usize,
    pub window: Window,
}

impl Geometry {
    /// For this many `groups`, which must divide the channels of the input and of the result.
    #[inline(always)]
    pub const fn new(input: [usize; 4], outputs: usize, groups: usize, window: Window) -> Self {
        let groups = if groups == 0 { 1 } else { groups };
        Self { input, outputs, depth: input[3] / groups, share: outputs / groups, window }
    }

    /// A product of `[rows, depth]` by `[depth, columns]`.
    #[inline(always)]
    pub const fn product(rows: usize, depth: usize, columns: usize) -> Self {
        let (one, output) = ([1; 2], [1, rows]);
        let window =
            Window { kernel: one, strides: one, dilations: one, pad_before: [0; 2], output };
        Self::new([1, 1, rows, depth], columns, 1, window)
    }

    /// The pixels of the result.
    #[inline(always)]
    pub const fn pixels(&self) -> usize {
        self.input[0] * self.window.output[0] * self.window.output[1]
    }

    #[inline(always)]
    pub const fn taps(&self) -> usize {
        self.window.kernel[0] * self.window.kernel[1]
    }

    /// Whether the groups tile both sets of channels, and the images and the result have these lengths.
    #[inline(always)]
    fn fits(&self, input: usize, output: usize) -> bool {
        #[inline(always)]
        fn len(sizes: [usize; 4]) -> Option<usize> {
            match sizes {
                [0, ..] | [_, 0, ..] | [.., 0, _] | [.., 0] => Some(0),
                [a, b, c, d] => a.checked_mul(b)?.checked_mul(c)?.checked_mul(d),
            }
        }
        let [rows, columns] = self.window.output;
        let groups = self.outputs.checked_div(self.share).unwrap_or(0);
        groups * self.share == self.outputs
            && (groups == 0 || groups.checked_mul(self.depth) == Some(self.input[3]))
            && len(self.input) == Some(input)
            && len([self.input[0], rows, columns, self.outputs]) == Some(output)
    }

    /// Calls `visit` for each pixel of the result, in order, with where its image starts and with the
    /// corner of its window. A coordinate in the padding before the image has wrapped around.
    #[inline(always)]
    pub(crate) fn for_each_pixel(&self, mut visit: impl FnMut(usize, [usize; 2])) {
        let Window { strides, pad_before, output, .. } = self.window;
        let [batch, height, width, channels] = self.input;
        let corner = |axis: usize, at: usize| (at * strides[axis]).wrapping_sub(pad_before[axis]);
        for image in 0..batch {
            for y in 0..output[0] {
                for x in 0..output[1] {
                    visit(image * height * width * channels, [corner(0, y), corner(1, x)]);
                }
            }
        }
    }

    /// Calls `visit` for each tap of the window at `corner`, in order, with the start of the pixel
    /// under it within the image, unless that is padding.
    #[inline(always)]
    pub(crate) fn for_each_tap(
        &self,
        [top, left]: [usize; 2],
        mut visit: impl FnMut(Option<usize>),
    ) {
        let Window { kernel, dilations, .. } = self.window;
        let [_, height, width, channels] = self.input;
        let mut y = top;
        for _ in 0..kernel[0] {
            let (row, limit) = (y.wrapping_mul(width), if y < height { width } else { 0 });
            let mut x = left;
            for _ in 0..kernel[1] {
                visit(if x < limit { Some((row + x) * channels) } else { None });
                x = x.wrapping_add(dilations[1]);
            }
            y = y.wrapping_add(dilations[0]);
        }
    }
}

/// Runs the body for each lane below a count of at most 16, written out rather than as a loop.
macro_rules! lanes {
    ($lane:ident < $count:expr => $body:expr) => {
        $crate::bare::lanes!(@ $lane, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@ $lane:ident, $count:expr, $body:expr, $($at:literal)*) => {{$(
        #[allow(unconditional_panic, reason = "a lane past the count is never run")]
        if const { $at < $count } {
            let $lane: usize = $at;
            $body;
        }
    )*}};
}
pub(crate) use lanes;
