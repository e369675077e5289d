//! The gradient of a matrix product.

use super::super::backward::Step;
use super::super::values::{Array, Wide, array};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::{Isa, Strided, matmul};
use crate::ops::matmul::product;
use crate::shape::AnyShape;
use crate::storage::Shared;

pub(super) fn of_matrices<W: Wide>(step: &mut Step<'_, W>, g: Strided<'_, W>) -> Result<()> {
    for operand in 0..2 {
        if step.wants(operand) {
            let other = step.operand(1 - operand);
            let x = other.strided();
            let (sizes, strides) = (&[x.sizes[1], x.sizes[0]], &[x.strides[1], x.strides[0]]);
            let transposed = Strided { sizes, strides, ..x };
            let (a, b) = if operand == 0 { (g, transposed) } else { (transposed, g) };
            step.give_with(operand, &|out| matmul::matmul(Isa::best(), out, a, b, None))?;
        }
    }
    Ok(())
}

/// For a product with a vector or with batch axes.
pub(super) fn matmul<W: Wide>(step: &mut Step<'_, W>, mut g: Array<W>) -> Result<()> {
    let (mut a, mut b) = (array(step.operand(0)), array(step.operand(1)));
    let ranks = [a.rank(), b.rank()];
    if ranks[1] == 1 {
        b = with_unit_axis(&b, 1)?;
        g = with_unit_axis(&g, g.rank())?;
    }
    if ranks[0] == 1 {
        a = with_unit_axis(&a, 0)?;
        g = with_unit_axis(&g, g.rank() - 1)?;
    }
    if step.wants(0) {
        step.give(0, multiply(g.strided(), transposed(&b)?.strided())?)?;
    }
    if step.wants(1) {
        if b.rank() == 2 && a.rank() > 2 {
            // One long product, in place of one for each matrix of the batch and then their sum.
            (a, g) = (stacked(&a)?, stacked(&g)?);
        }
        let mut share = multiply(transposed(&a)?.strided(), g.strided())?;
        if ranks[1] == 1 {
            share = share.with_sizes(&share.sizes()[..share.rank() - 1])?;
        }
        step.give(1, share)?;
    }
    Ok(())
}

fn multiply<W: Wide>(a: Strided<'_, W>, b: Strided<'_, W>) -> Result<Array<W>> {
    product::<W, AnyShape, AnyShape, AnyShape, Shared>(a, b, None)
}

/// Each matrix of `x` transposed, uncopied.
fn transposed<W: Wide>(x: &Array<W>) -> Result<Array<W>> {
    let rows = x.rank() - 2;
    x.reordered("gradient", |axis| if axis < rows { axis } else { 2 * rows + 1 - axis })
}

/// The rows of every matrix of `x` as one matrix.
fn stacked<W: Wide>(x: &Array<W>) -> Result<Array<W>> {
    let (rows, columns) = x.sizes().split_at(x.rank() - 1);
    x.with_sizes(&[rows.iter().product(), columns[0]])
}

fn with_unit_axis<W: Wide>(x: &Array<W>, axis: usize) -> Result<Array<W>> {
    let mut sizes = AxisVec::from(x.sizes());
    sizes.insert(axis, 1);
    x.with_sizes(&sizes)
}
