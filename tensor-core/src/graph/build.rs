//! From the trails of a function's results to a graph.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashMap;

use super::{Constant, Graph, Kind, Node, Output, Type};
use crate::record::{self, Input, Op, Trail, Value};
use crate::sync::atomic::Ordering;

/// A result of the traced function.
pub(super) struct Port {
    pub(super) name: String,
    pub(super) source: Input,
    pub(super) ty: Type,
}

#[inline]
pub(super) fn build(inputs: &[(String, Trail)], outputs: &[Port]) -> Graph {
    let mut graph = Builder::default();
    for (name, trail) in inputs {
        let name = graph.reserve(name.clone());
        graph.recorded(trail, name, Kind::Input, Vec::new());
    }
    let names: Vec<_> = outputs.iter().map(|port| graph.reserve(port.name.clone())).collect();
    for node in reached(outputs).filter(|node| !matches!(node.op, Op::Source)) {
        let operands = node.inputs.iter().map(|input| graph.operand(input)).collect();
        let name = graph.numbered("t");
        graph.recorded(node, name, Kind::Op(node.op.clone()), operands);
    }
    let output = |(port, name): (&Port, _)| Output {
        name,
        node: graph.operand(&port.source),
        ty: port.ty.clone(),
    };
    Graph { outputs: outputs.iter().zip(names).map(output).collect(), nodes: graph.nodes }
}

/// The nodes that the outputs need, in the order in which they ran.
#[inline]
fn reached(outputs: &[Port]) -> impl Iterator<Item = &record::Node> {
    let mut found = BTreeMap::new();
    let mut pending: Vec<&Input> = outputs.iter().map(|port| &port.source).collect();
    while let Some(input) = pending.pop() {
        if let Input::Tracked(trail) = input
            && found.insert(trail.order, &**trail).is_none()
        {
            pending.extend(&trail.inputs);
        }
    }
    found.into_values()
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    /// The position of each recorded node, by its order.
    positions: BTreeMap<usize, usize>,
    constants: HashMap<Constant, usize>,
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
        self.nodes.push(Node { name, kind, operands, ty, group: None });
        self.nodes.len() - 1
    }

    #[inline]
    fn recorded(&mut self, node: &record::Node, name: String, kind: Kind, operands: Vec<usize>) {
        let ty = Type::new(node.value.dtype, node.dims, &node.value.sizes);
        let position = self.push(name, kind, operands, ty);
        self.positions.insert(node.order, position);
        if let mark @ 1.. = node.group.load(Ordering::Relaxed) {
            let next = self.groups.len();
            self.nodes[position].group = Some(*self.groups.entry(mark).or_insert(next));
        }
    }

    #[inline]
    fn operand(&mut self, input: &Input) -> usize {
        match input {
            Input::Tracked(trail) => self.positions[&trail.order],
            Input::Constant(value) => self.captured(value),
        }
    }

    /// A transposed weight is stored as it lies in memory, so that tied weights are stored once.
    #[inline]
    fn captured(&mut self, value: &Value) -> usize {
        let (constant, order) = Constant::new(value);
        let stored = self.constants.get(&constant).copied().unwrap_or_else(|| {
            let name = self.numbered(if constant.sizes.is_empty() { "scalar" } else { "weight" });
            let ty = Type::fixed(constant.dtype, &constant.sizes);
            let position = self.push(name, Kind::Constant(constant.clone()), Vec::new(), ty);
            self.constants.insert(constant, position);
            position
        });
        if order.is_sorted() {
            return stored;
        }
        let (name, ty) = (self.numbered("t"), Type::fixed(value.dtype, &value.sizes));
        self.push(name, Kind::Op(Op::Permute { order }), alloc::vec![stored], ty)
    }
}
