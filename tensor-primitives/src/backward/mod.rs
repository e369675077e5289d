//! The walk from a loss back to its sources.
//!
//! Each primitive's derivative is written in primitives, so the walk is itself recorded by any
//! gradient or trace around it.

mod complex;
mod direct;
mod step;
mod term;

use alloc::vec::Vec;

pub use step::Step;
pub use term::{Kernels, Term, Wide};

use crate::Value;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::sync::atomic::Ordering;
use crate::primitive::Parts;
use crate::record::{Escape, Recording, Session};

/// What the walk knows about one value. There is one for every operation, so it is kept small.
#[derive(Default)]
struct Slot {
    /// The uses of the value that have yet to give their share.
    waiting: u32,
    /// One more than the place of its [`Notes`], if it has any.
    notes: u32,
    /// It has the value's sizes.
    gradient: Option<Value>,
}

/// What it knows about few.
#[derive(Default)]
struct Notes {
    /// The gradients of a primitive's later results, by their numbers.
    others: Vec<(usize, Value)>,
    /// The slope by a complex value's imaginary part. Its gradient is that by the real part.
    imaginary: Option<Value>,
    /// Whether the loss varies with a value that, being an integer, holds no gradient.
    counts: bool,
}

impl Slot {
    fn notes<'a>(&mut self, all: &'a mut Vec<Notes>) -> &'a mut Notes {
        if self.notes == 0 {
            all.push(Notes::default());
            self.notes = all.len().try_into().expect(TOO_LONG);
        }
        &mut all[self.notes as usize - 1]
    }
}

const TOO_LONG: &str = "a gradient follows at most 2^32 operations";

/// The gradient of `loss` for each of the first `sources` values of `session` that it depends on, in
/// that source's element type. It is computed with `kernels`, and closes the session.
pub fn gradients(
    session: &Session,
    loss: Option<&Value>,
    sources: usize,
    kernels: Kernels,
) -> Result<Vec<Option<Value>>> {
    let refuse = |why: core::fmt::Arguments<'_>| {
        Err(Error::message(ErrorKind::Record, format_args!("value_and_grad: {why}")))
    };
    session.close();
    match session.escape().map(|escape| (escape, escape.read())) {
        Some((_, Some(read))) => {
            return refuse(format_args!(
                "a parameter, or a tensor computed from one, was read into plain Rust by {read}, \
                 and plain values carry no gradient; compute with tensors, or call \
                 `stop_gradient()` first to read it as a constant"
            ));
        }
        Some((Escape::Captured, _)) => {
            return refuse(format_args!(
                "a parameter, or a tensor computed from one, became a constant of a traced graph, \
                 which no gradient passes through; call `stop_gradient` on it first"
            ));
        }
        Some(_) => {
            return refuse(format_args!(
                "a parameter, or a tensor computed from one, became a `View` or an `Inline`, or went \
                 into an outside `Variable`, an `AnyTensor`, a dataset or a file, which no gradient \
                 passes through; keep it a `Tensor`, or call `stop_gradient` on it first"
            ));
        }
        None => {}
    }
    if let Some((loss, place)) = loss.and_then(|loss| Some((loss, loss.place_in(session)?))) {
        let mut one = kernels.constant(1.0);
        if loss.is_tracked() {
            loss.recordings().for_each(|outer| outer.holds_gradient.store(true, Ordering::Relaxed));
            one = one.broadcast_like(loss);
        }
        let found = walk(session, (loss, place), one, sources, true)?;
        // The gradient of a linear function is a constant, and its own gradient is rightly zero.
        if found.iter().any(Option::is_some) || session.holds_gradient.load(Ordering::Relaxed) {
            return Ok(found);
        }
    }
    refuse(format_args!(
        "the loss reaches no parameter; compute it from the function's argument, not from the \
         parameters that it captures"
    ))
}

/// The gradients of the sources, given `seed` as that of `loss`. They are in the walk's element type
/// unless `in_own_types`.
///
/// Values are taken in an order that follows from the graph alone. Their numbers depend on how
/// threads raced, and sums in that order would not be repeatable.
pub(crate) fn walk(
    recording: &Recording,
    loss: (&Value, usize),
    seed: Term,
    sources: usize,
    in_own_types: bool,
) -> Result<Vec<Option<Value>>> {
    let (kernels, mut found) = (seed.kernels, alloc::vec![None; sources]);
    let (mut slots, mut notes) = (Vec::new(), Vec::new());
    slots.resize_with(loss.1 + 1, Slot::default);
    let mut ready = Vec::with_capacity(8);
    ready.push(loss);
    while let Some((value, _)) = ready.pop() {
        for (input, place) in tracked_inputs(value, recording) {
            slots[place].waiting = slots[place].waiting.checked_add(1).expect(TOO_LONG);
            ready.extend((slots[place].waiting == 1).then_some((input, place)));
        }
    }

    slots[loss.1].gradient = Some(seed.finish()?);
    ready.push(loss);
    while let Some((value, place)) = ready.pop() {
        let Slot { mut gradient, notes: noted, .. } = core::mem::take(&mut slots[place]);
        let own = notes.get_mut((noted as usize).wrapping_sub(1));
        let Notes { others, imaginary, counts } = own.map(core::mem::take).unwrap_or_default();
        if gradient.is_none() && !others.is_empty() {
            gradient = Some(kernels.constant(0.0).broadcast_like(value).finish()?);
        }
        let origin = value.origin().expect("a value in a recording has an origin");
        let step = &mut Step {
            value,
            origin,
            recording,
            kernels,
            others,
            slots: &mut slots,
            notes: &mut notes,
            part: Parts::Real,
        };
        match gradient.map(|gradient| kernels.term(gradient)) {
            Some(g) if step.is_complex() => step.through_complex(g, imaginary)?,
            Some(g) if place < sources && origin.is_source() => {
                found[place] = Some(if in_own_types { g.cast(value.dtype()) } else { g }.finish()?);
            }
            Some(g) => origin.op.derivative(step, g)?,
            None if counts => step.pass_through_integers()?,
            None => {}
        }
        for (input, place) in tracked_inputs(value, recording) {
            slots[place].waiting -= 1;
            ready.extend((slots[place].waiting == 0).then_some((input, place)));
        }
    }
    Ok(found)
}

/// The operands of `value` that are in `recording`, with their numbers there.
fn tracked_inputs<'a>(
    value: &'a Value,
    recording: &Recording,
) -> impl Iterator<Item = (&'a Value, usize)> {
    let inputs = value.origin().map_or(&[][..], |origin| &origin.inputs);
    inputs.iter().filter_map(move |input| Some((input, input.place_in(recording)?)))
}
