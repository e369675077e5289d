//! The gradients of the operations that only move elements.

use super::super::backward::Step;
use super::super::region::Region;
use super::super::values::{Array, Wide};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::Isa;
use crate::kernels::pad::Border;
use crate::kernels::reduce::{self, Sum};

/// For a result that is a region of its operand.
pub(super) fn part<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>, region: Region) -> Result<()> {
    if let Some(sums) = step.sums(0)? {
        region.add(sums, g);
    }
    Ok(())
}

/// For a result that is its first operand with `region` overwritten by its second.
pub(super) fn overwrite<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Array<W>,
    region: &Region,
) -> Result<()> {
    let values = g.make_mut();
    let taken = Array::build("gradient", &region.sizes, |out| {
        region.positions().for_each(|at| out.push(core::mem::take(&mut values[at])))
    })?;
    step.give(1, taken)?;
    step.give(0, g)
}

pub(super) fn join<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>, axis: usize) -> Result<()> {
    let mut start = 0;
    for operand in 0..step.node.inputs.len() {
        let sizes = step.sizes(operand);
        let (region, len) = match sizes.len() < g.rank() {
            true => (Region::of(g).entry(axis, start), 1),
            false => (Region::of(g).narrowed(axis, start, sizes[axis]), sizes[axis]),
        };
        step.give(operand, region.view(g)?)?;
        start += len;
    }
    Ok(())
}

pub(super) fn reverse<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>, axes: &[bool]) -> Result<()> {
    let flagged = (0..axes.len()).filter(|&axis| axes[axis]);
    step.give(0, flagged.fold(Region::of(g), Region::reversed).view(g)?)
}

pub(super) fn tile<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>, times: &[usize]) -> Result<()> {
    let pairs = times.iter().zip(step.sizes(0));
    let sizes: AxisVec<usize> = pairs.flat_map(|(&times, &size)| [times, size]).collect();
    let copies: AxisVec<bool> = (0..sizes.len()).map(|axis| axis % 2 == 0).collect();
    let g: Array<W> = g.with_sizes(&sizes)?;
    step.give_with(0, &|out| reduce::reduce::<W, Sum>(Isa::best(), out, g.strided(), &copies))
}

pub(super) fn pad<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Array<W>,
    [before, after]: [&[usize]; 2],
    border: Border,
) -> Result<()> {
    let sizes = step.sizes(0);
    let inside = |region: Region, axis: usize| region.narrowed(axis, before[axis], sizes[axis]);
    if step.wants(1) && border == Border::Constant {
        let mut around = g.clone();
        let values = around.make_mut();
        let middle = (0..sizes.len()).fold(Region::whole(g.sizes()), inside);
        middle.positions().for_each(|at| values[at] = W::of(0.0));
        step.give(1, around)?;
    }
    for (axis, &size) in sizes.iter().enumerate() {
        let mut folded = inside(Region::of(&g), axis).view(&g)?;
        let mirrors = |count| (0..count).filter_map(|at| Some((at, border.mirrored(at)?)));
        let front = mirrors(before[axis]).map(|(at, to)| (before[axis] - 1 - at, to));
        let back = mirrors(after[axis]).map(|(at, to)| (before[axis] + size + at, size - 1 - to));
        for (from, to) in front.chain(back) {
            let mirrored = Region::of(&g).entry(axis, from).view(&g)?;
            Region::whole(folded.sizes()).entry(axis, to).add(folded.make_mut(), &mirrored);
        }
        g = folded;
    }
    step.give(0, g)
}
