//! The sum over the axes that a tensor was broadcast along: the transpose of a broadcast.

use super::*;
use crate::kernels::reduce::{Sum, reduce};

/// The result has the sizes of the second operand, whose elements take no part.
#[derive(Clone)]
pub struct SumLike;

impl Primitive for SumLike {
    fn name(&self) -> &'static str {
        "sum_like"
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(0) { step.give(0, g.broadcast_like(step.input(0))) } else { Ok(()) }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Term {
    pub fn sum_like(self, model: &Value) -> Self {
        self.apply(SumLike, [model.clone()])
    }
}

impl<W: Wide> Compute<W> for SumLike {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        crate::sizes::check_stretches(self.name(), x[1].sizes, x[0].sizes).map(|()| x[1].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (own, added) = (x[0].sizes, x[0].rank() - sizes.len());
        let axes: AxisVec<bool> = (0..own.len()).map(|axis| axis < added || sizes[axis - added] != own[axis]).collect();
        reduce::<W, Sum>(Isa::best(), out, x[0].strided(), &axes);
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        (x[0].sizes() == sizes).then(|| x[0].clone())
    }
}

#[test]
fn sums_new_and_stretched_axes() {
    use crate::testing::*;
    let (x, model) = (array(&[2, 2, 2], (1..=8).map(f64::from)), array(&[2, 1], [0u8; 2]));
    assert_eq!(run::<f64>(in_f64(SumLike), &[&x, &model]), [14.0, 22.0]);
    check_derivatives(in_f64(SumLike), &[&x, &model]);
}
