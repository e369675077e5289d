//! The derivatives of softmax and of max pooling, each in one pass over memory.

use alloc::vec;

use super::isa::Vectorize;
use super::reduce::{Sum, reduce_slice};
use super::window::{Images, Window, flat, pixels};
use super::{Isa, Output, Strided, parallel};
use crate::element::Float;
use crate::element::math::{Analytic, FloatMath, Ordered, mul_no_nan};

/// Turns `g`, the gradient of `y`, into that of the rows of length `len` that `y` is the softmax of,
/// or with `log` its logarithm.
pub fn softmax<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    g: &mut [W],
    y: &[W],
    len: usize,
    log: bool,
) {
    struct Rows<'a, W>(&'a mut [W], &'a [W], usize, bool);

    impl<W: Float<Wide = W> + FloatMath> Vectorize for Rows<'_, W> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(g, y, len, log) = self;
            let mut powers = vec![W::of(0.0); if log { len } else { 0 }];
            for (g, mut p) in g.chunks_exact_mut(len).zip(y.chunks_exact(len)) {
                if log {
                    powers.iter_mut().zip(p).for_each(|(p, &y)| *p = Analytic::exp::<FMA>(y));
                    p = &powers;
                } else {
                    g.iter_mut().zip(p).for_each(|(g, &p)| *g = mul_no_nan(*g, p));
                }
                let (total, is_likely) = (reduce_slice::<W, Sum, FMA>(g), |p: &W| *p > W::of(0.75));
                let mut likely = 0u32;
                for (g, p) in g.iter_mut().zip(p) {
                    *g = *g - mul_no_nan(*p, total);
                    likely |= u32::from(is_likely(p));
                }
                // The shares add up to zero, which gives that of a likely class where its own formula cancels.
                if likely != 0
                    && let Some(at) = p.iter().position(is_likely)
                {
                    g[at] = W::of(0.0);
                    g[at] = W::of(0.0) - reduce_slice::<W, Sum, false>(g);
                }
            }
        }
    }

    if !g.is_empty() {
        let piece = parallel::piece_len(g.len(), 4).next_multiple_of(len);
        parallel::for_each_chunk(g, piece, &|start, g| {
            isa.vectorize_narrowly(Rows(g, &y[start..], len, log))
        });
    }
}

/// Fills `out` with the gradient of `images`, given `g` for their pooled `maxima`. It goes to each
/// window's first maximum, and a NaN counts as the largest.
pub fn max_pool<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut Output<'_, W>,
    [g, maxima, images]: [Strided<'_, W>; 3],
    window: &Window,
) {
    struct Image<'a, W>(&'a mut [W], usize, [Images<'a, W>; 3], &'a Window);

    impl<W: Float<Wide = W> + FloatMath> Vectorize for Image<'_, W> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(sums, image, [g, maxima, images], window) = self;
            let (channels, count) = (images.sizes[3], window.output[0] * window.output[1]);
            // The gradient that has yet to find its maximum, and room for channels that lie apart.
            let mut room = vec![W::of(0.0); 2 * channels];
            let (open, spare) = room.split_at_mut(channels);
            for pixel in pixels(image * count..(image + 1) * count, window.output) {
                g.update(pixel, open, |open, g| *open = g);
                let maxima = &maxima.data[maxima.position(pixel, 0)..][..channels];
                window.for_each_tap(
                    pixel,
                    images.sizes,
                    #[inline(always)]
                    |_, under @ [_, y, x]| {
                        let values = if images.strides[3] == 1 {
                            &images.data[images.position(under, 0)..]
                        } else {
                            images.update(under, spare, |spare, x| *spare = x);
                            &*spare
                        };
                        let sums = &mut sums[flat([0, y, x], images.sizes)..][..channels];
                        settle(sums, open, &values[..channels], maxima);
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn settle<W: FloatMath>(sums: &mut [W], open: &mut [W], values: &[W], maxima: &[W]) {
        let mut each = |at: usize, len: usize| {
            let (sums, open) = (&mut sums[at..][..len], &mut open[at..][..len]);
            let (values, maxima) = (&values[at..][..len], &maxima[at..][..len]);
            for i in 0..len {
                let wins = (values[i] == maxima[i]) | Ordered::is_nan(values[i]);
                let [taken, left] = if wins { [open[i], W::ZERO] } else { [W::ZERO, open[i]] };
                // A sum, unlike a choice, does not compile to a masked store.
                (sums[i], open[i]) = (sums[i] + taken, left + W::ZERO);
            }
        };
        let whole = values.len() - values.len() % 8;
        (0..whole).step_by(8).for_each(
            #[inline(always)]
            |at| each(at, 8),
        );
        (whole..values.len()).for_each(
            #[inline(always)]
            |at| each(at, 1),
        );
    }

    let (operands, each) =
        ([g, maxima, images].map(Images::new), images.sizes[1..].iter().product::<usize>());
    if out.remaining() > 0 {
        out.fill_pieces(
            parallel::piece_len(out.remaining(), 2).next_multiple_of(each),
            &|start, out| {
                for image in start / each..(start + out.remaining()) / each {
                    out.part(each, |out| {
                        isa.vectorize_narrowly(Image(out.fill(W::of(0.0)), image, operands, window))
                    });
                }
            },
        );
    }
}
