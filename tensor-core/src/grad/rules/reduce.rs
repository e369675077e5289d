//! The gradients of the operations that combine elements along axes.

use alloc::vec::Vec;

use super::super::backward::Step;
use super::super::values::{Array, Wide, array, moved_last, permuted};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::cross_entropy::{self, FEW_CLASSES};
use crate::kernels::reduce::{self, ReduceOp, Sum};
use crate::kernels::{Isa, Strided, row_major};
use crate::tensor::contents::{Contents, Laid};

pub(super) fn reduction<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Contents<W>,
    op: ReduceOp,
    axes: &[bool],
) -> Result<()> {
    let sizes = step.sizes(0);
    let count: usize = sizes.iter().zip(axes).filter(|axis| *axis.1).map(|axis| axis.0).product();
    if op == ReduceOp::Mean {
        let count = W::of(count as f64);
        g.make_mut(step.result_sizes()).iter_mut().for_each(|g| *g = *g / count);
    }
    if matches!(op, ReduceOp::Sum | ReduceOp::Mean) {
        let mut strides = AxisVec::filled(0, sizes.len());
        row_major(&kept(sizes, axes), &mut strides);
        strides.iter_mut().zip(axes).filter(|axis| *axis.1).for_each(|axis| *axis.0 = 0);
        let spread = g.into_row_major(step.result_sizes()).restrided(0, &strides);
        return step.give_contents(0, spread, sizes);
    }

    let (mut rows, back) = moved_last(&array(step.operand(0)), axes)?;
    let (g, mut results) = (&*g.make_mut(step.result_sizes()), array(step.result()));
    let each = rows.make_mut().chunks_exact_mut(count.max(1));
    let mut scratch = Vec::new();
    for ((row, &g), &result) in each.zip(g).zip(&*results.make_mut()) {
        row_gradient(op, row, [g, result], &mut scratch);
    }
    step.give(0, permuted(&rows, &back)?)
}

/// `sizes` with 1 for each of `axes`.
#[inline]
fn kept(sizes: &[usize], axes: &[bool]) -> AxisVec<usize> {
    sizes.iter().zip(axes).map(|(&size, &reduced)| if reduced { 1 } else { size }).collect()
}

/// Replaces the elements that were reduced to `result`, whose gradient is `g`, with their gradients.
pub(super) fn row_gradient<W: Wide>(
    op: ReduceOp,
    row: &mut [W],
    [g, result]: [W; 2],
    scratch: &mut Vec<W>,
) {
    match op {
        ReduceOp::Max | ReduceOp::Min => share_among_equals(row, g, result),
        ReduceOp::Prod => products_of_the_others(row, g, scratch),
        ReduceOp::Mean => row.fill(g / W::of(row.len() as f64)),
        ReduceOp::Sum | ReduceOp::Any | ReduceOp::All => row.fill(g),
    }
}

/// Ties for a maximum or minimum share its gradient evenly, as in TensorFlow.
fn share_among_equals<W: Wide>(row: &mut [W], g: W, extreme: W) {
    let share = g / W::of(row.iter().filter(|&&x| x == extreme).count() as f64);
    // A NaN equals nothing, and must not turn into a gradient of zero.
    let otherwise = if extreme.is_nan() { extreme } else { W::of(0.0) };
    row.iter_mut().for_each(|x| *x = if *x == extreme { share } else { otherwise });
}

/// Dividing the whole product by each element would fail at a zero.
fn products_of_the_others<W: Wide>(row: &mut [W], g: W, before: &mut Vec<W>) {
    before.clear();
    before
        .extend(row.iter().scan(g, |product, &x| Some(core::mem::replace(product, *product * x))));
    let mut after = W::of(1.0);
    for (x, &before) in row.iter_mut().zip(&*before).rev() {
        (*x, after) = (before * after, after * *x);
    }
}

pub(super) fn softmax<W: Wide>(
    step: &mut Step<'_, W>,
    g: Array<W>,
    axis: usize,
    log: bool,
) -> Result<()> {
    let y = array(step.result());
    let axes: AxisVec<bool> = (0..y.rank()).map(|other| other == axis).collect();
    let total = |x: &Array<W>| {
        Array::<W>::build("gradient", &kept(x.sizes(), &axes), |out| {
            reduce::reduce::<W, Sum>(Isa::best(), out, x.strided(), &axes)
        })
    };
    let (g, probabilities) = if log { (g, y.exp()) } else { (g * &y, y) };
    let likely = log.then(|| probabilities.greater(W::of(0.75)));
    let spread = probabilities * total(&g)?;
    let shares = g - spread;
    // The shares add up to zero, which gives that of a likely class where its own formula cancels.
    let Some(likely) = likely else { return step.give(0, shares) };
    let others = total(&likely.select(W::of(0.0), &shares))?;
    step.give(0, likely.select(-others, shares))
}

pub(super) fn cross_entropy<W: Wide>(step: &mut Step<'_, W>, g: Strided<'_, W>) -> Result<()> {
    let (logits, labels) = (step.operand(0), Laid::<i64>::of(step.value(1)));
    let (logits, labels, last) = (logits.strided(), labels.strided(), g.sizes.len());
    step.give_with(0, &|out| {
        if logits.sizes[last] <= FEW_CLASSES {
            return cross_entropy::gradient(Isa::best(), out, logits, labels, g);
        }
        reduce::softmax(Isa::best(), out, logits, last, false);
        let rows = out.written().chunks_exact_mut(logits.sizes[last]);
        for ((row, &g), &label) in rows.zip(g.elements()).zip(labels.elements()) {
            // The label's probability less 1 would cancel where the row is confident.
            row[label as usize] = W::of(0.0);
            row[label as usize] = -reduce::reduce_slice::<W, Sum, false>(row);
            row.iter_mut().for_each(|x| *x = *x * g);
        }
    })
}
