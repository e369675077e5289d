//! The gradient of a parameter that the loss does not reach.
//!
//! It is zeros, but an optimiser must tell it from a gradient that happens to be zero, under which
//! momentum and weight decay go on. So it carries a mark: a trail from a recording that is already
//! closed, which every operation takes for a constant and none passes on.

use alloc::vec::Vec;

use crate::element::Element;
use crate::error::Result;
use crate::record::{Op, Purpose, Session, Trail};
use crate::shape::Shape;
use crate::tensor::Tensor;
use crate::tensor::tracking::Recordable;

const MARK: &str = "the gradient of a parameter that the loss does not reach";

pub(super) fn zeros<T: Element, S: Shape>(sizes: &[usize]) -> Result<Tensor<T, S>> {
    let mut zeros = Tensor::<T, S>::filled("gradient", sizes, T::default())?;
    if const { T::DTYPE.is_float() } {
        let closed = Session::new(Purpose::Gradient).0.clone();
        let mark = Trail::new(closed, Op::Opaque(MARK), Vec::new(), zeros.value(), S::DIMS);
        zeros.set_trail(Some(mark));
    }
    Ok(zeros)
}

/// Whether `gradient` came from [`zeros`].
pub(crate) fn is_marked<T: Element, S: Shape>(gradient: &Tensor<T, S>) -> bool {
    gradient.parts().trail.is_some_and(|trail| matches!(trail.op, Op::Opaque(MARK)))
}
