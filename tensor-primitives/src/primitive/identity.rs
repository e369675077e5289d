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
    /// What a graph checks of the last two operands' sizes, where the steps of an operation would accept more.
    Checked(alloc::boxed::Box<Agreement>),
}

/// Pairs of axes, one of each operand, that must have one size.
#[derive(Clone)]
pub struct Agreement {
    pub operation: &'static str,
    pub axes: Vec<[usize; 2]>,
    /// Whether the second may have size 1 instead.
    pub may_stretch: bool,
}

impl Agreement {
    /// `x`, which a graph then gives only if it agrees with the `other`.
    #[inline]
    pub fn of(self, x: Value, other: &Value) -> Result<Value> {
        self.checked(&mut [x, other.clone()])
    }

    /// The first of `x`, which a graph then gives only if the last two agree. Static sizes need no check.
    #[inline(never)]
    pub fn checked(mut self, x: &mut [Value]) -> Result<Value> {
        let [.., a, b] = &*x else { unreachable!("there are two to compare") };
        let known = |x: &Value, axis: usize| x.dims().and_then(|dims| dims[axis].size);
        self.axes.retain(|&[own, theirs]| match known(b, theirs) {
            Some(1) if self.may_stretch => false,
            size => size.is_none() || known(a, own).is_none(),
        });
        let is_traced = |x: &Value| x.is_tracked_for(crate::record::Purpose::Trace);
        if self.axes.is_empty() || !(is_traced(a) || is_traced(b)) {
            return Ok(x[0].clone());
        }
        Identity::Checked(self.into()).call().apply(x)
    }

    fn check(&self, a: &[usize], b: &[usize]) -> Result<()> {
        let differs = |&&[own, theirs]: &&[usize; 2]| a[own] != b[theirs] && !(self.may_stretch && b[theirs] == 1);
        let Some(&[own, theirs]) = self.axes.iter().find(differs) else { return Ok(()) };
        let error = Error::new(ErrorKind::Shape, self.operation, "axis {} of shape [] and axis {} of shape [] must have one size");
        Err(error.number(own).shape(a).number(theirs).shape(b))
    }
}

impl Primitive for Identity {
    fn name(&self) -> &'static str {
        match self {
            Self::Source => "input",
            Self::StopGradient => "stop_gradient",
            Self::Barrier(what) => what,
            Self::Checked(_) => "check_sizes",
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        match self {
            Self::Source => step.give(0, g),
            Self::Checked(_) if step.wants(0) => step.give(0, g),
            Self::StopGradient | Self::Checked(_) => Ok(()),
            Self::Barrier(what) => Err(step.no_gradient_for(what)),
        }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

impl Rearrange for Identity {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        if let Self::Checked(agreement) = self {
            agreement.check(x[x.len() - 2].sizes(), x[x.len() - 1].sizes())?;
        }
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
