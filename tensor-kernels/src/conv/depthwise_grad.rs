//! The gradients of a depthwise convolution. A term with a zero factor is zero.
//!
//! Each input channel stands for as many as the multiplier, and a pixel's channels are padded to whole
//! blocks. Every step is then a product of two runs of blocks.

use alloc::vec;
use alloc::vec::Vec;

use crate::element::Float;
use crate::element::math::{FloatMath, mul_no_nan};
use crate::isa::Vectorize;
use crate::matmul::has_nan;
use crate::narrow::Rows;
use crate::reader::read_into;
use crate::reduce::RowSums;
use crate::window::{Window, flat, pixels};
use crate::{Isa, Output, Strided, parallel};

const BLOCK: usize = 8;

/// Fills `out` with the gradient of [`depthwise`](super::depthwise)'s input.
pub fn depthwise_input_grad<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut Output<'_, W>,
    grad: Strided<'_, W>,
    filter: Strided<'_, W>,
    [_, height, width, inputs]: [usize; 4],
    window: &Window,
) {
    if out.remaining() == 0 || grad.len() == 0 || filter.len() == 0 {
        out.fill(W::of(0.0));
        return;
    }
    let (multiplier, channels, each) = (filter.sizes[3], grad.sizes[3], height * width * inputs);
    let sizes @ [.., lanes] = [1, height, width, channels.next_multiple_of(BLOCK)];
    let mut room = Padded::new(channels);
    let weights = room.part(filter, 0, filter.len());
    let piece = parallel::piece_len(out.remaining(), window.kernel[0] * window.kernel[1]);
    out.fill_pieces(piece.next_multiple_of(each), &|start, out| {
        let (mut room, mut sums) = (Padded::new(channels), Vec::new());
        for image in start / each..(start + out.remaining()) / each {
            let grad = room.image(grad, image);
            let spread = |sums: &mut [W]| {
                letting_zeros_win(isa, sums, &mut |sums, isa| {
                    Taps { step: Step::Input { sums, weights }, grad, sizes, window }.take(isa);
                });
            };
            if lanes == inputs {
                out.part(each, |out| spread(out.fill(W::of(0.0))));
                continue;
            }
            sums.clear();
            sums.resize(height * width * lanes, W::of(0.0));
            spread(&mut sums);
            // Each input channel has the first of its shares, and then the others are added.
            let (sizes, strides) =
                (&[height * width, inputs], &[lanes as isize, multiplier as isize]);
            out.part(each, |out| {
                read_into(out, Strided { data: &sums, offset: 0, sizes, strides }, 0);
                for offset in 1..multiplier {
                    let shares = Strided { data: &sums, offset, sizes, strides };
                    let apart = &[inputs as isize, 1];
                    crate::copy::update(out.written(), 0, apart, shares, |sum, &x| *sum += x);
                }
            });
        }
    });
}

/// Fills `out` with the gradient of [`depthwise`](super::depthwise)'s filter.
pub fn depthwise_filter_grad<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut Output<'_, W>,
    grad: Strided<'_, W>,
    input: Strided<'_, W>,
    [height, width, inputs, multiplier]: [usize; 4],
    window: &Window,
) {
    if out.remaining() == 0 || grad.len() == 0 || input.len() == 0 {
        out.fill(W::of(0.0));
        return;
    }
    let channels = inputs * multiplier;
    let sizes @ [.., lanes] = [1, input.sizes[1], input.sizes[2], channels.next_multiple_of(BLOCK)];
    let repeated = Strided {
        sizes: &[input.sizes, &[multiplier]].concat(),
        strides: &[input.strides, &[0]].concat(),
        ..input
    };
    let mut sums = vec![W::of(0.0); height * width * lanes];
    let [mut first, mut second] = [channels; 2].map(Padded::new);
    letting_zeros_win(isa, &mut sums, &mut |sums, isa| {
        let sums = &mut RowSums::new(sums, lanes);
        for image in 0..input.sizes[0] {
            let step = Step::Filter { sums, input: first.image(repeated, image) };
            Taps { step, grad: second.image(grad, image), sizes, window }.take(isa);
        }
    });
    sums.chunks_exact(lanes).for_each(|tap| out.extend_from_slice(&tap[..channels]));
}

/// Has `add` add to zeroed `sums` with the `isa`. If that gives a NaN, it starts again with none.
fn letting_zeros_win<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    sums: &mut [W],
    add: &mut dyn FnMut(&mut [W], Option<Isa>),
) {
    add(sums, Some(isa));
    if has_nan(isa, sums) {
        sums.fill(W::of(0.0));
        add(sums, None);
    }
}

/// Room for parts of an operand in row-major order, with each run of `channels` padded to whole blocks.
struct Padded<W> {
    channels: usize,
    copy: Vec<W>,
    padded: Vec<W>,
}

impl<W: Float> Padded<W> {
    fn new(channels: usize) -> Self {
        Self { channels, copy: Vec::new(), padded: Vec::new() }
    }

    fn image<'a>(&'a mut self, x: Strided<'a, W>, image: usize) -> &'a [W] {
        let len = x.len() / x.sizes[0];
        self.part(x, image * len, len)
    }

    #[inline(never)]
    fn part<'a>(&'a mut self, x: Strided<'a, W>, start: usize, len: usize) -> &'a [W] {
        let (run, lanes) = (self.channels, self.channels.next_multiple_of(BLOCK));
        let values = match x.as_slice() {
            Some(all) => &all[start..][..len],
            None => {
                self.copy.resize(len, W::ZERO);
                read_into(&mut Output::over(&mut self.copy), x, start);
                &self.copy
            }
        };
        if lanes == run {
            return values;
        }
        self.padded.resize(len / run * lanes, W::ZERO);
        Rows { values, apart: run, run }.write(0, &mut self.padded, lanes, 0);
        &self.padded
    }
}

enum Step<'a, 's, W: FloatMath> {
    Input { sums: &'a mut [W], weights: &'a [W] },
    Filter { sums: &'a mut RowSums<'s, W>, input: &'a [W] },
}

/// Takes the `step` for each tap of each pixel of one image.
struct Taps<'a, 's, W: FloatMath> {
    step: Step<'a, 's, W>,
    grad: &'a [W],
    /// Those of the input, with the result's padded channels.
    sizes: [usize; 4],
    window: &'a Window,
}

impl<W: FloatMath> Taps<'_, '_, W> {
    /// With no `isa`, a zero wins over an infinity or NaN.
    #[inline(never)]
    fn take(self, isa: Option<Isa>) {
        match isa {
            Some(isa) => isa.vectorize_narrowly(self),
            None => self.each(|a, b, sum| sum + mul_no_nan(a, b)),
        }
    }

    #[inline(always)]
    fn each(self, times_plus: impl Fn(W, W, W) -> W) {
        let Self { mut step, grad, sizes, window } = self;
        let (lanes, width) = (sizes[3], window.kernel[1]);
        let all = pixels(0..grad.len() / lanes, window.output);
        for (pixel, grad) in all.zip(grad.chunks_exact(lanes)) {
            window.for_each_tap(
                pixel,
                sizes,
                #[inline(always)]
                |[i, j], under| {
                    let (tap, under) = (i * width + j, flat(under, sizes));
                    let (sums, other) = match &mut step {
                        Step::Input { sums, weights } => {
                            (&mut sums[under..][..lanes], &weights[tap * lanes..][..lanes])
                        }
                        Step::Filter { sums, input } => (sums.row(tap), &input[under..][..lanes]),
                    };
                    let terms =
                        grad.as_chunks::<BLOCK>().0.iter().zip(other.as_chunks::<BLOCK>().0);
                    for (sums, (a, b)) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().zip(terms) {
                        let mut new = *sums;
                        for i in 0..BLOCK {
                            new[i] = times_plus(a[i], b[i], new[i]);
                        }
                        *sums = new;
                        // Or the compiler would fill each vector from many blocks.
                        core::hint::black_box(());
                    }
                },
            );
        }
    }
}

impl<W: FloatMath> Vectorize for Taps<'_, '_, W> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        self.each(
            #[inline(always)]
            |a, b, sum| a.times_plus::<FMA>(b, sum),
        );
    }
}
