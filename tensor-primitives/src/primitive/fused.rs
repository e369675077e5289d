//! A group of `#[function]` under a gradient. Only a gradient records it, so no graph holds one.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::*;
use crate::backward::walk;
use crate::error::or_panic;
use crate::group::blocks::Task;
use crate::group::{Kind, Plan, Slot, long_axes};
use crate::kernels::element::DType;
use crate::record::{Purpose, Session};

/// The operands are the leaves: the group's own operands, and its values that are smaller than it and
/// precede every reduction. Those are recorded as ordinary calls, so that their gradients are summed
/// before their slopes apply.
#[derive(Clone)]
pub struct Fused {
    plan: &'static Plan,
    /// A bit for each slot that is a leaf.
    leaves: u32,
    /// A bit for each slot that is computed from the leaves.
    inner: u32,
}

/// A group that is about to run under a gradient.
pub struct Pending {
    plan: &'static Plan,
    operands: SmallVec<[Value; 8]>,
}

type Values = SmallVec<[Option<Value>; 16]>;

impl Pending {
    #[inline(never)]
    pub fn new(plan: &'static Plan) -> Box<Self> {
        Box::new(Self { plan, operands: SmallVec::new() })
    }

    /// Whether a group with an operand that has this trail may be recorded whole. A trace needs its
    /// steps, and so would a gradient around another.
    #[inline(never)]
    pub fn admits(trail: &Value) -> bool {
        let mut recordings = trail.recordings();
        let is_plain = recordings.next().is_some_and(|own| own.purpose == Purpose::Gradient);
        is_plain && recordings.next().is_none() && trail.dtype().is_float()
    }

    /// Adds the value of the next slot that is an operand.
    #[inline(never)]
    pub fn push(&mut self, operand: Value) {
        self.operands.push(operand);
    }

    /// The trail of the group's `result`.
    #[inline(never)]
    #[allow(clippy::boxed_local, reason = "each group then passes one word")]
    pub fn record(self: Box<Self>, result: &Operand<'_>) -> Option<Value> {
        let Self { plan, operands } = *self;
        let slots = plan.slots();
        let all = operands.iter().fold(0, |all, operand| all | long_axes(operand.sizes()));
        let (mut operands, mut values) = (operands.into_iter(), Values::new());
        let (mut leaves, mut inner) = (0, 0);
        for (index, slot) in slots.iter().enumerate() {
            let axes = |joint, at: usize| Some(joint | long_axes(values[at].as_ref()?.sizes()));
            values.push(match slot.arguments().try_fold(0, axes) {
                _ if slot.kind == Kind::Operand => operands.next(),
                Some(axes) if axes != all => Some(or_panic(slot.apply(&values))),
                _ => {
                    leaves |= mask(slot) & !inner;
                    inner |= 1 << index;
                    None
                }
            });
        }
        // What reaches the result only through a mask is a constant to it.
        let mut reached = 1 << (slots.len() - 1);
        for (index, slot) in slots.iter().enumerate().rev() {
            if (reached & inner) >> index & 1 == 1 && slot.dtype != DType::Bool {
                reached |= mask(slot);
            }
        }
        let x: SmallVec<[Operand<'_>; 8]> = indices(leaves)
            .map(|at| {
                let x = values[at].as_ref().expect("a leaf has a value").operand();
                Operand { trail: x.trail.filter(|own| reached >> at & 1 == 1 || !own.is_tracked()), ..x }
            })
            .collect();
        Call::unrepeatable(Fused { plan, leaves, inner }).record(&x, result)
    }
}

/// A bit for each of its arguments.
fn mask(slot: &Slot) -> u32 {
    slot.arguments().fold(0, |mask, at| mask | 1 << at)
}

fn indices(mask: u32) -> impl Iterator<Item = usize> {
    (0..(u32::BITS - mask.leading_zeros()) as usize).filter(move |at| mask >> at & 1 == 1)
}

impl Primitive for Fused {
    fn name(&self) -> &'static str {
        "function"
    }

    fn derivative(&self, step: &mut Step<'_>, mut g: Term) -> Result<()> {
        let slots = self.plan.slots();
        let mut leaves: SmallVec<[_; 16]> = smallvec::smallvec![None; slots.len()];
        for (operand, at) in indices(self.leaves).enumerate() {
            leaves[at] = Some((step.input(operand), step.wants(operand)));
        }
        let task = Task { slots: &slots, leaves: &leaves, inner: self.inner, result: step.value };
        if !step.is_recorded(&g)
            && let Some(shares) = (step.kernels.pull_back)(&task, &mut g.value)
        {
            drop(g);
            return shares?.into_iter().try_for_each(|(at, share)| {
                step.give_summed((self.leaves & !(u32::MAX << at)).count_ones() as usize, step.kernels.term(share))
            });
        }
        self.step_by_step(&slots, step, g)
    }
}

impl Fused {
    /// Runs the group again as ordinary calls, and walks back through those. A recording around this
    /// one can follow that, and an operation with no gradient is named.
    #[cold]
    fn step_by_step(&self, slots: &[Slot], step: &mut Step<'_>, g: Term) -> Result<()> {
        let session = Session::new(Purpose::Gradient);
        let mut values: Values = smallvec::smallvec![None; slots.len()];
        let wanted: Vec<usize> = (0..step.inputs().len()).filter(|&operand| step.wants(operand)).collect();
        for ((operand, x), at) in step.inputs().iter().enumerate().zip(indices(self.leaves)) {
            values[at] = Some(if step.wants(operand) { session.source(&x.operand()) } else { x.clone() });
        }
        for at in indices(self.inner) {
            values[at] = Some(slots[at].apply(&values)?);
        }
        session.close();
        let result = values.pop().flatten().expect("the last slot is computed");
        let Some(place) = result.place_in(&session) else { return Ok(()) };
        let found = walk(&session, (&result, place), g, wanted.len(), false)?;
        let mut shares = wanted.into_iter().zip(found).filter_map(|(operand, share)| Some((operand, share?)));
        shares.try_for_each(|(operand, share)| step.give(operand, step.kernels.term(share)))
    }
}

#[test]
fn a_group_has_the_derivatives_of_its_steps() {
    use crate::kernels::functions::{Mul, Sqrt, Tanh};
    use crate::kernels::reduce::Max;
    use crate::testing::*;

    macro_rules! plan {
        ($last:expr $(, $before:expr)*) => { &Plan { before: plan!(@ $($before),*), slot: $last } };
        (@) => { None };
        (@ $($slot:expr),+) => { Some(const { plan!($($slot),+) }) };
    }
    // `t * t.max(last)` for `t = (x * r.sqrt()).tanh()`, from the last slot to the first.
    const PLAN: &Plan = plan!(
        Slot::binary::<f64, Mul>().of(&[1, 0]),
        Slot::reduce::<f64, Max>(true).of(&[0]),
        Slot::unary::<f64, Tanh>().of(&[0]),
        Slot::binary::<f64, Mul>().of(&[2, 0]),
        Slot::unary::<f64, Sqrt>().of(&[0]),
        Slot::operand::<f64>(),
        Slot::operand::<f64>()
    );
    let (x, r) = (array(&[2, 2], [0.3, -1.0, 0.2, 0.9]), array(&[2], [0.5, 1.5]));
    check_function(&[&x, &r], &|x| {
        let (mut pending, mut values) = (Pending::new(PLAN), Values::new());
        for x in x {
            pending.push(x.clone());
            values.push(Some(Value::of(&x.operand())));
        }
        PLAN.slots()[2..].iter().for_each(|slot| values.push(slot.apply(&values).ok()));
        let result = values.pop().flatten().unwrap();
        pending.record(&result.operand()).unwrap_or(result)
    });
}
