//! Running sums and products.

use super::WIDTH;
use super::lanes::{Slab, rewrite_lanes};
use crate::element::Number;
use crate::element::math::{Arithmetic, RunningSum};
use crate::scratch::Scratch;
use crate::{Isa, Output, Strided};

/// The running sum along `axis`: without each element itself if `exclusive`, from the end if `reverse`.
pub fn cumsum<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axis: usize,
    exclusive: bool,
    reverse: bool,
) {
    let zero = <T::Wide as Arithmetic>::Running::EMPTY;
    let advance = move |sum: &mut <T::Wide as Arithmetic>::Running, x: &mut T| {
        let before = *sum;
        sum.include(x.widen());
        *x = T::narrow(if exclusive { before } else { *sum }.total());
    };
    scan(isa, out, x, (axis, reverse), zero, advance);
}

/// The same for the product.
pub fn cumprod<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axis: usize,
    exclusive: bool,
    reverse: bool,
) {
    scan(isa, out, x, (axis, reverse), <T::Wide as Arithmetic>::ONE, move |product, x| {
        let before = *product;
        *product = before.times(x.widen());
        *x = T::narrow(if exclusive { before } else { *product });
    });
}

/// Has `advance` rewrite each element of each lane in turn, with that lane's total.
#[inline(always)]
fn scan<T: Number, A: Copy + Sync>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    (axis, reverse): (usize, bool),
    zero: A,
    advance: impl Fn(&mut A, &mut T) + Sync,
) {
    rewrite_lanes(isa, out, x, axis, 4, &|values, slab| {
        let Slab { len, width } = slab;
        let steps = (0..len).map(|i| if reverse { len - 1 - i } else { i });
        if width == 1 {
            // Each step waits for the one before, so rows go side by side.
            let mut groups = values.chunks_exact_mut(4 * len);
            for group in &mut groups {
                let mut sums = [zero; 4];
                for i in steps.clone() {
                    (0..4).for_each(|row| advance(&mut sums[row], &mut group[row * len + i]));
                }
            }
            for row in groups.into_remainder().chunks_exact_mut(len) {
                let mut sum = zero;
                steps.clone().for_each(|i| advance(&mut sum, &mut row[i]));
            }
            return;
        }
        let mut sums = Scratch::<_, WIDTH>::new();
        slab.for_each_strip(values, WIDTH, |strip, lanes| {
            let sums = sums.filled(lanes, zero);
            for i in steps.clone() {
                sums.iter_mut().zip(&mut strip[i * width..]).for_each(|(sum, x)| advance(sum, x));
            }
        });
    });
}
