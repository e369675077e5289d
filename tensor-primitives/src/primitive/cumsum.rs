//! Running sums along an axis.

use super::*;
use crate::kernels::element::Number;
use crate::kernels::reduce::cumsum;

#[derive(Clone, Copy)]
pub struct Cumsum {
    pub axis: usize,
    pub exclusive: bool,
    pub reverse: bool,
}

impl Primitive for Cumsum {
    #[inline]
    fn name(&self) -> &'static str {
        "cumsum"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}, exclusive={}, reverse={}", self.axis, self.exclusive, self.reverse)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        step.give(0, g.apply(Self { reverse: !self.reverse, ..*self }, []))
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl<T: Number> Compute<T> for Cumsum {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        cumsum(Isa::best(), out, x[0].strided(), self.axis, self.exclusive, self.reverse);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn sums_what_comes_after_each_element() {
    use crate::testing::*;
    let (x, call) = (array(&[3], [1.0, 2.0, 3.0]), in_f64(Cumsum { axis: 0, exclusive: true, reverse: true }));
    assert_eq!(run::<f64>(call.clone(), &[&x]), [5.0, 3.0, 0.0]);
    check_derivatives(call, &[&x]);
}
