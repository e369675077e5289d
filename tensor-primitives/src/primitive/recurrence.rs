//! A linear recurrence along an axis. Running products are one, and so are their derivatives, which
//! therefore divide by nothing and hold at a zero.

use super::*;
use crate::kernels::copy;
use crate::kernels::element::math::mul_no_nan;

/// The operands are factors and terms of the same sizes. A state begins as `start`. Each element of
/// the result is the state so far, which is then multiplied by its factor and has its term added.
#[derive(Clone, Copy)]
pub struct Recurrence {
    pub axis: usize,
    pub reverse: bool,
    pub start: f64,
}

impl Primitive for Recurrence {
    fn name(&self) -> &'static str {
        "recurrence"
    }

    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}, reverse={}, start={}", self.axis, self.reverse, self.start)
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let back = step.operand(0).apply(Self { reverse: !self.reverse, start: 0.0, ..*self }, [g.value]);
        if step.wants(0) {
            step.give(0, back.clone() * step.result())?;
        }
        step.give(1, back)
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Term {
    /// The product of the elements before each one along `axis`, or after it if `reverse`. It starts
    /// again from 1 past an element where `restarts`, of the same sizes, is 1 and this is 0.
    pub fn running_product(self, axis: usize, reverse: bool, restarts: Self) -> Self {
        self.apply(Recurrence { axis, reverse, start: 1.0 }, [restarts.value])
    }
}

impl<W: Wide> Compute<W> for Recurrence {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        assert_eq!(x[0].sizes, x[1].sizes);
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let factors = Output::into_vec(out.remaining(), |out| copy::copy(Isa::best(), out, x[0].strided::<W>()));
        copy::copy(Isa::best(), out, x[1].strided());
        let (len, inner) = (sizes[self.axis], sizes[self.axis + 1..].iter().product::<usize>());
        let block = (len * inner).max(1);
        for (values, factors) in out.written().chunks_mut(block).zip(factors.chunks(block)) {
            for lane in 0..inner {
                let mut state = W::of(self.start);
                for step in 0..len {
                    let at = lane + inner * if self.reverse { len - 1 - step } else { step };
                    state = core::mem::replace(&mut values[at], state) + mul_no_nan(state, factors[at]);
                }
            }
        }
        Ok(())
    }
}

#[test]
fn carries_a_state_through_a_zero_factor() {
    use crate::testing::*;
    let (factors, terms) = (array(&[4], [2.0, 0.0, 3.0, 5.0]), array(&[4], [1.0, 4.0, 1.0, 1.0]));
    let call = in_f64(Recurrence { axis: 0, reverse: false, start: 1.0 });
    assert_eq!(run::<f64>(call.clone(), &[&factors, &terms]), [1.0, 3.0, 4.0, 13.0]);
    check_derivatives(call, &[&factors, &terms]);
}
