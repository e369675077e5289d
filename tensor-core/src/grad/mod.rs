//! Gradients of typed functions. The walk back, and each derivative, are the primitives'.

mod custom;

pub use custom::{custom_gradient, try_custom_gradient};

use crate::element::{DType, Element, Float};
use crate::error::{Result, or_panic};
use crate::primitives::Value;
use crate::primitives::backward::{Kernels, gradients};
use crate::primitives::record::{Purpose, Session, unreached};
use crate::shape::Shape;
use crate::structure::{Mapper, Module, Path, mapped};
use crate::tensor::Tensor;

/// The value of `function` at `parameters`, and its gradient, which has the parameters' type.
///
/// `function` gets a tracked copy of the parameters: a tensor, a `Variable`, or any [`Module`] of
/// them. It may use any control flow and any threads. It returns a scalar loss, or a loss paired
/// with anything else that the caller wants back. Tensors that it captures are constants.
///
/// A parameter that the loss does not depend on, is frozen or holds integers gets zeros. A `Variable`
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
/// Gradients nest, to any order, and can be traced.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let slope = |x: &Tensor<f32, ()>| value_and_grad(x, |x| x.pow(3.0)).1;
/// assert_eq!(value_and_grad(&scalar(2.0), slope), (scalar(12.0), scalar(12.0)));
/// ```
///
/// `function` may return a `Result`, whose error [`try_value_and_grad`] passes on.
///
/// # Panics
///
/// - If the loss depends on no parameter.
/// - If it depends on one through an operation with no gradient, such as `floor` or a cast to an
///   integer. Masks and indices count as constants.
/// - If the floats of a tracked tensor were read into plain Rust, as by `item`, `to_vec`, `iter` or
///   indexing, or it became a `View` or an `Inline`. Call `stop_gradient()` first to read it as a
///   constant. Printing it, and reading a comparison's result or an index, are free.
#[doc(alias = "grad", alias = "gradient", alias = "GradientTape", alias = "backward")]
#[must_use]
#[fallible]
pub fn value_and_grad<P: Module, O: Objective>(
    parameters: &P,
    function: impl FnOnce(&P) -> O,
) -> (O::Value, P) {
    const { assert_plain::<O::Element>() };
    let session = Session::new(Purpose::Gradient);
    let mut tracker = Tracker { session, sources: 0, in_double: None };
    let mut value = function(&mapped(parameters, &mut tracker)).into_value()?;
    let loss = O::loss(&mut value);

    let kernels = tracker.in_double.unwrap_or(kernels_for::<O::Element>());
    let gradients = gradients(&tracker.session, loss.trail(), tracker.sources, kernels)?;
    if !loss.trail().is_some_and(Value::is_tracked) {
        loss.set_trail(None);
    }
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

pub(crate) mod sealed {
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

/// The backward walk computes in f32 or f64, which would drop a dual number's slopes.
#[track_caller]
const fn assert_plain<T: Element>() {
    assert!(
        !T::DTYPE.is_dual(),
        "`value_and_grad` cannot run inside a `jacobian` or `hessian`; use `jacobian` there too"
    );
}

fn kernels_for<T: Element>() -> Kernels {
    if const { matches!(T::DTYPE, DType::F64) } {
        Kernels::of::<f64>()
    } else {
        core::cfg_select! {
            feature = "prebuilt" => crate::primitives::prebuilt::gradient_kernels(),
            _ => Kernels::of::<f32>(),
        }
    }
}

/// Complex parameters have no gradient. They are tracked so that using one is an error, not a zero.
const fn is_source<T: Element>() -> bool {
    T::DTYPE.is_float() || T::DTYPE.is_complex()
}

struct Tracker {
    session: Session,
    sources: usize,
    /// The kernels in f64, once a parameter has needed them.
    in_double: Option<Kernels>,
}

impl Mapper for Tracker {
    const STANDS_IN: bool = true;

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        let mut copy = x.clone();
        if const { is_source::<T>() } && path.is_trained() {
            copy.track(&self.session);
            self.sources += 1;
        }
        if const { matches!(T::DTYPE, DType::F64) } {
            self.in_double = Some(kernels_for::<T>());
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
        if !path.is_trained() {
            return x.zeros_in_no_memory();
        }
        let found = if const { is_source::<T>() } { self.0.next().flatten() } else { None };
        match found {
            Some(gradient) if const { T::DTYPE.is_float() } => {
                or_panic(Tensor::typed("gradient", &gradient))
            }
            _ => unreached_like(x),
        }
    }
}

/// The gradient of `x` where the loss does not reach it.
pub(crate) fn unreached_like<T: Element, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
    let mut zeros = x.zeros_like();
    if const { T::DTYPE.is_float() } && !zeros.is_tracked() {
        zeros.set_trail(unreached::mark(&zeros.operand()));
    }
    zeros
}
