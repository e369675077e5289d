//! Cross products along the last axis.

use super::*;
use crate::kernels::element::Number;
use crate::kernels::linalg;
use crate::matrices::in_order;
use crate::sizes::check_triples;

#[derive(Clone)]
pub struct Cross;

impl Primitive for Cross {
    #[inline]
    fn name(&self) -> &'static str {
        "cross"
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        step.give(0, step.operand(1).apply(Self, [g.value.clone()]))?;
        step.give(1, g.apply(Self, [step.operand(0).value]))
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl<T: Number> Compute<T> for Cross {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        check_triples(x[0].sizes, x[1].sizes).map(|()| x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        linalg::cross(out, &in_order(&x[0]), &in_order(&x[1]));
        Ok(())
    }
}

#[test]
fn follows_the_right_hand_rule() {
    use crate::testing::*;
    let (a, b) = (array(&[3], [0.5, 0.0, 0.0]), array(&[3], [0.25, 1.0, 0.5]));
    assert_eq!(run::<f64>(in_f64(Cross), &[&a, &b]), [0.0, -0.25, 0.5]);
    check_derivatives(in_f64(Cross), &[&a, &b]);
}
