//! The recorder, which gradients and traces share.
//!
//! A tracked tensor carries a [`Value`] as its trail: the call that made it, and through that the
//! values before. It travels in the tensor, and not in a thread-local tape, so it follows any control
//! flow and crosses threads.
//!
//! A value is in every open recording that one of its operands is in. A gradient closes its own
//! before it walks back, so the walk is recorded by just those around it. That is how gradients nest.

mod group;
mod recording;
pub mod unreached;

use smallvec::SmallVec;

pub use group::GroupInputs;
pub use recording::{Escape, Purpose, Recording, Session};

use crate::kernels::element::DType;
use crate::kernels::sync::Arc;
use crate::kernels::sync::atomic::AtomicUsize;
use crate::primitive::{Identity, Op, PackedOp};
use crate::{Call, Evaluator, Operand, Value};

/// Where a recorded value came from.
pub struct Origin {
    pub(crate) op: PackedOp,
    evaluator: Evaluator,
    pub inputs: SmallVec<[Value; 2]>,
    places: Places,
    /// The same for all the values of one fused kernel, and 0 outside any.
    pub(crate) group: AtomicUsize,
}

/// Each recording that a value is in, and its number there, which is greater than its operands'.
type Places = SmallVec<[(Arc<Recording>, usize); 1]>;

impl Origin {
    pub fn call(&self) -> Call {
        Call { op: self.op.unpacked(), evaluator: self.evaluator }
    }

    /// Whether a recording starts here.
    #[inline]
    pub(crate) fn is_source(&self) -> bool {
        matches!(&self.op, PackedOp::Identity(op) if matches!(**op, Identity::Source))
    }
}

/// Drops in a loop, because a million nested drops would overflow the stack.
impl Drop for Origin {
    fn drop(&mut self) {
        let pending = &mut self.inputs;
        while let Some(mut input) = pending.pop() {
            if let Some(origin) = input.0.origin_mut() {
                while let Some(earlier) = origin.inputs.pop() {
                    pending.push(earlier);
                }
            }
        }
    }
}

impl Call {
    /// `result` as the outcome of this call on `x`, if an open recording follows it.
    #[inline(never)]
    pub fn record(&self, x: &[Operand<'_>], result: &Operand<'_>) -> Option<Value> {
        // What no gradient passes through, such as a mask, is left out of one.
        let is_constant = result.dtype() == DType::Bool
            || matches!(self.op, Op::Identity(Identity::StopGradient));
        let follows = |recording: &Recording| !is_constant || recording.purpose == Purpose::Trace;
        match recordings(x).any(|recording| follows(recording)) {
            true => Some(self.placed(x, result, follows, None)),
            // An opaque write is recorded before it is made, so its result is not yet known.
            false if is_constant || matches!(self.op, Op::Opaque(_)) => None,
            false => unreached::inherited(x, result),
        }
    }

    /// The value takes a place in each open recording that `follows` and that an operand is in, and in
    /// `also`. Its lists are filled where they stay, since moving them would stall the processor.
    #[inline(always)]
    fn placed(
        &self,
        x: &[Operand<'_>],
        result: &Operand<'_>,
        follows: impl Fn(&Recording) -> bool,
        also: Option<&Arc<Recording>>,
    ) -> Value {
        let (op, evaluator, group) = (self.op.packed(), self.evaluator, AtomicUsize::new(0));
        let (inputs, places) = (SmallVec::new(), Places::new());
        let mut value =
            Value::with_origin(result, Some(Origin { op, evaluator, inputs, places, group }));
        let Origin { inputs, places, .. } = value.0.origin_mut().expect("it was just made");
        for recording in recordings(x).filter(|recording| follows(recording)).chain(also) {
            if !places.iter().any(|(own, _)| Arc::ptr_eq(own, recording)) {
                places.push((recording.clone(), recording.next_place()));
            }
        }
        inputs.reserve_exact(x.len());
        for x in x {
            // Any other history is cut off, so that a tensor which outlives its gradient does not keep
            // every later step in memory.
            inputs.push(match x.trail {
                Some(trail) if trail.origin().is_none() || trail.is_tracked() => trail.clone(),
                _ => Value::of(x),
            });
        }
        value
    }
}

/// The open recordings that the operands are in, some perhaps more than once.
#[inline(always)]
fn recordings<'a>(x: &[Operand<'a>]) -> impl Iterator<Item = &'a Arc<Recording>> {
    x.iter().filter_map(|operand| operand.trail).flat_map(Value::recordings)
}

impl Session {
    /// `x` as the next source of this recording. It stays in any others that it is in.
    pub fn source(&self, x: &Operand<'_>) -> Value {
        let before =
            if x.trail.is_some_and(Value::is_tracked) { core::slice::from_ref(x) } else { &[] };
        Identity::Source.call().placed(before, x, |_| true, Some(&self.0))
    }
}

impl Value {
    #[inline]
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin()
    }

    /// The open recordings that this is in.
    #[inline]
    pub fn recordings(&self) -> impl Iterator<Item = &Arc<Recording>> {
        self.places().iter().map(|(recording, _)| recording).filter(|own| own.is_open())
    }

    #[inline]
    fn places(&self) -> &[(Arc<Recording>, usize)] {
        self.origin().map_or(&[], |origin| &origin.places)
    }

    /// Its number in `recording`, if it is in that.
    #[inline]
    pub fn place_in(&self, recording: &Recording) -> Option<usize> {
        self.places().iter().find(|(own, _)| core::ptr::eq(&**own, recording)).map(|place| place.1)
    }

    /// Whether it is in an open recording.
    #[inline]
    pub fn is_tracked(&self) -> bool {
        self.recordings().next().is_some()
    }

    /// Whether it is in an open recording that has this purpose.
    pub fn is_tracked_for(&self, purpose: Purpose) -> bool {
        self.recordings().any(|recording| recording.purpose == purpose)
    }

    /// Before this is added to `other` and dropped, lets go of its elements if it is a product. The
    /// derivatives of a product and of a sum read only its sizes, so the sum may take its place.
    #[inline(never)]
    pub fn give_way_to_sum(&mut self, other: Option<&Self>) {
        let is_product =
            |origin: &Origin| matches!(origin.op, PackedOp::MatMul(_) | PackedOp::Convolve(_));
        // A trace may take either as a constant.
        let is_traced = |x: &Self| x.is_tracked_for(Purpose::Trace);
        if self.origin().is_some_and(is_product)
            && self.is_tracked()
            && !is_traced(self)
            && !other.is_some_and(is_traced)
        {
            self.0.forget_elements();
        }
    }

    /// Tells each open recording that this is in that something about it has left.
    #[cold]
    pub fn escape(&self, escape: Escape) {
        self.recordings().for_each(|recording| recording.note(escape, self));
    }
}
