//! Scaled dot-product attention, a block of queries at a time.

use alloc::vec;

use crate::element::Float;
use crate::element::math::{Analytic, Arithmetic, FloatMath, Ordered};
use crate::isa::Vectorize;
use crate::matmul::{TASK_WORK, WAIT, matmul};
use crate::positions::Positions;
use crate::reduce::{Max, Sum, Weights, below, reduce_slice};
use crate::{Isa, Output, Strided, walk};

/// The scores that are kept at once, unless the keys are so many that few rows would share them.
const SCORES: usize = 1 << 16;

/// Stacks of matrices with the same batch axes.
pub struct Attention<'a, T> {
    pub queries: Strided<'a, T>,
    pub keys: Strided<'a, T>,
    pub values: Strided<'a, T>,
    /// What is added to the scores.
    pub bias: Option<Strided<'a, T>>,
    /// Whether each query sees one key fewer than the next, and the last sees all.
    pub causal: bool,
    pub scale: f64,
}

/// The last two axes of `x`, as a size and a stride each.
fn last_two<T>(x: &Strided<'_, T>) -> ([usize; 2], [isize; 2]) {
    let (Some(sizes), Some(strides)) = (x.sizes.last_chunk(), x.strides.last_chunk()) else {
        panic!("attention takes matrices");
    };
    (*sizes, *strides)
}

/// Where a row of one of the matrices starts.
fn start<T>(x: &Strided<'_, T>, matrix: usize, row: usize) -> usize {
    let batch = x.sizes.len() - 2;
    let first =
        Positions::new(x.offset, &x.sizes[..batch], &x.strides[..batch]).after(matrix).next();
    first.expect("the matrix exists").wrapping_add_signed(row as isize * x.strides[batch])
}

impl<T: Float> Attention<'_, T> {
    /// Fills `out` with a row for each query. One that sees no key gives zeros.
    pub fn fill(&self, isa: Isa, out: &mut Output<'_, T>) {
        let ([queries, depth], [keys, width]) =
            (last_two(&self.queries).0, last_two(&self.values).0);
        if out.remaining() == 0 || keys == 0 {
            out.fill(T::ZERO);
            return;
        }
        let most = (SCORES / keys).clamp(24, if self.causal { 66 } else { 132 });
        let block = queries.div_ceil(queries.div_ceil(most));
        let work = |rows: usize| rows.max(WAIT).saturating_mul(keys).saturating_mul(depth + width);
        let rows = match out.remaining() / width / queries {
            ..4 if work(block) >= TASK_WORK / 2 => block,
            all if all.saturating_mul(work(queries)) < TASK_WORK => all * queries,
            _ => queries * (TASK_WORK / 4 / work(queries)).max(1),
        };
        // A block leaves out the keys that none of its queries sees, which is exact if their values are finite.
        let are_finite = |[values, ..]: walk::Slices<'_, T>| {
            !has_nan(values.iter().map(|x| x.widen() - x.widen()))
        };
        let is_exact =
            !self.causal || block == queries || walk::all(isa, [&self.values], are_finite);
        out.fill_pieces(rows * width, &|start, out| {
            let (mut scores, mut shares) =
                (vec![T::ZERO; block * keys], vec![T::Wide::ZERO; block]);
            let mut row = start / width;
            while out.remaining() > 0 {
                let (matrix, top) = (row / queries, row % queries);
                let count = block.min(queries - top).min(out.remaining() / width);
                out.part(count * width, |out| {
                    self.block(
                        isa,
                        out,
                        [matrix, top],
                        &mut scores,
                        &mut shares[..count],
                        is_exact,
                    );
                });
                row += count;
            }
        });
    }

    /// Fills `out` with the results of as many queries, from `top` on, as there are `shares`.
    fn block(
        &self,
        isa: Isa,
        out: &mut Output<'_, T>,
        [matrix, top]: [usize; 2],
        scores: &mut [T],
        shares: &mut [T::Wide],
        is_exact: bool,
    ) {
        let ([queries, depth], strides) = last_two(&self.queries);
        let (([keys, width], value_strides), count) = (last_two(&self.values), shares.len());
        let seen = if self.causal { keys.saturating_sub(queries - top - count) } else { keys };
        if seen == 0 {
            out.fill(T::ZERO);
            return;
        }
        let ([down, across], scores) = (last_two(&self.keys).1, &mut scores[..count * seen]);
        let (data, offset) = (self.queries.data, start(&self.queries, matrix, top));
        let a = Strided { data, offset, sizes: &[count, depth], strides: &strides };
        let (data, offset) = (self.keys.data, start(&self.keys, matrix, 0));
        let b = Strided { data, offset, sizes: &[depth, seen], strides: &[across, down] };
        matmul(isa, &mut Output::over(scores), a, b, None);

        let bias = self.bias.map(|bias| (bias.data, start(&bias, matrix, top), last_two(&bias).1));
        let (scale, causal) = (T::Wide::of(self.scale), self.causal);
        let weights = Weights { len: seen, scale: self.scale, causal, may_be_hidden: true };
        match (weights.suit::<T>(isa), bias) {
            (true, None) => weights.overwrite(isa, scores),
            (is_suited, _) => {
                isa.vectorize(Weigh {
                    scores,
                    shares,
                    bias,
                    scale,
                    causal,
                    only_scales: is_suited,
                });
                if is_suited {
                    Weights { scale: 1.0, ..weights }.overwrite(isa, scores);
                }
            }
        }

        let a = Strided {
            data: scores,
            offset: 0,
            sizes: &[count, seen],
            strides: &[seen as isize, 1],
        };
        let (data, offset) = (self.values.data, start(&self.values, matrix, 0));
        let b = Strided { data, offset, sizes: &[seen, width], strides: &value_strides };
        matmul(isa, out, a, b, None);

        if !is_exact {
            let (offset, sizes) = (start(&self.values, matrix, seen), &[keys - seen, width]);
            let (left_out, mut zeros) =
                (Strided { offset, sizes, ..b }, vec![T::Wide::ZERO; width]);
            for (x, at) in left_out.elements().zip((0..width).cycle()) {
                zeros[at] = zeros[at] + (x.widen() - x.widen());
            }
            let results = out.written().iter_mut().zip(zeros.iter().cycle());
            results.filter(|pair| pair.1.is_nan()).for_each(|(x, &nan)| *x = T::narrow(nan));
        }
        // A query that sees no key gives zeros, whatever the values.
        if (self.causal || self.bias.is_some()) && has_nan(out.written().iter().map(|x| x.widen()))
        {
            let rows = out.written().chunks_exact_mut(width).zip(scores.chunks_exact(seen));
            rows.filter(|(_, weights)| weights.iter().all(|&x| x == T::ZERO))
                .for_each(|(row, _)| row.fill(T::ZERO));
        }
    }
}

#[inline(always)]
fn has_nan<W: Ordered>(values: impl Iterator<Item = W>) -> bool {
    values.fold(0, |any, x| any | u32::from(x.is_nan())) != 0
}

/// Turns each row of scores into weights that add up to 1, or to nothing if all are hidden.
struct Weigh<'a, T: Float> {
    scores: &'a mut [T],
    /// Room for a number for each row.
    shares: &'a mut [T::Wide],
    bias: Option<(&'a [T], usize, [isize; 2])>,
    scale: T::Wide,
    causal: bool,
    /// Whether to stop once the scores have their scale and bias.
    only_scales: bool,
}

impl<T: Float> Vectorize for Weigh<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { scores, shares, bias, scale, causal, only_scales } = self;
        let (count, len) = (shares.len(), scores.len() / shares.len());
        // Each step takes all the rows, so that one row's reduction overlaps the next row's work.
        for (i, row) in scores.chunks_exact_mut(len).enumerate() {
            match bias {
                None => row.iter_mut().for_each(|x| *x = T::narrow(x.widen() * scale)),
                Some((data, first, [down, across])) => {
                    let first = first.wrapping_add_signed(i as isize * down);
                    for (j, x) in row.iter_mut().enumerate().filter(|_| across != 1) {
                        let bias = data[first.wrapping_add_signed(j as isize * across)];
                        *x = biased::<T, FMA>(*x, scale, bias);
                    }
                    if across == 1 {
                        for (x, &bias) in row.iter_mut().zip(&data[first..]) {
                            *x = biased::<T, FMA>(*x, scale, bias);
                        }
                    }
                }
            }
        }
        if only_scales {
            return;
        }
        for (i, (row, max)) in scores.chunks_exact_mut(len).zip(&mut *shares).enumerate() {
            if causal {
                row[len.saturating_sub(count - 1 - i)..].fill(T::narrow(T::Wide::LOWEST));
            }
            *max = reduce_slice::<T, Max, FMA>(row).widen();
        }
        for (row, share) in scores.chunks_exact_mut(len).zip(&mut *shares) {
            let max = if *share == T::Wide::LOWEST { T::Wide::ZERO } else { *share };
            for x in &mut *row {
                *x = T::narrow(below(x.widen(), max).decay::<FMA>());
            }
        }
        for (row, share) in scores.chunks_exact(len).zip(&mut *shares) {
            *share = T::Wide::ONE / reduce_slice::<T, Sum, FMA>(row).widen().larger(T::Wide::ONE);
        }
        for (row, &share) in scores.chunks_exact_mut(len).zip(&*shares) {
            row.iter_mut().for_each(|x| *x = T::narrow(x.widen() * share));
        }
    }
}

/// A hidden score is minus infinity, whatever it was.
#[inline(always)]
fn biased<T: Float, const FMA: bool>(score: T, scale: T::Wide, bias: T) -> T {
    let sum = T::narrow(score.widen().times_plus::<FMA>(scale, bias.widen()));
    if bias.widen() == T::Wide::LOWEST { bias } else { sum }
}
