//! A tensor's side of the recorder.

use super::TensorBase;
use super::snapshot::Shown;
use crate::element::Element;
use crate::error::Result;
use crate::primitives::Value;
use crate::primitives::record::{Escape, Purpose, Session};
use crate::shape::Shape;
use crate::storage::{Kind, OwnedStorage, Parts, Storage};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor as a recording keeps it, if one has.
    #[inline(always)]
    pub(crate) fn trail(&self) -> Option<&Value> {
        self.parts().trail
    }

    #[inline(always)]
    pub(crate) fn is_tracked(&self) -> bool {
        self.trail().is_some()
    }

    #[inline(always)]
    pub(crate) fn set_trail(&mut self, trail: Option<Value>) {
        if let Some(place) = <K::Kind as Kind>::trail_mut::<T, S>(&mut self.repr) {
            *place = trail;
        } else if let Some(lost) = trail.filter(|lost| lost.is_tracked_for(Purpose::Trace)) {
            lost.escape(Escape::Untracked);
        }
    }

    /// See [`Value::give_way_to_sum`].
    #[inline(always)]
    pub(crate) fn give_way_to_sum(&mut self, other: Option<&Value>) {
        if let Some(Some(trail)) = <K::Kind as Kind>::trail_mut::<T, S>(&mut self.repr) {
            trail.give_way_to_sum(other);
        }
    }

    /// Takes as its trail what `record` makes of this tensor. Call it through `record!`.
    #[inline(always)]
    pub(crate) fn attach(&mut self, record: impl FnOnce(&dyn Shown) -> Option<Value>) {
        if const { <K::Kind as Kind>::TRACKS } {
            let trail = record(&self.snapshot());
            self.set_trail(trail);
        }
    }

    /// Makes this tensor the next source of `session`'s recording.
    pub(crate) fn track(&mut self, session: &Session) {
        let source = session.source(&self.operand());
        self.set_trail(Some(source));
    }

    /// This tensor without its types. It stays in any open recording that it is in.
    pub(crate) fn untyped(&self) -> Value {
        Value::following(&self.operand())
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// This result of an `operation`, which a graph then gives only if an axis of `a` and one of `b`, so
    /// many from the last, have one size.
    #[inline]
    pub(crate) fn if_alike<A: Shape, B: Shape>(
        self,
        operation: &'static str,
        a: (&TensorBase<impl Element, A, impl Storage>, usize),
        b: (&TensorBase<impl Element, B, impl Storage>, usize),
    ) -> Result<Self> {
        if const { !<K as Kind>::TRACKS || (A::LEN.is_some() && B::LEN.is_some()) }
            || !self.is_traced()
        {
            return Ok(self);
        }
        let axes = alloc::vec![[a.0.sizes().len() - 1 - a.1, b.0.sizes().len() - 1 - b.1]];
        let agreement = crate::primitives::primitive::identity::Agreement {
            operation,
            axes,
            may_stretch: false,
        };
        Self::typed(
            operation,
            &agreement.checked(&mut [self.untyped(), a.0.untyped(), b.0.untyped()])?,
        )
    }

    /// `value`, whose elements are `T`s, under a type. It stays in any open recording that it is in.
    pub(crate) fn typed(operation: &'static str, value: &Value) -> Result<Self> {
        let (elements, heap) = (value.operand().strided(), value.buffer().on_heap());
        let mut tensor =
            Self::share(operation, Parts { elements, heap: heap.as_ref(), trail: None })?;
        tensor.set_trail(value.is_tracked().then(|| value.clone()));
        Ok(tensor)
    }
}
