//! The first operand unchanged, for the sake of a recording.

use super::*;

#[derive(Clone)]
pub enum Identity {
    /// Where a recording starts. It has an operand only if another recording was following that.
    Source,
    /// A constant to every gradient. Only a trace records it.
    StopGradient,
    /// It depends on all its operands in the named way, which has no gradient.
    Barrier(&'static str),
}

impl Primitive for Identity {
    fn name(&self) -> &'static str {
        match self {
            Self::Source => "input",
            Self::StopGradient => "stop_gradient",
            Self::Barrier(what) => what,
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        match self {
            Self::Source => step.give(0, g),
            Self::StopGradient => Ok(()),
            Self::Barrier(what) => Err(step.no_gradient_for(what)),
        }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

impl Rearrange for Identity {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        Ok(x[0].clone())
    }
}

impl Identity {
    #[inline]
    pub fn call(self) -> Call {
        Rearrange::call(self)
    }
}

#[test]
fn a_stopped_factor_is_a_constant() {
    use crate::testing::*;
    let found = gradients(&[array(&[], [3.0])], |x| {
        let stopped = Identity::StopGradient.call().apply(&mut [x[0].clone()]).unwrap();
        (term(&x[0]) * term(&stopped)).value
    });
    assert_eq!(elements::<f64>(&found[0]), [3.0]);
}
