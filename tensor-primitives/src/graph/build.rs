//! From the trails of a function's results to a graph.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::hash::{Hash, Hasher};
use std::collections::HashMap;

use super::{Graph, Kind, Node, Output, Type};
use crate::error::Result;
use crate::kernels::AxisVec;
use crate::kernels::sync::atomic::Ordering;
use crate::primitive::{Identity, Op, Permute, Rearrange};
use crate::record::{Escape, Recording};
use crate::{Operand, Value};

/// A result of the traced function.
pub struct Port {
    pub name: String,
    pub value: Value,
    pub ty: Type,
}

impl Graph {
    /// The calls of `trace` that lead from its sources, the `inputs`, to the `outputs`.
    #[inline]
    pub fn new(trace: &Recording, inputs: &[(String, Value)], outputs: &[Port]) -> Result<Self> {
        let mut graph = Builder::default();
        for (place, (name, value)) in inputs.iter().enumerate() {
            let name = graph.reserve(name.clone());
            graph.recorded((place, value), name, Kind::Input, Vec::new());
        }
        let names: Vec<_> = outputs.iter().map(|port| graph.reserve(port.name.clone())).collect();
        for (place, value) in reached(trace, outputs).split_off(&inputs.len()) {
            let (call, inputs) = call_of(value);
            let operands = inputs.iter().map(|input| graph.operand(trace, input));
            let operands = operands.collect::<Result<Vec<_>>>()?;
            if is_transparent(&call.op) {
                graph.positions.insert(place, operands[0]);
            } else {
                let name = graph.numbered("t");
                graph.recorded((place, value), name, Kind::Call(call), operands);
            }
        }
        let output = |(port, name): (&Port, _)| {
            Ok(Output { name, node: graph.operand(trace, &port.value)?, ty: port.ty.clone() })
        };
        let outputs = outputs.iter().zip(names).map(output).collect::<Result<_>>()?;
        Ok(Self { outputs, nodes: graph.nodes, fused: Vec::new() })
    }
}

/// Whether `op` is its first operand, and matters only to a gradient that is over.
#[inline]
fn is_transparent(op: &Op) -> bool {
    matches!(op, Op::Custom(_) | Op::Identity(Identity::Source | Identity::Barrier(_)))
}

/// The call that made a recorded value, and the operands that a graph needs.
#[inline]
fn call_of(value: &Value) -> (crate::Call, &[Value]) {
    let origin = value.origin().expect("a value in a recording has an origin");
    let call = origin.call();
    let needed = if is_transparent(&call.op) { 1 } else { usize::MAX };
    (call, &origin.inputs[..needed.min(origin.inputs.len())])
}

/// The values that the outputs need, by the order in which they were made.
#[inline]
fn reached<'a>(trace: &Recording, outputs: &'a [Port]) -> BTreeMap<usize, &'a Value> {
    let mut found = BTreeMap::new();
    let mut pending: Vec<&Value> = outputs.iter().map(|port| &port.value).collect();
    while let Some(value) = pending.pop() {
        if value.place_in(trace).is_some_and(|place| found.insert(place, value).is_none()) {
            pending.extend(call_of(value).1);
        }
    }
    found
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    /// The position of each recorded value, by its place in the trace.
    positions: BTreeMap<usize, usize>,
    constants: HashMap<Bits, usize>,
    /// The number of each group, by the recorder's mark.
    groups: BTreeMap<usize, usize>,
    names: BTreeSet<String>,
    counts: BTreeMap<&'static str, usize>,
}

impl Builder {
    #[inline]
    fn reserve(&mut self, mut name: String) -> String {
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    #[inline]
    fn numbered(&mut self, prefix: &'static str) -> String {
        let count = self.counts.entry(prefix).or_default();
        let name = format!("{prefix}{count}");
        *count += 1;
        self.reserve(name)
    }

    #[inline]
    fn push(&mut self, name: String, kind: Kind, operands: Vec<usize>, ty: Type) -> usize {
        let is_weight =
            matches!(kind, Kind::Constant(_)) && ty.dtype.is_float() && !ty.sizes.is_empty();
        self.nodes.push(Node { name, kind, operands, ty, group: None, is_weight });
        self.nodes.len() - 1
    }

    #[inline]
    fn recorded(
        &mut self,
        (place, value): (usize, &Value),
        name: String,
        kind: Kind,
        operands: Vec<usize>,
    ) {
        let position = self.push(name, kind, operands, Type::of(value));
        self.positions.insert(place, position);
        if let Some(mark @ 1..) = value.origin().map(|origin| origin.group.load(Ordering::Relaxed))
        {
            let next = self.groups.len();
            self.nodes[position].group = Some(*self.groups.entry(mark).or_insert(next));
        }
    }

    #[inline]
    fn operand(&mut self, trace: &Recording, input: &Value) -> Result<usize> {
        match input.place_in(trace) {
            Some(place) => Ok(self.positions[&place]),
            None => self.captured(input),
        }
    }

    /// A transposed weight is stored as it lies in memory, so that tied weights are stored once.
    #[inline]
    fn captured(&mut self, value: &Value) -> Result<usize> {
        value.escape(Escape::Captured);
        let stored_as = Permute(memory_order(&value.operand()));
        let constant = Bits(stored_as.rearrange(core::slice::from_ref(value))?.compact()?);
        let stored = self.constants.get(&constant).copied().unwrap_or_else(|| {
            let name = self.numbered(if value.sizes().is_empty() { "scalar" } else { "weight" });
            let (kind, ty) = (Kind::Constant(constant.0.clone()), Type::fixed(&constant.0));
            let position = self.push(name, kind, Vec::new(), ty);
            self.constants.insert(constant, position);
            position
        });
        if stored_as.0.is_sorted() {
            return Ok(stored);
        }
        let (name, back) = (self.numbered("t"), stored_as.inverse().call());
        Ok(self.push(name, Kind::Call(back), alloc::vec![stored], Type::fixed(value)))
    }
}

/// The axes of `x`, the outermost in memory first.
#[inline]
fn memory_order(x: &Operand<'_>) -> AxisVec<usize> {
    let mut axes: AxisVec<usize> = (0..x.rank()).collect();
    // The stride of an axis of size 1, or of a broadcast one, says nothing about its place.
    if x.sizes.iter().zip(x.strides).all(|(&size, &stride)| size > 1 && stride != 0) {
        axes.sort_unstable_by_key(|&axis| (Reverse(x.strides[axis].unsigned_abs()), axis));
    }
    axes
}

/// A compact constant. Two are equal if their bits are, which is how a graph holds each once.
struct Bits(Value);

impl Bits {
    #[inline]
    fn key(&self) -> impl Hash + Eq {
        let elements = self.0.buffer().as_slice();
        let words = || elements.typed::<crate::kernels::element::ByteString>();
        (elements.dtype(), self.0.sizes(), elements.bytes().ok_or_else(words))
    }
}

impl Hash for Bits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Bits {}
