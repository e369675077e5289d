//! The gradient of a parameter that the loss does not reach.
//!
//! It is zeros, but an optimiser must tell it from a gradient that happens to be zero, under which
//! momentum and weight decay go on. So it carries a mark: a trail from a recording that is already
//! closed, which every operation takes for a constant and none passes on.

use crate::element::Element;
use crate::primitives::primitive::{Op, Opaque};
use crate::primitives::record::{Purpose, Session};
use crate::primitives::{Operand, Value};
use crate::shape::Shape;
use crate::tensor::Tensor;

const MARK: &str = "the gradient of a parameter that the loss does not reach";

pub(super) fn zeros_like<T: Element, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
    let mut zeros = x.zeros_like();
    if const { T::DTYPE.is_float() } && !zeros.is_tracked() {
        zeros.set_trail(mark(&zeros.operand()));
    }
    zeros
}

#[cold]
fn mark(zeros: &Operand<'_>) -> Option<Value> {
    let session = Session::new(Purpose::Gradient);
    Opaque(MARK).call().record(&[session.source(zeros).operand()], zeros)
}

/// Whether `gradient` came from [`zeros_like`].
pub(crate) fn is_marked<T: Element, S: Shape>(gradient: &Tensor<T, S>) -> bool {
    let origin = gradient.trail().and_then(Value::origin);
    origin.is_some_and(|origin| matches!(origin.call.op, Op::Opaque(Opaque(MARK))))
}
