//! Layer and batch normalisation under a gradient: the moments, the result and its derivative.
//!
//! The elements are rows of one value for each feature. A layer norm takes the moments of each row,
//! and a batch norm those of each feature.

use alloc::vec;
use alloc::vec::Vec;

use super::isa::Vectorize;
use super::reduce::{FAN_IN, Sum, reduce_slice};
use super::{Isa, Output};
use crate::element::Float;
use crate::element::math::{Analytic, FloatMath};

/// The mean of some elements, and one over their deviation.
pub type Moments<W> = [W; 2];

#[derive(Clone, Copy)]
pub struct Norm<'a, W> {
    pub x: &'a [W],
    /// One for each feature. There is at least one, and at least one row.
    pub gain: &'a [W],
    /// Whether the moments are those of each feature, and not of each row.
    pub of_features: bool,
    /// Where `x` is only a part of a batch, this replaces each term with its sum over all the parts.
    pub add_up: Option<&'a dyn Fn(&mut [f64])>,
}

impl<W: Float<Wide = W> + FloatMath> Norm<'_, W> {
    /// Fills `out` with the result, and returns the moments and the variances.
    pub fn apply(
        self,
        isa: Isa,
        out: &mut Output<'_, W>,
        bias: &[W],
        epsilon: W,
    ) -> (Vec<Moments<W>>, Vec<W>) {
        isa.vectorize_narrowly(Forward { norm: self, out, bias, epsilon })
    }

    /// Turns `g`, the gradient of the result, into that of `x`. Returns the gain's and the bias's.
    pub fn pull_back(self, isa: Isa, g: &mut [W], moments: &[Moments<W>]) -> [Vec<W>; 2] {
        isa.vectorize_narrowly(Backward { norm: self, g, moments })
    }

    /// The elements that one loop takes. Few features are taken several rows at a time.
    fn width(&self) -> usize {
        let features = self.gain.len();
        if self.of_features { (1024 / features).max(1) * features } else { features }
    }

    /// `value` of each feature, for each row of a [`width`](Self::width).
    #[inline(never)]
    fn repeated(&self, value: &dyn Fn(usize) -> W) -> Vec<W> {
        Vec::from_iter((0..self.gain.len()).map(value)).repeat(self.width() / self.gain.len())
    }
}

/// The mean and the variance, from the mean distance from `origin` and the mean of its square.
#[inline]
fn centred(origin: f64, [offset, square]: [f64; 2]) -> [f64; 2] {
    let variance = square - offset * offset;
    [origin + offset, if variance < 0.0 { 0.0 } else { variance }]
}

/// Turns the mean and the variance of each feature, over so many `rows`, into those of all the parts.
#[inline(never)]
fn pool(add_up: &dyn Fn(&mut [f64]), rows: f64, found: &mut [[f64; 2]]) {
    let own = found.to_vec();
    found.fill([0.0; 2]);
    // Distances are taken from zero, and again from the mean if its square would cancel.
    for _ in 0..2 {
        let terms = own.iter().zip(&*found).flat_map(|([mean, variance], [origin, _])| {
            [mean - origin, (mean - origin) * (mean - origin) + variance]
        });
        let mut sums: Vec<f64> = terms.chain([1.0]).map(|term| term * rows).collect();
        add_up(&mut sums);
        let (total, mut is_close) = (sums[2 * own.len()].max(1.0), true);
        for (found, sums) in found.iter_mut().zip(sums.as_chunks().0) {
            let [offset, square] = sums.map(|sum| sum / total);
            *found = centred(found[0], [offset, square]);
            is_close &= square - offset * offset >= 1e-3 * square;
        }
        if is_close {
            break;
        }
    }
}

/// Two sums for each feature, whose error does not grow with the number of rows.
struct Sums<W> {
    recent: [Vec<W>; 2],
    count: usize,
    totals: [Vec<f64>; 2],
}

impl<W: Float<Wide = W> + FloatMath> Sums<W> {
    #[inline(never)]
    fn new(norm: &Norm<'_, W>) -> Self {
        let (recent, totals) = (vec![W::of(0.0); norm.width()], vec![0.0; norm.gain.len()]);
        Self { recent: [recent.clone(), recent], count: 0, totals: [totals.clone(), totals] }
    }

    /// The places for the next `len` terms of each.
    #[inline(always)]
    fn next(&mut self, len: usize) -> [&mut [W]; 2] {
        self.count += 1;
        if self.count.is_multiple_of(FAN_IN) {
            self.settle();
        }
        let [first, second] = &mut self.recent;
        [&mut first[..len], &mut second[..len]]
    }

    #[inline(never)]
    fn settle(&mut self) -> &[Vec<f64>; 2] {
        for (recent, totals) in self.recent.iter_mut().zip(&mut self.totals) {
            for row in recent.chunks_exact(totals.len()) {
                totals.iter_mut().zip(row).for_each(|(total, term)| *total += term.to_f64());
            }
            recent.fill(W::of(0.0));
        }
        &self.totals
    }
}

struct Forward<'a, 'o, W> {
    norm: Norm<'a, W>,
    out: &'a mut Output<'o, W>,
    bias: &'a [W],
    epsilon: W,
}

impl<W: Float<Wide = W> + FloatMath> Vectorize for Forward<'_, '_, W> {
    type Output = (Vec<Moments<W>>, Vec<W>);

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Self::Output {
        let Self { norm: norm @ Norm { x, gain, of_features, add_up }, out, bias, epsilon } = self;
        let (width, mut moments, mut variances) = (norm.width(), Vec::new(), Vec::new());
        let mut note = |mean: W, variance: W| {
            variances.push(variance);
            moments.push([mean, W::of(1.0) / Analytic::sqrt(variance + epsilon)]);
            moments[moments.len() - 1]
        };
        if !of_features {
            let (mut squares, bias, count) =
                (vec![W::of(0.0); width], &bias[..width], W::of(width as f64));
            for x in x.chunks_exact(width) {
                let mean = reduce_slice::<W, Sum, FMA>(x) / count;
                squares
                    .iter_mut()
                    .zip(x)
                    .for_each(|(square, &x)| *square = (x - mean) * (x - mean));
                let ([_, scale], gain) =
                    (note(mean, reduce_slice::<W, Sum, FMA>(&squares) / count), &gain[..width]);
                out.extend_with(
                    width,
                    #[inline(always)]
                    |i| (x[i] - mean) * scale * gain[i] + bias[i],
                );
            }
            return (moments, variances);
        }
        // Distances are taken from the mean of the first rows. If that is so far off that its share of
        // their squares would cancel, they are taken again from the true one.
        let mut mean = norm.repeated(&|_| W::of(0.0));
        for round in 0..3 {
            let x = &x[..if round == 0 { x.len().min(4 * width) } else { x.len() }];
            let (rows, mut sums) = ((x.len() / gain.len()) as f64, Sums::new(&norm));
            for x in x.chunks(width) {
                let ([plain, squares], mean) = (sums.next(x.len()), &mean[..x.len()]);
                for i in 0..x.len() {
                    let distance = x[i] - mean[i];
                    (plain[i], squares[i]) =
                        (plain[i] + distance, squares[i] + distance * distance);
                }
            }
            let [plain, squares] = sums.settle();
            let mut found: Vec<[f64; 2]> =
                (0..gain.len()).map(|at| [plain[at] / rows, squares[at] / rows]).collect();
            let is_close = found.iter().all(|&[offset, square]| offset * offset <= 0.75 * square);
            for (found, origin) in found.iter_mut().zip(&mean) {
                *found = centred(origin.to_f64(), *found);
            }
            let is_last = round == 2 || round == 1 && is_close;
            if is_last && let Some(add_up) = add_up {
                pool(add_up, rows, &mut found);
            }
            mean = norm.repeated(&|at| W::of(found[at][0]));
            if is_last {
                found.iter().for_each(|&[mean, variance]| _ = note(W::of(mean), W::of(variance)));
                break;
            }
        }
        let (scale, bias) =
            (norm.repeated(&|at| moments[at][1] * gain[at]), norm.repeated(&|at| bias[at]));
        for x in x.chunks(width) {
            let (mean, scale, bias) = (&mean[..x.len()], &scale[..x.len()], &bias[..x.len()]);
            out.extend_with(
                x.len(),
                #[inline(always)]
                |i| (x[i] - mean[i]) * scale[i] + bias[i],
            );
        }
        (moments, variances)
    }
}

struct Backward<'a, W> {
    norm: Norm<'a, W>,
    g: &'a mut [W],
    moments: &'a [Moments<W>],
}

impl<W: Float<Wide = W> + FloatMath> Vectorize for Backward<'_, W> {
    type Output = [Vec<W>; 2];

    /// With `z` the normalised elements and `h = g * gain`, the gradient is the scale times
    /// `h - mean(h) - z * mean(h * z)`.
    #[inline(always)]
    fn run<const FMA: bool>(self) -> [Vec<W>; 2] {
        let Self { norm: norm @ Norm { x, gain, of_features, add_up }, g, moments } = self;
        let (width, mut sums) = (norm.width(), Sums::new(&norm));
        if of_features {
            let [mean, scale] = [0, 1].map(|which| norm.repeated(&|at| moments[at][which]));
            for (x, g) in x.chunks(width).zip(g.chunks(width)) {
                let len = x.len();
                let ([of_gain, of_bias], g, mean, scale) =
                    (sums.next(len), &g[..len], &mean[..len], &scale[..len]);
                for i in 0..len {
                    (of_gain[i], of_bias[i]) =
                        (of_gain[i] + g[i] * ((x[i] - mean[i]) * scale[i]), of_bias[i] + g[i]);
                }
            }
            let [of_gain, of_bias] = sums.settle();
            let mut totals = [of_gain, of_bias, &[(x.len() / gain.len()) as f64][..]].concat();
            add_up.inspect(|add_up| add_up(&mut totals));
            let (of_gain, of_bias) = totals.split_at(gain.len());
            let rows = of_bias[gain.len()].max(1.0);
            let tilt = norm.repeated(&|at| W::of(of_gain[at] / rows) * scale[at]);
            let (level, factor) = (
                norm.repeated(&|at| W::of(of_bias[at] / rows)),
                norm.repeated(&|at| scale[at] * gain[at]),
            );
            for (x, g) in x.chunks(width).zip(g.chunks_mut(width)) {
                let len = x.len();
                let (g, mean, tilt, level, factor) =
                    (&mut g[..len], &mean[..len], &tilt[..len], &level[..len], &factor[..len]);
                for i in 0..len {
                    g[i] = (g[i] - level[i] - (x[i] - mean[i]) * tilt[i]) * factor[i];
                }
            }
        } else {
            let (mut products, count) = (vec![W::of(0.0); width], W::of(width as f64));
            for ((x, g), &[mean, scale]) in
                x.chunks_exact(width).zip(g.chunks_exact_mut(width)).zip(moments)
            {
                let ([of_gain, of_bias], products, gain) =
                    (sums.next(width), &mut products[..width], &gain[..width]);
                for i in 0..width {
                    products[i] = g[i] * ((x[i] - mean) * scale);
                    of_bias[i] += g[i];
                }
                for i in 0..width {
                    of_gain[i] += products[i];
                    (products[i], g[i]) = (products[i] * gain[i], g[i] * gain[i]);
                }
                let level = reduce_slice::<W, Sum, FMA>(g) / count;
                let tilt = reduce_slice::<W, Sum, FMA>(products) / count * scale;
                g.iter_mut()
                    .zip(x)
                    .for_each(|(g, &x)| *g = (*g - level - (x - mean) * tilt) * scale);
            }
        }
        sums.settle().each_ref().map(|totals| totals.iter().map(|&total| W::of(total)).collect())
    }
}
