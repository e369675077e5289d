//! The softmax along an axis, or its logarithm.

use super::*;
use crate::kernels::element::Float;
#[cfg(feature = "alloc")]
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::softmax;

#[derive(Clone)]
pub struct Softmax {
    pub axis: usize,
    pub log: bool,
}

impl Primitive for Softmax {
    #[inline]
    fn name(&self) -> &'static str {
        if self.log { "log_softmax" } else { "softmax" }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.axis)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if self.axis + 1 == step.rank(0) && Adjoint::suits(step, &g) {
            return step.give(0, Adjoint::Softmax(self.log).share(step, g));
        }
        let (g, probabilities) = match self.log {
            true => (g, step.result().apply(Unary(UnaryOp::Exp), [])),
            false => (g * step.result(), step.result()),
        };
        let (total, zero) = (|term: Term| term.sum(only(self.axis, step.rank(0))), step.constant(0.0));
        let likely = step.constant(0.75).binary(BinaryOp::Less, probabilities.clone());
        let spread = probabilities * total(g.clone());
        // The shares add up to zero, which gives that of a likely class where its own formula cancels.
        let others = likely.clone().select(zero.clone(), g - spread);
        step.give(0, likely.select(zero - total(others.clone()), others))
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl<T: Float> Compute<T> for Softmax {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (axis, isa, strided) = (self.axis, Isa::best(), x[0].strided());
        // Lanes fill vectors if they are long rows, or if many lie side by side.
        #[cfg(feature = "alloc")]
        if let (len, width @ ..16) = (x[0].sizes[axis], x[0].sizes[axis + 1..].iter().product::<usize>())
            && (width > 1 || self.log && len < 16)
            && x[0].elements.is_on_heap()
            && out.remaining() >= 1024
            && !cfg!(target_os = "none")
        {
            let to = if len < 32 { 0 } else { x[0].rank() - 1 };
            let work = &mut |out: &mut Output<'_, T>, sizes: &[usize], strides: &[isize]| {
                softmax(isa, out, Strided { sizes, strides, ..strided }, to, self.log)
            };
            if crate::kernels::copy::with_axis_moved(out, (x[0].sizes, x[0].strides), [axis, to], work).is_some() {
                return Ok(());
            }
        }
        softmax(isa, out, strided, axis, self.log);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn equal_scores_share_evenly() {
    use crate::testing::*;
    assert_eq!(run::<f64>(in_f64(Softmax { axis: 0, log: false }), &[&array(&[2], [3.0; 2])]), [0.5; 2]);
    for log in [false, true] {
        for axis in [0, 1] {
            check_derivatives(in_f64(Softmax { axis, log }), &[&array(&[2, 2], [0.3, -0.2, 2.0, 0.5])]);
        }
    }
}
