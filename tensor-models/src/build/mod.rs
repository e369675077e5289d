//! Putting a graph together from a file, with no example to trace.
//!
//! A [`Wire`] is a node so far. Its element type and rank are known, and each size is an [`Int`]: a
//! number, or a polynomial in sizes that only a run gives. Small constants are folded as they meet.
//!
//! No step returns an error. The builder keeps the first one, and later steps give back an operand
//! unchanged, so a formula reads as a formula. Whoever builds asks [`Builder::check`] at the end.

mod finish;
mod halves;
mod infer;
mod int;
mod items;
mod layout;
mod moves;
mod wire;

use std::cell::{Cell, RefCell, RefMut};
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::rc::Rc;

pub use int::Int;
pub use wire::{IntoWire, Wire, range_of};

use crate::kernels::element::DType;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::graph::Kind;
use crate::primitives::primitive::Op;
use crate::primitives::record::Escape;
use crate::primitives::{Call, Value};
use crate::{evaluate, limits};

/// A constant of up to this many elements is computed at once. Larger ones wait for the pass that
/// folds them, which frees each operand after its last use.
const SMALL: usize = 256;

#[derive(Default)]
pub struct Builder {
    entries: RefCell<Vec<Entry>>,
    outputs: RefCell<Vec<finish::Port>>,
    failure: RefCell<Option<Error>>,
    /// The integers that nodes have been made for, so that equal ones are seen to be equal.
    formulas: RefCell<HashMap<int::Formula, usize>>,
    /// It is shared with the builders of branches and loops.
    spent: Rc<Spent>,
    /// The node of the file that is being written, which errors and printed graphs then show.
    scope: RefCell<Option<Rc<str>>>,
    /// Whether this is part of a run, whose values may have any size.
    is_running: bool,
}

#[derive(Default)]
struct Spent {
    nodes: Cell<usize>,
    /// Those computed because their values were asked for.
    elements: Cell<usize>,
    buffers: RefCell<HashSet<usize>>,
}

struct Entry {
    kind: Kind,
    operands: Vec<usize>,
    dtype: DType,
    dims: Rc<[Int]>,
    has_rank: bool,
    name: Option<String>,
    scope: Option<Rc<str>>,
    /// Whether no input leads to it.
    is_constant: bool,
    is_weight: bool,
    /// The `f32` that a half float was rounded from, which later arithmetic takes in its place.
    unrounded: Option<usize>,
    /// What is known of the elements of a small tensor of integers.
    items: Option<Rc<[Int]>>,
    /// What is known of a scalar that stands in polynomials.
    atom: int::Atom,
}

impl Builder {
    pub fn new() -> Self {
        Self::default()
    }

    /// A builder for work that waited for a run.
    pub fn running() -> Self {
        Self { is_running: true, ..Self::default() }
    }

    /// A builder for a branch or the body of a loop, which counts towards this one's limits.
    pub fn inner(&self) -> Self {
        Self { spent: self.spent.clone(), ..Self::default() }
    }

    /// The addresses of the constants in the branches and loops so far.
    pub(crate) fn folded_buffers(&self) -> RefMut<'_, HashSet<usize>> {
        self.spent.buffers.borrow_mut()
    }

    /// Begins with `name` that of each later node which gets none of its own.
    pub fn enter(&self, name: Option<&str>) {
        self.scope.replace(name.filter(|name| (1..256).contains(&name.len())).map(Rc::from));
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// An input of static sizes.
    pub fn input(&self, name: &str, dtype: DType, sizes: &[usize]) -> Wire<'_> {
        let dims: Vec<_> = sizes.iter().map(|&size| Some(size.into())).collect();
        self.open_input(dtype, Some(&dims)).named(name)
    }

    /// An input whose sizes are open where they are `None`, as its rank may be.
    pub fn open_input(&self, dtype: DType, dims: Option<&[Option<Int>]>) -> Wire<'_> {
        self.add(Kind::Input, &[], dtype, dims)
    }

    pub fn constant(&self, value: Value) -> Wire<'_> {
        let dims: Vec<_> = value.sizes().iter().map(|&size| Some(size.into())).collect();
        let dtype = value.dtype();
        self.add(Kind::Constant(value), &[], dtype, Some(&dims))
    }

    /// A constant that training may change, if it is a tensor of floats.
    pub fn weight(&self, name: &str, value: Value) -> Wire<'_> {
        let is_weight = value.dtype().is_float() && !value.sizes().is_empty();
        let weight = self.constant(value).named(name);
        self.entries.borrow_mut()[weight.id].is_weight = is_weight;
        weight
    }

    /// `op` of the operands, with its type worked out and an evaluator for their element types.
    pub fn call<'a>(&'a self, op: impl Into<Op>, x: &[Wire<'a>]) -> Wire<'a> {
        let op = op.into();
        if self.has_failed() {
            return x[0];
        }
        let (dtype, dims) = match infer::result(self, &op, x) {
            Ok(result) => result,
            Err(error) => return x[0].failing(error),
        };
        let result = self.stated(evaluate::call(op.clone()), x, dtype, Some(&dims));
        items::follow(result, &op, x)
    }

    /// A call that brings its own evaluator, and whose result has static sizes.
    pub fn push<'a>(
        &'a self,
        call: Call,
        x: &[Wire<'a>],
        dtype: DType,
        sizes: &[usize],
    ) -> Wire<'a> {
        let dims: Vec<_> = sizes.iter().map(|&size| Some(size.into())).collect();
        self.stated(call, x, dtype, Some(&dims))
    }

    /// A call whose result has the given type.
    pub fn stated<'a>(
        &'a self,
        call: Call,
        x: &[Wire<'a>],
        dtype: DType,
        dims: Option<&[Option<Int>]>,
    ) -> Wire<'a> {
        // A loop may never end, and the macro is built without the kernels for images.
        let waits = matches!(call.op, Op::Nested(_) | Op::Convolve(_) | Op::Pool(_));
        let is_constant = x.iter().all(|x| x.is_constant()) && (self.is_running || !waits);
        self.spend(x.len() / 8);
        let result = self.add(Kind::Call(call), x, dtype, dims);
        self.entries.borrow_mut()[result.id].is_constant = is_constant;
        let is_small = |x: &Wire<'_>| x.count().is_some_and(|count| count <= SMALL);
        if is_constant && is_small(&result) && x.iter().all(|x| is_small(x) && x.is_computed()) {
            self.value(result.id);
        }
        result
    }

    fn add(
        &self,
        kind: Kind,
        x: &[Wire<'_>],
        dtype: DType,
        dims: Option<&[Option<Int>]>,
    ) -> Wire<'_> {
        let id = self.entries.borrow().len();
        self.spend(1);
        let (has_rank, mut dims) = (dims.is_some(), dims.unwrap_or_default());
        if let Err(error) = self.check_limits(dims) {
            self.fail(error);
            dims = &[];
        }
        let is_weight = dtype.is_float() && x.iter().any(|x| x.entry(|entry| entry.is_weight));
        self.entries.borrow_mut().push(Entry {
            is_constant: matches!(kind, Kind::Constant(_)),
            kind,
            operands: x.iter().map(|x| x.id).collect(),
            dtype,
            dims: Rc::new([]),
            has_rank,
            name: None,
            scope: self.scope.borrow().clone(),
            is_weight,
            unrounded: None,
            items: None,
            atom: int::Atom::default(),
        });
        let wire = Wire { builder: self, id };
        let known = |(axis, dim): (usize, &Option<Int>)| {
            dim.clone().filter(Int::is_small).unwrap_or_else(|| self.measure(wire, axis))
        };
        let dims = dims.iter().enumerate().map(known).collect();
        self.entries.borrow_mut()[id].dims = dims;
        wire
    }

    fn check_limits(&self, dims: &[Option<Int>]) -> Result<()> {
        let sizes: Vec<_> = dims.iter().flatten().filter_map(Int::fixed).collect();
        let span = sizes.iter().fold(1, |span: i64, &size| span.saturating_mul(size.max(1)));
        let message = if sizes.iter().any(|&size| size < 0) {
            return Err(invalid(format_args!("a tensor would have the sizes {sizes:?}")));
        } else if self.count() > limits::NODES {
            format!("the model has more than {} operations", limits::NODES)
        } else if dims.len() > limits::RANK {
            format!("a tensor has {} axes, and the limit is {}", dims.len(), limits::RANK)
        } else if span > limits::ELEMENTS as i64 {
            format!("a tensor of sizes {sizes:?} has more than {} elements", limits::ELEMENTS)
        } else {
            return Ok(());
        };
        Err(limits::exceeded(message))
    }

    /// The value of a constant, unless it would cost too much to compute now.
    fn value(&self, id: usize) -> Option<Value> {
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let wire = Wire { builder: self, id: next };
            if self.has_failed() || !wire.is_constant() {
                return None;
            }
            let Some((call, operands)) = wire.call() else {
                pending.pop();
                continue;
            };
            let Some(mut x) = operands.iter().map(|x| x.computed()).collect::<Option<Vec<_>>>()
            else {
                pending.extend(operands.iter().filter(|x| !x.is_computed()).map(|x| x.id));
                continue;
            };
            if !self.is_running {
                let read = x.iter().map(|x| x.sizes().iter().product::<usize>());
                let cost = read.fold(wire.count().unwrap_or(0), usize::saturating_add);
                self.spent.elements.update(|spent| spent.saturating_add(cost));
                if cost > 4 * SMALL && self.spent.elements.get() > limits::FOLDED_ELEMENTS {
                    return None;
                }
            }
            let value = match call.op {
                Op::Nested(_) => (call.evaluator)(&call.op, &mut x),
                _ => call.apply(&mut x),
            };
            let value = value.map_err(|error| self.fail(error)).ok()?;
            // A weight keeps the name that the file gave it.
            let weights = operands.iter().rev().filter(|x| x.entry(|entry| entry.is_weight));
            let name =
                weights.max_by_key(|x| x.count()).and_then(|x| x.entry(|own| own.name.clone()));
            let entry = &mut self.entries.borrow_mut()[next];
            entry.name = name.or(entry.name.take());
            entry.dims = value.sizes().iter().map(|&size| size.into()).collect();
            (entry.kind, entry.operands, entry.has_rank) =
                (Kind::Constant(value), Vec::new(), true);
        }
        Wire { builder: self, id }.computed()
    }

    /// Keeps `error`, unless there is an earlier one.
    pub fn fail(&self, error: Error) {
        self.failure.borrow_mut().get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    /// The first error since the last check.
    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The number of nodes so far.
    pub fn count(&self) -> usize {
        self.spent.nodes.get()
    }

    /// Counts work that makes no node as this many.
    pub fn spend(&self, nodes: usize) {
        self.spent.nodes.update(|spent| spent + nodes);
    }
}

impl Wire<'_> {
    /// The value, if no input leads to it.
    pub fn value(self) -> Option<Value> {
        let value = self.builder.value(self.id)?;
        // A trace around this run would keep whatever is now decided by the value.
        if value.is_tracked_for(crate::primitives::record::Purpose::Trace) {
            value.escape(Escape::Comparison);
        }
        Some(value)
    }
}

/// A model whose parts do not fit each other.
pub fn invalid(message: impl Display) -> Error {
    Error::message(ErrorKind::Shape, message)
}
