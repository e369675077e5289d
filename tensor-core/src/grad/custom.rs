//! Overriding a gradient.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::element::{Element, Float};
use crate::error::{Result, or_panic};
use crate::primitives::Value;
use crate::primitives::primitive::{Custom, Rearrange};
use crate::primitives::record::Purpose;
use crate::shape::Shape;
use crate::storage::sync::Arc;
use crate::structure::{Mapper, Module, Path, mapped};
use crate::tensor::Tensor;

/// `function` of `inputs`, with a gradient of your own.
///
/// `function` gets the inputs as constants, so it may compute in any way. Beside its result it
/// returns a closure from the result's gradient to the inputs'. Every tracked tensor that it uses
/// must be among `inputs`; a gradient through one that it captures is an error. So is a second gradient
/// through this one, since the closure holds the inputs as constants.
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
    // A trace follows the function itself.
    if detach.0.iter().chain(result.trail()).any(|value| value.is_tracked_for(Purpose::Gradient)) {
        let repeats = detach.1;
        let pullback = move |g: &Value| {
            let mut values = Values(Vec::new(), &repeats);
            drop(mapped(&gradient(Tensor::typed("custom_gradient", g)?), &mut values));
            Ok(values.0)
        };
        let operands: Vec<_> =
            [result.operand()].into_iter().chain(detach.0.iter().map(Value::operand)).collect();
        let trail = Custom(Arc::new(Box::new(pullback))).call().record(&operands, &operands[0]);
        result.set_trail(trail);
    }
    Ok(result)
}

/// Keeps each tensor and whether it is a `Variable` met before, and gives a constant in its place.
struct Detach(Vec<Value>, Vec<bool>);

impl Mapper for Detach {
    const STANDS_IN: bool = true;

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        self.1.push(path.is_repeat());
        self.0.push(x.untyped());
        x.stop_gradient()
    }
}

/// The gradients of the inputs. Fields that share a `Variable` and its gradient count that once.
struct Values<'a>(Vec<Value>, &'a [bool]);

impl Mapper for Values<'_> {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        let is_counted = path.is_repeat() && self.1.get(self.0.len()) == Some(&true);
        self.0.push(if is_counted { x.zeros_like().untyped() } else { x.untyped() });
        x.clone()
    }
}
