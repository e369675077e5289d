//! A tensor's side of the recorder.

use alloc::vec::Vec;

use super::contents::Contents;
use super::{Tensor, TensorBase};
use crate::apart::apart;
use crate::element::{DType, Element};
use crate::record::{Escape, Input, Op, Purpose, Session, Trail, Value};
use crate::shape::{DimInfo, Shape};
use crate::storage::{Parts, Storage};

/// An operand of any element type, as the recorder needs it.
pub(crate) trait Recordable {
    fn trail(&self) -> Option<&Trail>;
    fn value(&self) -> Value;
}

impl<T: Element> Recordable for Parts<'_, T> {
    fn trail(&self) -> Option<&Trail> {
        self.trail
    }

    fn value(&self) -> Value {
        Contents::of(self).into_value(self.elements.sizes)
    }
}

impl<T: Element, S: Shape> Recordable for Tensor<T, S> {
    fn trail(&self) -> Option<&Trail> {
        self.parts().trail
    }

    fn value(&self) -> Value {
        self.parts().value()
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(crate) fn is_tracked(&self) -> bool {
        self.parts().trail.is_some()
    }

    /// Makes this tensor the result of `op` on `operands`. Call it through `record!`.
    #[inline(always)]
    pub(crate) fn attach(&mut self, op: Op, operands: &[&dyn Recordable]) {
        let result = self.witness();
        let trail = apart(|| extend(op, operands, &result, S::DIMS));
        self.set_trail(trail);
    }

    /// Makes this tensor the next source of `session`'s recording.
    pub(crate) fn track(&mut self, session: &Session) {
        let parts = self.parts();
        parts.trail.inspect(|outer| outer.recording.note(Escape::Nested));
        let trail = Trail::new(session.0.clone(), Op::Source, Vec::new(), parts.value(), S::DIMS);
        self.set_trail(Some(trail));
    }
}

#[cold]
#[inline(never)]
fn extend(
    op: Op,
    operands: &[&dyn Recordable],
    result: &dyn Recordable,
    dims: Option<&'static [DimInfo]>,
) -> Option<Trail> {
    let recordings = operands.iter().filter_map(|operand| Some(&operand.trail()?.recording));
    let recording = recordings.filter(|own| own.is_open()).max_by_key(|own| own.serial)?;
    let value = result.value();
    if recording.purpose == Purpose::Gradient
        && (value.dtype == DType::Bool || matches!(op, Op::StopGradient))
    {
        return None;
    }
    let inputs = operands.iter().map(|operand| match operand.trail() {
        Some(trail) if trail.recording.serial == recording.serial => Input::Tracked(trail.clone()),
        other => {
            other.inspect(|trail| trail.recording.note(Escape::Nested));
            Input::Constant(operand.value())
        }
    });
    Some(Trail::new(recording.clone(), op, inputs.collect(), value, dims))
}
