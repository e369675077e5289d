//! Convolution with an HWIO filter, a strip of output channels at a time.

use super::{Geometry, lanes};
use crate::Output;
use crate::element::Float;
use crate::element::math::Arithmetic;
use crate::int8::{Levels, Scale};

/// How the terms of a convolution are summed, and what becomes of the sum.
///
/// # Safety
///
/// [`head`](Self::head) must return at most its `depth`.
pub unsafe trait Terms {
    type Element: Copy;
    type Sum: Arithmetic;
    /// The sums that the registers hold beside the operands.
    const LANES: usize;

    fn input(&self, x: Self::Element) -> Self::Sum;
    fn weight(w: Self::Element) -> Self::Sum;

    /// Adds to `sums` the terms of as many of the first `depth` inputs as it has a faster way for, and
    /// returns that number.
    ///
    /// # Safety
    ///
    /// Each input must have a row of weights, `stride` after the last, with one for each sum.
    #[inline(always)]
    unsafe fn head<const N: usize>(
        &self,
        _sums: &mut [Self::Sum; N],
        _x: *const Self::Element,
        _depth: usize,
        _weights: *const Self::Element,
        _stride: usize,
    ) -> usize {
        0
    }

    /// Whether it has what it needs for this many output channels.
    fn serves(&self, outputs: usize) -> bool;

    /// # Safety
    ///
    /// It must serve more channels than `channel`.
    unsafe fn finish(&self, sum: Self::Sum, channel: usize) -> Self::Element;
}

/// Plain sums.
pub struct Floats<T>(core::marker::PhantomData<T>);

impl<T> Floats<T> {
    pub const NEW: Self = Self(core::marker::PhantomData);
}

// SAFETY: `head` returns 0.
unsafe impl<T: Float> Terms for Floats<T> {
    type Element = T;
    type Sum = T::Wide;
    const LANES: usize =
        if cfg!(all(target_os = "none", not(target_abi = "eabihf"))) { 4 } else { 16 };

    #[inline(always)]
    fn input(&self, x: T) -> T::Wide {
        x.widen()
    }

    #[inline(always)]
    fn weight(w: T) -> T::Wide {
        w.widen()
    }

    #[inline(always)]
    fn serves(&self, _: usize) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn finish(&self, sum: T::Wide, _: usize) -> T {
        T::narrow(sum)
    }
}

/// Sums of quantised terms in 32 bits, each with its channel's bias, and rescaled to 8 bits.
pub struct Integers<'a, S> {
    pub input_zero: i8,
    /// Each of these two has one for each channel, or one for all.
    pub biases: &'a [i32],
    pub scales: &'a [S],
    pub output: Levels,
}

// SAFETY: `head` returns 0, or `depth` rounded down.
unsafe impl<S: Scale> Terms for Integers<'_, S> {
    type Element = i8;
    type Sum = i32;
    const LANES: usize = if cfg!(target_os = "none") { 4 } else { 16 };

    #[inline(always)]
    fn input(&self, x: i8) -> i32 {
        i32::from(x) - i32::from(self.input_zero)
    }

    #[inline(always)]
    fn weight(w: i8) -> i32 {
        w.into()
    }

    #[cfg(dsp)]
    #[inline(always)]
    unsafe fn head<const N: usize>(
        &self,
        sums: &mut [i32; N],
        x: *const i8,
        depth: usize,
        weights: *const i8,
        stride: usize,
    ) -> usize {
        let count = if N == 4 { depth & !3 } else { 0 };
        if count > 0 {
            // SAFETY: the caller answers for the memory.
            unsafe {
                super::dsp::four_sums(sums, [x, x.add(count)], self.input_zero, weights, stride)
            };
        }
        count
    }

    #[inline(always)]
    fn serves(&self, outputs: usize) -> bool {
        let serves = |len| len == outputs || len == 1;
        serves(self.biases.len()) && serves(self.scales.len())
    }

    #[inline(always)]
    unsafe fn finish(&self, sum: i32, channel: usize) -> i8 {
        let own = |len| if len == 1 { 0 } else { channel };
        // SAFETY: `serves` says that both are there.
        let (bias, scale) = unsafe {
            (
                *self.biases.get_unchecked(own(self.biases.len())),
                *self.scales.get_unchecked(own(self.scales.len())),
            )
        };
        self.output.place(scale.apply(sum.wrapping_add(bias)))
    }
}

/// Fills `out` with the convolution of `x`. The checks vanish where the sizes are constants.
#[inline(always)]
pub fn convolve_slices<T: Terms>(
    geometry: &Geometry,
    terms: &T,
    out: &mut Output<'_, T::Element>,
    x: &[T::Element],
    filter: &[T::Element],
) {
    let (len, [rows, columns]) = (out.remaining(), geometry.window.kernel);
    let weights = rows.saturating_mul(columns).saturating_mul(geometry.depth);
    assert!(geometry.fits(x.len(), len) && terms.serves(geometry.outputs));
    assert!(weights.checked_mul(geometry.outputs) == Some(filter.len()));
    // SAFETY: the lengths were just checked, and the kernel writes a value to every slot.
    unsafe {
        convolve(geometry, terms, out.spare().as_mut_ptr().cast(), x.as_ptr(), filter.as_ptr());
        out.advance(len);
    }
}

/// Writes the convolution of `x` with a filter of `[rows, columns, depth, outputs]`.
///
/// # Safety
///
/// The three must be as long as `geometry` says, `out` must overlap neither operand, and `terms` must
/// serve the outputs.
#[inline(always)]
pub unsafe fn convolve<T: Terms>(
    geometry: &Geometry,
    terms: &T,
    out: *mut T::Element,
    x: *const T::Element,
    filter: *const T::Element,
) {
    // SAFETY: the caller answers for both.
    unsafe {
        match geometry.depth == 1 && geometry.share == 1 {
            true => in_strips::<T, true>(geometry, terms, out, x, filter),
            false => in_strips::<T, false>(geometry, terms, out, x, filter),
        }
    }
}

/// If `OWN`, each output has an input channel of its own, and a strip may cross the groups.
#[inline(never)]
unsafe fn in_strips<T: Terms, const OWN: bool>(
    geometry: &Geometry,
    terms: &T,
    mut out: *mut T::Element,
    x: *const T::Element,
    filter: *const T::Element,
) {
    let share = if OWN { geometry.outputs } else { geometry.share };
    geometry.for_each_pixel(
        #[inline(always)]
        |image, corner| {
            let (mut x, mut channel, mut end) = (x.wrapping_add(image), 0, share);
            while channel < geometry.outputs {
                let strip = Strip { geometry, terms, out, x, filter, corner, channel };
                // SAFETY: the strip ends within its group, whose inputs start at `x`.
                channel += unsafe {
                    match end - channel {
                        16.. if const { T::LANES >= 16 } => strip.write::<16, OWN>(),
                        8.. if const { T::LANES >= 8 } => strip.write::<8, OWN>(),
                        4.. => strip.write::<4, OWN>(),
                        _ => strip.write::<1, OWN>(),
                    }
                };
                if channel == end {
                    (x, end) = (x.wrapping_add(geometry.depth), end + share);
                }
            }
            out = out.wrapping_add(geometry.outputs);
        },
    );
}

/// Some neighbouring channels of one pixel of the result.
struct Strip<'a, T: Terms> {
    geometry: &'a Geometry,
    terms: &'a T,
    out: *mut T::Element,
    x: *const T::Element,
    filter: *const T::Element,
    corner: [usize; 2],
    channel: usize,
}

impl<T: Terms> Strip<'_, T> {
    /// Writes `N` channels, and returns `N`.
    #[inline(always)]
    unsafe fn write<const N: usize, const OWN: bool>(self) -> usize {
        let Self { geometry, terms, out, x, filter, corner, channel } = self;
        let (depth, outputs) = (if OWN { 1 } else { geometry.depth }, geometry.outputs);
        let (mut sums, mut weights) = ([T::Sum::ZERO; N], filter.wrapping_add(channel));
        geometry.for_each_tap(
            corner,
            #[inline(always)]
            |pixel| {
                let Some(pixel) = pixel else {
                    return weights = weights.wrapping_add(depth * outputs);
                };
                let mut at = x.wrapping_add(pixel + if OWN { channel } else { 0 });
                let end = at.wrapping_add(depth);
                // SAFETY: as below.
                let done = unsafe { terms.head(&mut sums, at, depth, weights, outputs) };
                (at, weights) = (at.wrapping_add(done), weights.wrapping_add(done * outputs));
                while at != end {
                    // SAFETY: the pixel is inside the image, and the strip inside the filter's row.
                    lanes!(lane < N => unsafe {
                        let x = terms.input(*at.add(if OWN { lane } else { 0 }));
                        sums[lane] = sums[lane].plus(x.times(T::weight(*weights.add(lane))));
                    });
                    (at, weights) = (at.wrapping_add(1), weights.wrapping_add(outputs));
                }
            },
        );
        // SAFETY: the strip's channels are channels of the result.
        lanes!(lane < N => unsafe {
            out.add(channel + lane).write(terms.finish(sums[lane], channel + lane))
        });
        N
    }
}
