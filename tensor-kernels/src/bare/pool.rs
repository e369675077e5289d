//! The maximum or the mean of each window, which leaves the padding out.

use super::{Geometry, lanes};
use crate::Output;

/// How the elements under a window become one.
pub trait Fold {
    type Element: Copy;
    type State: Copy;
    const START: Self::State;

    fn step(state: Self::State, x: Self::Element) -> Self::State;
    fn finish(state: Self::State, count: u32) -> Self::Element;
}

pub struct Largest<T>(T);
pub struct Mean;
/// A mean whose halves round away from zero.
pub struct IntegerMean;

macro_rules! folds {
    ($($fold:ty: $element:ty => $state:ty, $start:expr, $step:expr, $finish:expr;)*) => {$(
        impl Fold for $fold {
            type Element = $element;
            type State = $state;
            const START: $state = $start;

            #[inline(always)]
            fn step(state: $state, x: $element) -> $state {
                $step(state, x)
            }

            #[inline(always)]
            fn finish(state: $state, count: u32) -> $element {
                $finish(state, count)
            }
        }
    )*};
}

folds! {
    Largest<i8>: i8 => i32, -128, |max: i32, x| max.max(i32::from(x)), |max, _| max as i8;
    Largest<u8>: u8 => u32, 0, |max: u32, x| max.max(u32::from(x)), |max, _| max as u8;
    Largest<f32>: f32 => f32, f32::NEG_INFINITY,
        |max, x: f32| if x > max || x.is_nan() { x } else { max }, |max, _| max;
    Mean: f32 => f32, 0.0, |sum, x| sum + x, |sum, count| sum / count as f32;
    IntegerMean: i8 => i32, 0, |sum: i32, x| sum.wrapping_add(i32::from(x)), |sum: i32, count: u32| {
        let size = (sum.unsigned_abs() + count / 2).checked_div(count).unwrap_or(0) as i8;
        if sum < 0 { size.wrapping_neg() } else { size }
    };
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
    let (mut states, mut count) = ([F::START; N], 0);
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
