//! The gradients of the operations that combine elements along axes.

use alloc::vec::Vec;

use super::super::backward::Step;
use super::super::values::{Array, Wide, exactly, moved_last, permuted, stretched};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::Isa;
use crate::kernels::reduce::{self, ReduceOp, Sum};

pub(super) fn reduction<W: Wide>(
    step: &mut Step<'_, W>,
    g: Array<W>,
    op: ReduceOp,
    axes: &[bool],
) -> Result<()> {
    let sizes = step.sizes(0);
    let count: usize = sizes.iter().zip(axes).filter(|axis| *axis.1).map(|axis| axis.0).product();
    let mut g = if op == ReduceOp::Mean { g / W::of(count as f64) } else { g };
    if matches!(op, ReduceOp::Sum | ReduceOp::Mean) {
        return step.give(0, stretched(&g.with_sizes(&kept(sizes, axes))?, sizes)?);
    }

    let (mut rows, back) = moved_last(&step.operand(0), axes)?;
    let mut results = step.result().into_owned();
    let each = rows.make_mut().chunks_exact_mut(count.max(1));
    let mut scratch = Vec::new();
    for ((row, &g), &result) in each.zip(&*g.make_mut()).zip(&*results.make_mut()) {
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
    let y = step.result();
    let axes: AxisVec<bool> = (0..y.rank()).map(|other| other == axis).collect();
    let total = |x: &Array<W>| {
        Array::<W>::build("gradient", &kept(x.sizes(), &axes), |out| {
            reduce::reduce::<W, Sum>(Isa::best(), out, x.strided(), &axes)
        })
    };
    let (g, probabilities) = if log { (g, y.exp()) } else { (g * &*y, y.into_owned()) };
    let spread = probabilities * total(&g)?;
    step.give(0, g - spread)
}

pub(super) fn cross_entropy<W: Wide>(step: &mut Step<'_, W>, mut g: Array<W>) -> Result<()> {
    let (logits, mut labels) = (step.operand(0), exactly::<i64>(step.value(1)).clone());
    let (g, labels, last) = (&*g.make_mut(), &*labels.make_mut(), logits.rank() - 1);
    step.give_with(0, &|out| {
        reduce::softmax(Isa::best(), out, logits.strided(), last, false);
        let rows = out.written().chunks_exact_mut(logits.sizes()[last].max(1));
        for ((row, &g), &label) in rows.zip(g).zip(labels) {
            row[label as usize] = row[label as usize] - W::of(1.0);
            row.iter_mut().for_each(|x| *x = *x * g);
        }
    })
}
