//! The walk from a loss back to its sources.

use alloc::vec::Vec;

use super::rules;
use super::values::{Array, Wide, floats};
use crate::axis_vec::AxisVec;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::Add;
use crate::kernels::reduce::{self, Sum};
use crate::kernels::{Isa, Output, Strided, map, matmul};
use crate::record::{Input, Node, Op, Value};
use crate::tensor::contents::{Contents, Laid};

/// What the pass knows about one node.
struct Slot<W: Wide> {
    /// The uses of the node that have yet to give their share.
    waiting: usize,
    /// It has the sizes of the node's value.
    gradient: Option<Contents<W>>,
    /// Whether the loss varies with a node that, being an integer, holds no gradient.
    counts: bool,
}

/// The gradient of `loss` for each of the first `sources` nodes of its recording that it depends on.
///
/// Nodes are taken in an order that follows from the graph alone. Their numbers depend on how
/// threads raced, and sums in that order would not be repeatable.
#[inline(never)]
pub(super) fn backward<W: Wide>(loss: &Node, sources: usize) -> Result<Vec<Option<Value>>> {
    let unvisited = || Slot::<W> { waiting: 0, gradient: None, counts: false };
    let mut slots = Vec::new();
    slots.resize_with(loss.order + 1, unvisited);
    let (mut ready, mut found) = (Vec::with_capacity(8), Vec::new());
    found.resize_with(sources, || None);
    ready.push(loss);
    while let Some(node) = ready.pop() {
        for input in tracked_inputs(node) {
            slots[input.order].waiting += 1;
            ready.extend((slots[input.order].waiting == 1).then_some(input));
        }
    }

    let one = Contents::build(&loss.value.sizes, &mut |out| _ = out.fill(W::of(1.0)))?;
    slots[loss.order].gradient = Some(one);
    ready.push(loss);
    while let Some(node) = ready.pop() {
        let (gradient, counts) = (slots[node.order].gradient.take(), slots[node.order].counts);
        if matches!(node.op, Op::Source) {
            if let (Some(place), Some(gradient)) = (found.get_mut(node.order), gradient) {
                *place = Some(gradient.into_value(&node.value.sizes));
            }
            continue;
        }
        let step = &mut Step { node, slots: &mut slots };
        match gradient {
            Some(gradient) => rules::apply(step, gradient)?,
            None if counts => step.pass_through_integers()?,
            None => {}
        }
        for input in tracked_inputs(node) {
            slots[input.order].waiting -= 1;
            ready.extend((slots[input.order].waiting == 0).then_some(input));
        }
    }
    Ok(found)
}

#[inline]
fn tracked_inputs(node: &Node) -> impl Iterator<Item = &Node> {
    node.inputs.iter().filter_map(|input| match input {
        Input::Tracked(trail) => Some(&**trail),
        Input::Constant(_) => None,
    })
}

/// One node's turn: what its rule reads, and where it puts its operands' gradients.
pub(super) struct Step<'a, W: Wide> {
    pub(super) node: &'a Node,
    slots: &'a mut [Slot<W>],
}

impl<'a, W: Wide> Step<'a, W> {
    /// Whether this operand needs a gradient. Constants do not.
    pub(super) fn wants(&self, operand: usize) -> bool {
        self.slot_of(operand).is_some()
    }

    pub(super) fn is_tracked(&self, operand: usize) -> bool {
        matches!(self.node.inputs[operand], Input::Tracked(_))
    }

    pub(super) fn value(&self, operand: usize) -> &'a Value {
        self.node.inputs[operand].value()
    }

    pub(super) fn sizes(&self, operand: usize) -> &'a [usize] {
        &self.value(operand).sizes
    }

    /// The sizes of the result, and so of its gradient.
    pub(super) fn result_sizes(&self) -> &'a [usize] {
        &self.node.value.sizes
    }

    #[inline(always)]
    pub(super) fn operand(&self, operand: usize) -> Laid<'a, W> {
        floats(self.value(operand))
    }

    #[inline(always)]
    pub(super) fn result(&self) -> Laid<'a, W> {
        floats(&self.node.value)
    }

    /// Adds to an operand's gradient. Axes along which the operand was broadcast are summed.
    pub(super) fn give(&mut self, operand: usize, gradient: Array<W>) -> Result<()> {
        self.give_contents(operand, Contents::of(&gradient.parts()), gradient.sizes())
    }

    /// [`give`](Self::give) for a gradient of these sizes.
    pub(super) fn give_contents(
        &mut self,
        operand: usize,
        mut gradient: Contents<W>,
        sizes: &[usize],
    ) -> Result<()> {
        let Some(slot) = self.slot_of(operand) else { return Ok(()) };
        let own = self.sizes(operand);
        if !own.iter().eq(sizes) {
            let sum = summed_to(gradient.with(sizes).strided(), own)?;
            gradient = sum;
        }
        match &mut self.slots[slot].gradient {
            Some(sum) => map::binary_in_place::<W, Add>(
                Isa::best(),
                sum.make_mut(own),
                gradient.with(own).strided(),
                true,
            ),
            empty => *empty = Some(gradient),
        }
        Ok(())
    }

    /// Gives an operand that wants one the gradient that `fill` writes in row-major order.
    pub(super) fn give_with(
        &mut self,
        operand: usize,
        fill: &dyn Fn(&mut Output<'_, W>),
    ) -> Result<()> {
        if !self.wants(operand) {
            return Ok(());
        }
        let sizes = self.sizes(operand);
        self.give_contents(operand, Contents::build(sizes, &mut |out| fill(out))?, sizes)
    }

    /// An operand's gradient so far, in row-major order, to add to a part of it. Taking many rows of
    /// one tensor then costs no more than the rows themselves.
    pub(super) fn sums(&mut self, operand: usize) -> Result<Option<&mut [W]>> {
        let Some(slot) = self.slot_of(operand) else { return Ok(None) };
        if self.slots[slot].gradient.is_none() {
            self.give_with(operand, &|out| _ = out.fill(W::of(0.0)))?;
        }
        let sizes = self.sizes(operand);
        Ok(self.slots[slot].gradient.as_mut().map(|sum| sum.make_mut(sizes)))
    }

    /// Follows the loss's dependence through integers, to name the operation that lost the gradient.
    pub(super) fn pass_through_integers(&mut self) -> Result<()> {
        for input in tracked_inputs(self.node) {
            if !input.value.dtype.is_integer() {
                return Err(self.no_gradient());
            }
            self.slots[input.order].counts = true;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn no_gradient(&self) -> Error {
        let name = rules::name(self.node);
        let message = format_args!(
            "value_and_grad: {name} has no gradient, and the loss depends on a parameter through it; \
             use `stop_gradient` to make its operand a constant, or `custom_gradient` to give it one"
        );
        Error::message(ErrorKind::Record, message)
    }

    fn slot_of(&self, operand: usize) -> Option<usize> {
        match &self.node.inputs[operand] {
            Input::Tracked(trail) if trail.value.dtype.is_float() => Some(trail.order),
            _ => None,
        }
    }
}

/// `gradient` summed over the axes that a tensor of these sizes was broadcast along.
fn summed_to<W: Wide>(gradient: Strided<'_, W>, sizes: &[usize]) -> Result<Contents<W>> {
    const FEW: usize = 128;
    let own = gradient.sizes;
    let (added, isa) = (own.len() - sizes.len(), Isa::best());
    let (rows, columns) = (own[..added].iter().product(), sizes.iter().product());
    if let Some(data) = gradient.as_slice()
        && own[added..].iter().eq(sizes)
        && (1..=FEW).contains(&rows)
        && (2..=FEW).contains(&columns)
    {
        // A small bias. A row of ones times its gradient is done before a reduction is planned.
        let ones = Strided { data: &[W::of(1.0)], offset: 0, sizes: &[1, rows], strides: &[0, 0] };
        let strides = &[columns as isize, 1];
        let all = Strided { data, offset: 0, sizes: &[rows, columns], strides };
        return Contents::build(sizes, &mut |out| matmul::matmul(isa, out, ones, all, None));
    }
    let stretched: AxisVec<bool> =
        (0..own.len()).map(|axis| axis < added || sizes[axis - added] != own[axis]).collect();
    Contents::build(sizes, &mut |out| reduce::reduce::<W, Sum>(isa, out, gradient, &stretched))
}
