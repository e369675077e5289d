//! A tensor's side of the recorder.

use alloc::boxed::Box;

use super::{Tensor, TensorBase};
use crate::element::Element;
use crate::error::or_panic;
use crate::record::{Input, Op, Trail, Value};
use crate::shape::{AnyShape, DimInfo, Shape};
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
        let tensor = or_panic(Tensor::<T, AnyShape>::share("record", Parts { ..*self }));
        Value { dtype: T::DTYPE, sizes: self.elements.sizes.into(), tensor: Box::new(tensor) }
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
        let trail = extend(op, operands, &self.parts(), S::DIMS);
        self.set_trail(trail);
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
    let recording = operands.iter().find_map(|operand| operand.trail())?.recording.clone();
    let inputs = operands.iter().map(|operand| match operand.trail() {
        Some(trail) => Input::Tracked(trail.clone()),
        None => Input::Constant(operand.value()),
    });
    Some(Trail::new(recording, op, inputs.collect(), result.value(), dims))
}
