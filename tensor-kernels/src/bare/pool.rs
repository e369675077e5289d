//! The maximum or the mean of each window, which leaves the padding out.

use super::{Geometry, lanes};
use crate::Output;
use crate::element::math::Arithmetic;
use crate::element::{Float, Real, cast};
use crate::reduce::{Max, Reducer};

/// How the elements under a window become one.
pub trait Fold {
    type Element: Copy;
    type State: Copy;
    const START: Self::State;

    fn step(state: Self::State, x: Self::Element) -> Self::State;
    fn finish(state: Self::State, count: u32) -> Self::Element;
}

pub struct Largest<T>(T);

impl<T: Real> Fold for Largest<T> {
    type Element = T;
    type State = <Max as Reducer<T>>::Acc;
    const START: Self::State = <Max as Reducer<T>>::IDENTITY;

    #[inline(always)]
    fn step(max: Self::State, x: T) -> Self::State {
        <Max as Reducer<T>>::combine(max, Max::lift(&x))
    }

    #[inline(always)]
    fn finish(max: Self::State, count: u32) -> T {
        Max::finish(max, count as usize)
    }
}

/// Its state is the sum, and a sum of smaller terms in case that overflows.
pub struct Mean<T>(T);

impl<T: Float> Fold for Mean<T> {
    type Element = T;
    type State = [T::Wide; 2];
    const START: Self::State = [T::Wide::ZERO; 2];

    #[inline(always)]
    fn step([sum, small]: Self::State, x: T) -> Self::State {
        [sum + x.widen(), small + x.widen() * cast(1.0 / MORE_THAN_ANY_COUNT)]
    }

    #[inline(always)]
    fn finish([sum, small]: Self::State, count: u32) -> T {
        let is_finite = sum.minus(sum) == T::Wide::ZERO;
        T::narrow(if is_finite {
            sum / cast(count)
        } else {
            small / cast(count) * cast(MORE_THAN_ANY_COUNT)
        })
    }
}

const MORE_THAN_ANY_COUNT: f32 = 4_294_967_296.0;

/// A mean whose halves round away from zero.
pub struct IntegerMean;

impl Fold for IntegerMean {
    type Element = i8;
    type State = i32;
    const START: i32 = 0;

    #[inline(always)]
    fn step(sum: i32, x: i8) -> i32 {
        sum.wrapping_add(x.into())
    }

    #[inline(always)]
    fn finish(sum: i32, count: u32) -> i8 {
        let size = (sum.unsigned_abs() + count / 2).checked_div(count).unwrap_or(0) as i8;
        if sum < 0 { size.wrapping_neg() } else { size }
    }
}

/// Fills `out` with the pool of `x`. The checks vanish where the sizes are constants.
#[inline(always)]
pub fn pool_slices<F: Fold>(
    geometry: &Geometry,
    out: &mut Output<'_, F::Element>,
    x: &[F::Element],
) {
    let len = out.remaining();
    assert!(geometry.fits(x.len(), len) && geometry.outputs == geometry.input[3]);
    // SAFETY: the lengths were just checked, and the kernel writes a value to every slot.
    unsafe {
        pool::<F>(geometry, out.spare().as_mut_ptr().cast(), x.as_ptr());
        out.advance(len);
    }
}

/// # Safety
///
/// Both must be as long as `geometry` says, with the same channels, and must not overlap.
#[inline(never)]
pub unsafe fn pool<F: Fold>(geometry: &Geometry, mut out: *mut F::Element, x: *const F::Element) {
    let channels = geometry.outputs;
    geometry.for_each_pixel(
        #[inline(always)]
        |image, corner| {
            let mut channel = 0;
            while channel < channels {
                let (out, x) = (out.wrapping_add(channel), x.wrapping_add(image + channel));
                // SAFETY: the strip ends within the channels.
                channel += unsafe {
                    match channels - channel {
                        4.. => strip::<F, 4>(geometry, corner, out, x),
                        _ => strip::<F, 1>(geometry, corner, out, x),
                    }
                };
            }
            out = out.wrapping_add(channels);
        },
    );
}

/// Writes `N` channels of one pixel, and returns `N`.
#[inline(always)]
unsafe fn strip<F: Fold, const N: usize>(
    geometry: &Geometry,
    corner: [usize; 2],
    out: *mut F::Element,
    x: *const F::Element,
) -> usize {
    let (mut states, mut count) = (const { [F::START; N] }, 0);
    geometry.for_each_tap(
        corner,
        #[inline(always)]
        |pixel| {
            if let Some(pixel) = pixel {
                count += 1;
                // SAFETY: the pixel is inside the image, and has these channels.
                lanes!(lane < N => unsafe { states[lane] = F::step(states[lane], *x.add(pixel + lane)) });
            }
        },
    );
    // SAFETY: the result's pixel has these channels.
    lanes!(lane < N => unsafe { out.add(lane).write(F::finish(states[lane], count)) });
    N
}
