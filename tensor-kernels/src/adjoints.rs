//! The derivatives of softmax, `select` and attention, each in one pass over memory.

use alloc::vec;
use core::hint::select_unpredictable;

use super::isa::Vectorize;
use super::matmul::{let_zeros_win, matmul};
use super::reader::{CHUNK, Reader};
use super::reduce::{Sum, Weights, reduce_slice};
use super::{Isa, Output, Strided, parallel};
use crate::element::Float;
use crate::element::math::{Analytic, FloatMath, mul_no_nan};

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
                    *g -= mul_no_nan(*p, total);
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
            isa.vectorize(Rows(g, &y[start..], len, log))
        });
    }
}

/// Zeroes each element of `g` whose element of `mask` is not `kept`.
pub fn masked<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    g: &mut [W],
    mask: Strided<'_, bool>,
    kept: bool,
) {
    struct Loop<'a, W>(&'a mut [W], &'a [bool], bool);

    impl<W: FloatMath> Vectorize for Loop<'_, W> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            // Without this sum, which changes nothing, the choice compiles to a slow masked store.
            let (Self(g, mask, kept), nothing) = (self, core::hint::black_box(W::of(-0.0)));
            g.iter_mut().zip(mask).for_each(|(g, &holds)| {
                *g = select_unpredictable(holds == kept, *g, W::ZERO) + nothing
            });
        }
    }

    parallel::split(g, 1, |start, g| {
        let mut mask = Reader::new(mask);
        for (at, g) in (start..).step_by(CHUNK).zip(g.chunks_mut(CHUNK)) {
            let mask = mask.read(at, g.len());
            isa.vectorize_narrowly(Loop(g, mask, kept));
        }
    });
}

/// Fills `out` with the gradients of the queries, the keys and the values of each head from `first`
/// on. The operands are stacks of those and of the result's gradient, and no size is zero.
///
/// A head's scores are computed again, and never leave the cache unless they outgrow it.
pub fn attention<W: Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut Output<'_, W>,
    stacks: [Strided<'_, W>; 4],
    first: usize,
    causal: bool,
    scale: W,
) {
    #[inline(never)]
    fn product<W: Float<Wide = W> + FloatMath>(
        isa: Isa,
        out: &mut Output<'_, W>,
        x: [(Strided<'_, W>, bool); 2],
    ) {
        let layouts = x.map(|(x, turned)| {
            let [a, b] = [usize::from(turned), usize::from(!turned)];
            ([x.sizes[a], x.sizes[b]], [x.strides[a], x.strides[b]])
        });
        let [a, b] =
            [0, 1].map(|at| Strided { sizes: &layouts[at].0, strides: &layouts[at].1, ..x[at].0 });
        out.part(a.sizes[0] * b.sizes[1], |out| {
            matmul(isa, out, a, b, None);
            let_zeros_win(isa, out.written(), a, b);
        });
    }

    let batch = stacks[0].sizes.len() - 2;
    let sizes @ &[asking, asked] = &[stacks[0].sizes[batch], stacks[1].sizes[batch]];
    let strides = &[asked as isize, 1];
    let mut room = vec![W::of(0.0); 2 * asking * asked];
    let (scores, weights) = room.split_at_mut(asking * asked);
    let mut head = first;
    while out.remaining() > 0 {
        let [queries, keys, values, g] = stacks.map(|x| {
            let (mut offset, mut rest) = (x.offset, head);
            for axis in (0..batch).rev() {
                offset =
                    offset.wrapping_add_signed((rest % x.sizes[axis]) as isize * x.strides[axis]);
                rest /= x.sizes[axis];
            }
            Strided { data: x.data, offset, sizes: &x.sizes[batch..], strides: &x.strides[batch..] }
        });
        product(isa, &mut Output::over(scores), [(queries, false), (keys, true)]);
        let kernel = Weights { len: asked, scale: scale.to_f64(), causal, may_be_hidden: false };
        if kernel.suit::<W>(isa) {
            kernel.fill(isa, &mut Output::over(weights), scores);
        } else {
            for (query, row) in scores.chunks_exact_mut(asked).enumerate() {
                let (seen, hidden) =
                    row.split_at_mut(if causal { asked + query + 1 - asking } else { asked });
                seen.iter_mut().for_each(|score| *score *= scale);
                hidden.fill(W::of(f64::NEG_INFINITY));
            }
            let all = Strided { data: &*scores, offset: 0, sizes, strides };
            super::reduce::softmax(isa, &mut Output::over(weights), all, 1, false);
        }
        product(isa, &mut Output::over(scores), [(g, false), (values, true)]);
        softmax(isa, scores, weights, asked, false);

        let [shares, weights] =
            [&*scores, &*weights].map(|data| Strided { data, offset: 0, sizes, strides });
        let start = out.written().len();
        product(isa, out, [(shares, false), (keys, false)]);
        product(isa, out, [(shares, true), (queries, false)]);
        out.written()[start..].iter_mut().for_each(|share| *share *= scale);
        product(isa, out, [(weights, true), (g, false)]);
        head += 1;
    }
}
