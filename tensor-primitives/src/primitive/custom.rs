//! A function that brings its own gradient.

use alloc::boxed::Box;

use super::*;
use crate::kernels::sync::Arc;
use crate::record::Purpose;

/// From the gradient of a result to that of each input.
pub type Pullback = dyn Fn(&Value) -> Result<Vec<Value>> + Send + Sync;

/// The operands are the function's result, which this is too, and then its inputs.
#[derive(Clone)]
pub struct Custom(pub Arc<Box<Pullback>>);

impl Primitive for Custom {
    fn name(&self) -> &'static str {
        "custom_gradient"
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.follows(0) {
            return Err(step.no_gradient_for("a tensor that a `custom_gradient` captures"));
        }
        let (inputs, gradients) = (&step.inputs()[1..], self.0(&g.cast(step.value.dtype()).finish()?)?);
        check(inputs, &gradients)?;
        for (operand, gradient) in (1..).zip(gradients) {
            if gradient.dtype().is_complex() && step.follows(operand) {
                return Err(step.no_gradient_for("a complex input of a `custom_gradient`"));
            } else if !step.wants(operand) {
                continue;
            }
            let mut share = step.kernels.term(gradient).cast(step.kernels.dtype);
            // The closure holds the inputs as constants, so a second gradient would miss their share.
            if step.value.is_tracked_for(Purpose::Gradient) {
                let barrier = Identity::Barrier("the gradient that a `custom_gradient` gives");
                share = share.apply(barrier, [step.value.clone()]);
            }
            step.give(operand, share)?;
        }
        Ok(())
    }
}

impl Rearrange for Custom {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        Ok(x[0].clone())
    }
}

/// Checks that there is one gradient for each input, in its shape.
fn check(inputs: &[Value], gradients: &[Value]) -> Result<()> {
    let refuse = |template| Error::new(ErrorKind::Shape, "custom_gradient", template);
    if inputs.len() != gradients.len() {
        let error = refuse("there are {} inputs, but {} gradients");
        return Err(error.number(inputs.len()).number(gradients.len()));
    }
    let mut pairs = inputs.iter().zip(gradients).enumerate();
    match pairs.find(|(_, (x, g))| x.sizes() != g.sizes() || x.dtype() != g.dtype()) {
        None => Ok(()),
        Some((index, (x, g))) => {
            let error = refuse("input {} has shape [], but its gradient has shape []");
            Err(error.number(index).shape(x.sizes()).shape(g.sizes()))
        }
    }
}

#[test]
fn the_closure_decides_the_gradient() {
    use crate::testing::*;
    let seven: Box<Pullback> = Box::new(|_| Ok(alloc::vec![array(&[], [7.0])]));
    let found = gradients(&[array(&[], [1.0])], |x| {
        Custom(Arc::new(seven)).call().apply(&mut [array(&[], [2.0]), x[0].clone()]).unwrap()
    });
    assert_eq!(elements::<f64>(&found[0]), [7.0]);
}
