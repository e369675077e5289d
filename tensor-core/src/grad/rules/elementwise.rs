//! The gradients of the rows of the operation table, and of `select`.

use super::super::backward::Step;
use super::super::values::{Array, Wide, array, stretched};
use crate::error::Result;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::{Isa, derivatives, map};
use crate::shape::AnyShape;
use crate::tensor::Broadcasted;
use crate::tensor::contents::{Contents, Laid};

pub(super) fn cast<W: Wide>(step: &mut Step<'_, W>, g: Contents<W>) -> Result<()> {
    if step.wants(0) {
        step.give_contents(0, g, step.result_sizes())
    } else {
        step.pass_through_integers()
    }
}

pub(super) fn unary<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Contents<W>,
    op: UnaryOp,
) -> Result<()> {
    let chain =
        derivatives::unary(op).filter(|_| step.wants(0)).ok_or_else(|| step.no_gradient())?;
    let (x, y) = (step.operand(0), step.result());
    let (x, y) = (x.strided(), y.strided());
    derivatives::apply(Isa::best(), g.make_mut(y.sizes), [x, x, y], chain);
    step.give_contents(0, g, step.result_sizes())
}

pub(super) fn binary<W: Wide>(step: &mut Step<'_, W>, g: Contents<W>, op: BinaryOp) -> Result<()> {
    // The last to use `g` takes it, so that a bias is summed before its partner overwrites it.
    match (step.wants(0), step.wants(1)) {
        (true, true) => side(step, g.clone(), op, 1).and_then(|()| side(step, g, op, 0)),
        (left, _) => side(step, g, op, usize::from(!left)),
    }
}

fn side<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Contents<W>,
    op: BinaryOp,
    side: usize,
) -> Result<()> {
    let sizes = step.result_sizes();
    let unchanged = matches!((op, side), (BinaryOp::Add, _) | (BinaryOp::Sub, 0));
    if !unchanged {
        let chain = derivatives::binary(op, side == 0).ok_or_else(|| step.no_gradient())?;
        let (a, b, y) = (step.operand(0), step.operand(1), step.result());
        let [left, right] =
            [&a, &b].map(|x| Broadcasted::<AnyShape>::new(x.strided(), sizes.len()));
        let (a, b) = (left.of(a.strided(), sizes), right.of(b.strided(), sizes));
        derivatives::apply(Isa::best(), g.make_mut(sizes), [a, b, y.strided()], chain);
    }
    step.give_contents(side, g, sizes)
}

pub(super) fn select<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>) -> Result<()> {
    let condition = stretched(&array(Laid::<bool>::of(step.value(0))), g.sizes())?;
    let zero = stretched(&Array::filled("gradient", &[], W::of(0.0))?, g.sizes())?;
    for (operand, held, other) in [(1, g, &zero), (2, &zero, g)] {
        if step.wants(operand) {
            let share = Array::build("gradient", g.sizes(), |out| {
                map::select(Isa::best(), out, condition.strided(), held.strided(), other.strided())
            })?;
            step.give(operand, share)?;
        }
    }
    Ok(())
}
