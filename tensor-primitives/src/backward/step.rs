//! One value's turn in the walk: what its derivative reads, and where it puts its operands' gradients.

use alloc::format;
use alloc::vec::Vec;

use super::{Kernels, Notes, Slot, Term, tracked_inputs};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::element::DType;
use crate::kernels::row_major;
use crate::primitive::{Op, Parts};
use crate::record::{Origin, Purpose, Recording};
use crate::{Operand, Value};

pub struct Step<'a> {
    /// The result, as it was recorded.
    pub value: &'a Value,
    pub kernels: Kernels,
    pub(super) origin: &'a Origin,
    pub(super) recording: &'a Recording,
    pub(super) others: Vec<(usize, Value)>,
    pub(super) slots: &'a mut [Slot],
    pub(super) notes: &'a mut Vec<Notes>,
    /// The part that stands for a complex operand.
    pub(super) part: Parts,
}

impl<'a> Step<'a> {
    /// The operands, as they were recorded.
    pub fn inputs(&self) -> &'a [Value] {
        &self.origin.inputs
    }

    pub fn input(&self, operand: usize) -> &'a Value {
        &self.origin.inputs[operand]
    }

    pub fn rank(&self, operand: usize) -> usize {
        self.input(operand).sizes().len()
    }

    /// An operand in the walk's element type.
    pub fn operand(&self, operand: usize) -> Term {
        let x = self.unconverted(operand);
        if x.value.dtype().is_complex() {
            x.apply(self.part, [])
        } else {
            x.cast(self.kernels.dtype)
        }
    }

    /// An operand in its own element type, as a mask is used.
    pub fn unconverted(&self, operand: usize) -> Term {
        self.kernels.term(self.input(operand).clone())
    }

    /// The result in the walk's element type.
    pub fn result(&self) -> Term {
        self.kernels.term(self.value.clone()).cast(self.kernels.dtype)
    }

    pub fn constant(&self, value: f64) -> Term {
        self.kernels.constant(value)
    }

    /// Whether this operand needs a gradient. Constants do not.
    pub fn wants(&self, operand: usize) -> bool {
        self.slot_of(operand).is_some()
    }

    /// Whether this operand depends on a source, whatever its element type.
    pub fn follows(&self, operand: usize) -> bool {
        self.input(operand).place_in(self.recording).is_some()
    }

    /// Whether a gradient or trace around this one follows the step. If none does, a fused kernel
    /// may stand for a formula.
    pub fn is_recorded(&self, g: &Term) -> bool {
        self.value.is_tracked() || g.value.is_tracked()
    }

    /// Whether a kernel may work on the step's own elements: nothing records it, and its result has
    /// the walk's element type.
    #[inline]
    pub fn is_direct(&self, g: &Term) -> bool {
        g.is_plain() && !self.value.is_tracked() && self.value.dtype() == self.kernels.dtype
    }

    /// Whether the step may run again on other sizes.
    pub fn is_traced(&self) -> bool {
        self.value.is_tracked_for(Purpose::Trace)
    }

    /// Adds `gradient`, which has the operand's sizes, to the operand's.
    pub fn give(&mut self, operand: usize, gradient: Term) -> Result<()> {
        let Some(slot) = self.slot_of(operand) else { return Ok(()) };
        let mut sum = match self.slots[slot].gradient.take() {
            Some(sum) => self.kernels.term(sum) + gradient,
            None => gradient,
        }
        .finish()?;
        debug_assert_eq!(sum.sizes(), self.input(operand).sizes());
        if sum.is_tracked() {
            sum.set_dims(self.input(operand).dims());
        }
        self.slots[slot].gradient = Some(sum);
        Ok(())
    }

    /// [`give`](Self::give) for an operand that was broadcast, along whose new axes `gradient` is summed.
    pub fn give_summed(&mut self, operand: usize, gradient: Term) -> Result<()> {
        let x = self.input(operand);
        let never_stretches = || {
            let is_firm = |dim: &crate::sizes::DimInfo| {
                dim.name.is_some() || dim.size.is_some_and(|size| size != 1)
            };
            x.dims().is_some_and(|dims| dims.iter().all(is_firm))
        };
        let fits = gradient.value.sizes() == x.sizes() && (!self.is_traced() || never_stretches());
        if !fits
            && self.is_direct(&gradient)
            && crate::sizes::stretches(x.sizes(), gradient.value.sizes())
        {
            let sum = (self.kernels.direct.sum_to)(&gradient.value.operand(), x.sizes())?;
            return self.give(operand, self.kernels.term(sum));
        }
        self.give(operand, if fits { gradient } else { gradient.sum_like(x) })
    }

    /// Gives the operand of a reduction over the flagged axes its gradient, which nothing records.
    /// `slopes` turns the elements of each result into theirs, given that result's.
    pub fn give_in_f64(
        &mut self,
        reduced: &[bool],
        g: Term,
        slopes: &dyn Fn(&mut [f64], f64),
    ) -> Result<()> {
        let (x, g) = (self.operand(0).cast(DType::F64).finish()?, g.cast(DType::F64).finish()?);
        let (x, mut order) = (x.operand(), (0..reduced.len()).collect::<Vec<_>>());
        order.sort_by_key(|&axis| reduced[axis]);
        let sizes: Vec<usize> = order.iter().map(|&axis| x.sizes[axis]).collect();
        let mut strides: Vec<isize> = order.iter().map(|&axis| x.strides[axis]).collect();
        let grouped = Operand { sizes: &sizes, strides: &strides, ..x };
        let mut elements: Vec<f64> = grouped.strided().elements().copied().collect();

        let len: usize =
            x.sizes.iter().zip(reduced).filter(|axis| *axis.1).map(|axis| axis.0).product();
        for (group, &g) in elements.chunks_mut(len.max(1)).zip(g.operand().strided().elements()) {
            slopes(group, g);
        }
        let mut packed = strides.clone();
        row_major(&sizes, &mut packed);
        order.iter().zip(packed).for_each(|(&axis, stride)| strides[axis] = stride);
        let gradient = self.kernels.term(Value::vector(elements).viewed(0, x.sizes, &strides));
        self.give(0, gradient.cast(self.kernels.dtype))
    }

    /// Takes an operand's gradient so far, to add to a part of it and give it back. Taking many rows
    /// of one tensor then costs no more than the rows themselves.
    pub fn take(&mut self, operand: usize) -> Term {
        match self.slot_of(operand).and_then(|slot| self.slots[slot].gradient.take()) {
            Some(sum) => self.kernels.term(sum),
            None => self.constant(0.0).broadcast_like(self.input(operand)),
        }
    }

    /// Gives `gradient` to a later result of the primitive that made the first operand.
    pub fn give_to_result(&mut self, number: usize, gradient: Term) -> Result<()> {
        if let Some(place) = self.input(0).place_in(self.recording) {
            self.slots[place].notes(self.notes).others.push((number, gradient.finish()?));
        }
        Ok(())
    }

    /// The gradient of a later result, if it has one.
    pub fn gradient_of_result(&self, number: usize) -> Option<Term> {
        let shares = self.others.iter().filter(|share| share.0 == number);
        shares.map(|share| self.kernels.term(share.1.clone())).reduce(|sum, share| sum + share)
    }

    /// Follows the loss's dependence through integers, to name the operation that lost the gradient.
    pub fn pass_through_integers(&mut self) -> Result<()> {
        for (input, place) in tracked_inputs(self.value, self.recording) {
            if !input.dtype().is_integer() {
                return Err(self.no_gradient());
            }
            self.slots[place].notes(self.notes).counts = true;
        }
        Ok(())
    }

    #[cold]
    pub fn no_gradient(&self) -> Error {
        let (from, to) = (self.input(0).dtype(), self.value.dtype());
        self.no_gradient_for(&match self.origin.op.unpacked() {
            Op::Unary(crate::primitive::Unary(crate::kernels::functions::UnaryOp::Cast)) => {
                format!("a cast from {from} to {to}")
            }
            Op::Opaque(opaque) => opaque.0.into(),
            op if from.is_complex() => format!("{} of complex numbers", op.name()),
            Op::TopK(_) => "an index from top_k".into(),
            op => op.name().into(),
        })
    }

    #[cold]
    pub fn no_gradient_for(&self, what: &str) -> Error {
        let message = format_args!(
            "value_and_grad: {what} has no gradient, and the loss depends on a parameter through it; \
             use `stop_gradient` to make its operand a constant, or `custom_gradient` to give it one"
        );
        Error::message(ErrorKind::Record, message)
    }

    fn slot_of(&self, operand: usize) -> Option<usize> {
        let input = self.input(operand);
        input
            .place_in(self.recording)
            .filter(|_| input.dtype().is_float() || input.dtype().is_complex())
    }
}
