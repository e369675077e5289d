//! Gradients, by a backward pass over what the recorder kept.
//!
//! All of it is generic, so only a program that asks for a gradient compiles it, and for f64 only
//! if its loss or a parameter is.

mod backward;
mod custom;
mod region;
mod rules;
pub(crate) mod unreached;
pub(crate) mod values;

use alloc::vec::Vec;

pub use custom::{custom_gradient, try_custom_gradient};

use crate::element::{DType, Element, Float};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::record::{Escape, Node, Purpose, Recording, Session, Value};
use crate::shape::Shape;
use crate::structure::{Mapper, Module, Path, mapped};
use crate::tensor::Tensor;

/// The value of `function` at `parameters`, and its gradient, which has the parameters' type.
///
/// `function` gets a tracked copy of the parameters: a tensor, a `Variable`, or any [`Module`] of
/// them. It may use any control flow and any threads. It returns a scalar loss, or a loss paired
/// with anything else that the caller wants back. Tensors that it captures are constants.
///
/// A parameter that the loss does not depend on, or that holds integers, gets zeros. A `Variable`
/// that is in several fields has one gradient, which those fields share. A write to a `Variable` of
/// the copy is differentiated, and is made to the original too.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = tensor![1.0, 2.0];
/// let line = (tensor![3.0, 4.0], scalar(0.5f32));
/// let (y, (dw, db)) = value_and_grad(&line, |(w, b)| (w * &x).sum(..) + b.square());
/// assert_eq!((y.item(), dw, db.item()), (11.25, x, 1.0));
/// ```
///
/// # Panics
///
/// - If the loss depends on no parameter.
/// - If it depends on one through an operation with no gradient, such as `floor` or a cast to an
///   integer. Masks and indices count as constants.
/// - If a tracked tensor became a `View` or an `Inline`, or met those of a second gradient.
#[doc(alias = "grad", alias = "gradient", alias = "GradientTape", alias = "backward")]
#[must_use]
#[track_caller]
pub fn value_and_grad<P: Module, O: Objective>(
    parameters: &P,
    function: impl FnOnce(&P) -> O,
) -> (O::Value, P) {
    or_panic(try_value_and_grad(parameters, function))
}

/// [`value_and_grad`] with its error returned. `function` may return a `Result` too.
pub fn try_value_and_grad<P: Module, O: Objective>(
    parameters: &P,
    function: impl FnOnce(&P) -> O,
) -> Result<(O::Value, P)> {
    let session = Session::new(Purpose::Gradient);
    let mut tracker = Tracker { session, sources: 0, in_double: None };
    let mut value = function(&mapped(parameters, &mut tracker)).into_value()?;
    let loss = O::loss(&mut value);

    let backward = tracker.in_double.unwrap_or(backward_for::<O::Element>());
    let root = loss.parts().trail.map(|trail| &**trail);
    let gradients = differentiate(&tracker.session.0, root, tracker.sources, backward)?;
    loss.set_trail(None);
    Ok((value, mapped(parameters, &mut Gradients(gradients.into_iter()))))
}

/// What [`value_and_grad`] differentiates: a scalar float `Tensor`, a pair of one and anything else,
/// or a `Result` of either.
#[diagnostic::on_unimplemented(
    message = "a gradient needs a scalar float `Tensor` as its loss, not `{Self}`",
    label = "this function's result is not a loss",
    note = "reduce it with `.sum(..)` or `.mean(..)`, and leave `.item()` until after the gradient"
)]
pub trait Objective: sealed::Sealed {
    /// The loss's element type.
    type Element: Float;
    /// What the caller gets back: this, out of its `Result`.
    type Value;

    #[doc(hidden)]
    fn into_value(self) -> Result<Self::Value>;
    #[doc(hidden)]
    fn loss(value: &mut Self::Value) -> &mut Tensor<Self::Element, ()>;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! objectives {
    ($(
        [$($generics:tt)*] $objective:ty => $element:ty, $value:ty,
        |$this:ident| $into_value:expr, |$held:ident| $loss:expr;
    )*) => {$(
        impl<$($generics)*> sealed::Sealed for $objective {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Objective for $objective {
            type Element = $element;
            type Value = $value;

            fn into_value($this) -> Result<$value> {
                $into_value
            }

            fn loss($held: &mut $value) -> &mut Tensor<$element, ()> {
                $loss
            }
        }
    )*};
}

objectives! {
    [T: Float] Tensor<T, ()> => T, Self, |self| Ok(self), |loss| loss;
    [T: Float, A] (Tensor<T, ()>, A) => T, Self, |self| Ok(self), |pair| &mut pair.0;
    [O: Objective] Result<O> => O::Element, O::Value, |self| self?.into_value(), |value| O::loss(value);
}

type Backward = fn(&Node, usize) -> Result<Vec<Option<Value>>>;

fn backward_for<T: Element>() -> Backward {
    if const { matches!(T::DTYPE, DType::F64) } {
        backward::backward::<f64>
    } else {
        backward::backward::<f32>
    }
}

/// Complex parameters have no gradient. They are tracked so that using one is an error, not a zero.
const fn is_source<T: Element>() -> bool {
    T::DTYPE.is_float() || T::DTYPE.is_complex()
}

struct Tracker {
    session: Session,
    sources: usize,
    /// The backward pass in f64, once a parameter has needed it.
    in_double: Option<Backward>,
}

impl Mapper for Tracker {
    const STANDS_IN: bool = true;

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        let mut copy = x.clone();
        if const { is_source::<T>() } && !path.is_repeat() {
            copy.track(&self.session);
            self.sources += 1;
        }
        if const { matches!(T::DTYPE, DType::F64) } {
            self.in_double = Some(backward_for::<T>());
        }
        copy
    }
}

/// The gradient of each source, in order.
struct Gradients(alloc::vec::IntoIter<Option<Value>>);

impl Mapper for Gradients {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        if path.is_repeat() {
            return x.clone();
        }
        let found = if const { is_source::<T>() } { self.0.next().flatten() } else { None };
        or_panic(match found {
            Some(gradient) if const { T::DTYPE.is_float() } => values::typed(&gradient),
            _ => unreached::zeros(x.sizes()),
        })
    }
}

#[inline]
fn differentiate(
    recording: &Recording,
    loss: Option<&Node>,
    sources: usize,
    backward: Backward,
) -> Result<Vec<Option<Value>>> {
    let refuse = |why| Err(Error::new(ErrorKind::Record, "value_and_grad", why));
    if recording.has(Escape::Untracked) {
        return refuse(
            "a parameter, or a tensor computed from one, became a `View` or an `Inline`, which no \
             gradient passes through; keep it a `Tensor`, or call `stop_gradient` on it first",
        );
    }
    if recording.has(Escape::Nested) {
        return refuse(
            "a tracked tensor was used in a second gradient or trace, and a gradient of a gradient \
             is not supported; call `stop_gradient` on it to make it a constant there",
        );
    }
    let gradients = match loss.filter(|loss| loss.recording.serial == recording.serial) {
        Some(loss) => backward(loss, sources)?,
        None => Vec::new(),
    };
    match gradients.iter().any(Option::is_some) {
        true => Ok(gradients),
        false if recording.has(Escape::Value) => refuse(
            "the loss reaches no parameter; values that were read into plain Rust, as by `item` or \
             `to_vec`, carry no gradient",
        ),
        false => refuse(
            "the loss reaches no parameter; compute it from the function's argument, not from the \
             parameters that it captures",
        ),
    }
}
