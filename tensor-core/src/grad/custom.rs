//! Overriding a gradient.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::values::typed;
use crate::element::{Element, Float};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::record::{Op, Pullback, Purpose, Value};
use crate::shape::Shape;
use crate::structure::{Mapper, Module, Path, mapped};
use crate::sync::Arc;
use crate::tensor::tracking::Recordable;
use crate::tensor::{Tensor, record};

/// `function` of `inputs`, with a gradient of your own.
///
/// `function` gets the inputs as constants, so it may compute in any way. Beside its result it
/// returns a closure from the result's gradient to the inputs'. Every tracked tensor that it uses
/// must be among `inputs`; a gradient through one that it captures is an error.
///
/// ```
/// use tensor_core::{custom_gradient, prelude::*};
///
/// // Rounds on the way forward, and lets the gradient through unchanged.
/// fn quantize<S: Shape>(x: &Tensor<f32, S>) -> Tensor<f32, S> {
///     custom_gradient(x, |x| (x.round(), |g| g))
/// }
/// let (y, dx) = value_and_grad(&tensor![0.8, 2.1], |x| quantize(x).square().sum(..));
/// assert_eq!((y.item(), dx), (5.0, tensor![2.0, 4.0]));
/// ```
#[doc(alias = "custom_vjp")]
pub fn custom_gradient<P: Module, T: Float, S: Shape, G>(
    inputs: &P,
    function: impl FnOnce(&P) -> (Tensor<T, S>, G),
) -> Tensor<T, S>
where
    G: Fn(Tensor<T, S>) -> P + Send + Sync + 'static,
{
    or_panic(try_custom_gradient(inputs, |inputs| Ok(function(inputs))))
}

/// [`custom_gradient`] for a function that can fail, with its error returned.
pub fn try_custom_gradient<P: Module, T: Float, S: Shape, G>(
    inputs: &P,
    function: impl FnOnce(&P) -> Result<(Tensor<T, S>, G)>,
) -> Result<Tensor<T, S>>
where
    G: Fn(Tensor<T, S>) -> P + Send + Sync + 'static,
{
    let mut detach = Detach(Vec::new(), Vec::new());
    let (mut result, gradient) = function(&mapped(inputs, &mut detach))?;
    let recording = result.parts().trail.map(|trail| &trail.recording).filter(|own| own.is_open());
    match recording.map(|recording| recording.purpose) {
        // A trace has followed the function itself.
        Some(Purpose::Trace) => {}
        Some(Purpose::Gradient) => {
            let (captured, why) = (result.clone(), "a tensor that a `custom_gradient` captures");
            record!(result = Op::Opaque(why), captured);
        }
        None => {
            let repeats = detach.1;
            let pullback = move |g: &Value| {
                let mut values = Values(Vec::new(), &repeats);
                drop(mapped(&gradient(typed(g)?), &mut values));
                Ok(values.0)
            };
            let operands: Vec<&dyn Recordable> = detach.0.iter().map(|input| &**input).collect();
            result.attach(Op::Custom(Pullback(Arc::new(Box::new(pullback)))), &operands);
        }
    }
    Ok(result)
}

/// Keeps each tensor and whether it is a `Variable` met before, and gives a constant in its place.
struct Detach(Vec<Box<dyn Recordable>>, Vec<bool>);

impl Mapper for Detach {
    const STANDS_IN: bool = true;

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        self.1.push(path.is_repeat());
        self.0.push(Box::new(x.clone()));
        x.stop_gradient()
    }
}

/// The gradients of the inputs. Fields that share a `Variable` and its gradient count that once.
struct Values<'a>(Vec<Value>, &'a [bool]);

impl Mapper for Values<'_> {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        let is_counted = path.is_repeat() && self.1.get(self.0.len()) == Some(&true);
        self.0.push(if is_counted { x.zeros_like().value() } else { x.value() });
        x.clone()
    }
}

/// Checks that a custom gradient gave one tensor for each input, in its shape.
pub(super) fn check<'a>(
    inputs: impl ExactSizeIterator<Item = &'a Value>,
    gradients: &[Value],
) -> Result<()> {
    let refuse = |template| Error::new(ErrorKind::Shape, "custom_gradient", template);
    if inputs.len() != gradients.len() {
        let error = refuse("there are {} inputs, but {} gradients");
        return Err(error.number(inputs.len()).number(gradients.len()));
    }
    let mut pairs = inputs.zip(gradients).enumerate();
    match pairs.find(|(_, (x, g))| x.sizes != g.sizes || x.dtype != g.dtype) {
        None => Ok(()),
        Some((index, (x, g))) => {
            Err(refuse("input {} has shape [], but its gradient has shape []")
                .number(index)
                .shape(&x.sizes)
                .shape(&g.sizes))
        }
    }
}
