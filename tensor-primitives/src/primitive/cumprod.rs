//! Running products along an axis.

use super::*;
use crate::kernels::element::Number;
use crate::kernels::reduce::cumprod;

#[derive(Clone, Copy)]
pub struct Cumprod {
    pub axis: usize,
    pub exclusive: bool,
    pub reverse: bool,
}

impl Primitive for Cumprod {
    #[inline]
    fn name(&self) -> &'static str {
        "cumprod"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}, exclusive={}, reverse={}", self.axis, self.exclusive, self.reverse)
    }

    /// An element's gradient is the product before it, times what a change in that adds to later results.
    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (Self { axis, exclusive, reverse }, x) = (*self, step.operand(0));
        let back = Recurrence { axis, reverse: !reverse, start: 0.0 };
        let later = |terms: Term| x.clone().apply(back, [terms.value]);
        let after = if exclusive { later(g) } else { later(g.clone() * x.clone()) + g };
        let never = step.constant(0.0).broadcast_like(&x.value);
        step.give(0, x.running_product(axis, reverse, never) * after)
    }
}

impl<T: Number> Compute<T> for Cumprod {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        cumprod(Isa::best(), out, x[0].strided(), self.axis, self.exclusive, self.reverse);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn has_its_derivatives_with_a_zero_present() {
    use crate::testing::*;
    let x = array(&[4], [0.5, 0.0, 3.0, 2.0]);
    for (exclusive, reverse, want) in [(false, true, [0.0, 0.0, 6.0, 2.0]), (true, false, [1.0, 0.5, 0.0, 0.0])] {
        let call = Compute::<f64>::call(Cumprod { axis: 0, exclusive, reverse });
        assert_eq!(run::<f64>(call.clone(), &[&x]), want);
        check_derivatives(call, &[&x]);
    }
}
