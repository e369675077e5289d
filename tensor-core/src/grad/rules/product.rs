//! The gradient of a matrix product.

use super::super::backward::Step;
use super::super::values::{Array, Wide};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::Strided;
use crate::ops::matmul::product;
use crate::shape::AnyShape;
use crate::storage::Shared;

pub(super) fn matmul<W: Wide>(step: &mut Step<'_, W>, mut g: Array<W>) -> Result<()> {
    let (mut a, mut b) = (step.operand(0), step.operand(1));
    let ranks = [a.rank(), b.rank()];
    if ranks[1] == 1 {
        *b.to_mut() = with_unit_axis(&b, 1)?;
        g = with_unit_axis(&g, g.rank())?;
    }
    if ranks[0] == 1 {
        *a.to_mut() = with_unit_axis(&a, 0)?;
        g = with_unit_axis(&g, g.rank() - 1)?;
    }
    if step.wants(0) {
        step.give(0, multiply(g.strided(), transposed(&b)?.strided())?)?;
    }
    if step.wants(1) {
        if b.rank() == 2 && a.rank() > 2 {
            // One long product, in place of one for each matrix of the batch and then their sum.
            (*a.to_mut(), g) = (stacked(&a)?, stacked(&g)?);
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
