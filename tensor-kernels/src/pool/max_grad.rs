//! The gradient of max pooling, in one pass over memory.

use core::hint::select_unpredictable;

use crate::element::Float;
use crate::element::math::{FloatMath, Ordered};
use crate::isa::Vectorize;
use crate::simd::prefetch;
use crate::window::{CHANNELS, Images, Window, flat, pixels};
use crate::{Isa, Output, Strided, parallel};

/// The bytes in a line of the cache, and how many ahead the images are fetched.
const LINE: usize = 64;
const AHEAD: usize = 8 << 10;

/// Fills `out` with the gradient of `images`, given `g` for their pooled `maxima`. It goes to each
/// window's first maximum, and a NaN counts as the largest.
pub fn max_pool_grad<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut Output<'_, W>,
    [g, maxima, images]: [Strided<'_, W>; 3],
    window: &Window,
) {
    if out.remaining() == 0 {
        return;
    }
    let [g, maxima, images] = &[g, maxima, images].map(Images::new);
    let each = images.sizes[1..].iter().product::<usize>();
    let piece = parallel::piece_len(out.remaining(), 2).next_multiple_of(each);
    out.fill_pieces(piece, &|start, out| {
        for image in start / each..(start + out.remaining()) / each {
            out.part(each, |out| {
                let sums = out.fill(W::of(0.0));
                isa.vectorize_narrowly(Image { sums, image, g, maxima, images, window });
            });
        }
    });
}

struct Image<'a, W> {
    sums: &'a mut [W],
    image: usize,
    g: &'a Images<'a, W>,
    maxima: &'a Images<'a, W>,
    images: &'a Images<'a, W>,
    window: &'a Window,
}

impl<W: FloatMath> Vectorize for Image<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(mut self) {
        let (channels, output) = (self.images.sizes[3], self.window.output);
        let (count, spare) = (output[0] * output[1], &mut [W::ZERO; CHANNELS]);
        for pixel in pixels(self.image * count..(self.image + 1) * count, output) {
            let mut first = 0;
            while channels - first >= CHANNELS {
                first += self.settle::<CHANNELS>(pixel, first, spare);
            }
            while channels - first >= 8 {
                first += self.settle::<8>(pixel, first, spare);
            }
            if channels - first >= 4 {
                first += self.settle::<4>(pixel, first, spare);
            }
            match channels - first {
                0 => {}
                1 => self.settle_rest::<1>(pixel, first),
                2 => self.settle_rest::<2>(pixel, first),
                _ => self.settle_rest::<3>(pixel, first),
            }
        }
    }
}

impl<W: FloatMath> Image<'_, W> {
    /// Gives the gradients of `N` channels of a pixel to their maxima, and returns `N`.
    #[inline(always)]
    fn settle<const N: usize>(
        &mut self,
        pixel: [usize; 3],
        first: usize,
        spare: &mut [W; CHANNELS],
    ) -> usize {
        let Self { ref mut sums, g, maxima, images, window, .. } = *self;
        // The gradient that has yet to find its maximum.
        let (mut open, mut max) = ([W::ZERO; N], [W::ZERO; N]);
        open.copy_from_slice(g.piece(pixel, first, N, spare));
        max.copy_from_slice(maxima.piece(pixel, first, N, spare));
        window.for_each_tap(
            pixel,
            images.sizes,
            #[inline(always)]
            |_, under @ [_, y, x]| {
                let values = images.piece(under, first, N, spare);
                // The images were last read in the forward pass, and have left the cache.
                values
                    .chunks(LINE / size_of::<W>())
                    .for_each(|line| prefetch(line.as_ptr().wrapping_byte_add(AHEAD)));
                let sums = &mut sums[flat([0, y, x], images.sizes) + first..][..N];
                // All are loaded before any is stored, so that the compiler need not fear an overlap.
                let mut new = [W::ZERO; N];
                for i in 0..N {
                    let wins = (values[i] == max[i]) | Ordered::is_nan(values[i]);
                    new[i] = sums[i] + select_unpredictable(wins, open[i], W::ZERO);
                    open[i] = select_unpredictable(wins, W::ZERO, open[i]);
                }
                sums.copy_from_slice(&new);
            },
        );
        N
    }

    /// The same for too few channels for a vector. A choice between single floats would be a
    /// branch, so this chooses places.
    #[inline(always)]
    fn settle_rest<const N: usize>(&mut self, pixel: [usize; 3], first: usize) {
        let Self { ref mut sums, g, maxima, images, window, .. } = *self;
        let mut places = [usize::MAX; N];
        let max: [W; N] = core::array::from_fn(|i| maxima.get(pixel, first + i));
        window.for_each_tap(
            pixel,
            images.sizes,
            #[inline(always)]
            |_, under @ [_, y, x]| {
                for i in 0..N {
                    let value = images.get(under, first + i);
                    let wins = (value == max[i]) | Ordered::is_nan(value);
                    let place =
                        select_unpredictable(wins, flat([0, y, x], images.sizes), usize::MAX);
                    places[i] = places[i].min(place);
                }
            },
        );
        for (channel, place) in (first..).zip(places).filter(|own| own.1 != usize::MAX) {
            sums[place + channel] = sums[place + channel] + g.get(pixel, channel);
        }
    }
}
