//! From a builder's entries to a graph.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, PoisonError};

use super::{Builder, Entry, Int, Wire};
use crate::primitives::error::Result;
use crate::primitives::graph::{Graph, Kind, Node, Output, Type};
use crate::primitives::sizes::DimInfo;

pub(super) struct Port {
    name: String,
    node: usize,
    /// What the file says of each axis.
    declared: Vec<DimInfo>,
}

impl Builder {
    pub fn output(&self, name: &str, x: Wire<'_>) {
        self.declared_output(name, x, Vec::new());
    }

    /// An output whose open axes take the names that the file gives them.
    pub fn declared_output(&self, name: &str, x: Wire<'_>, declared: Vec<DimInfo>) {
        self.outputs.borrow_mut().push(Port { name: name.into(), node: x.id, declared });
    }

    /// The inputs in the order in which they were made, and all that the outputs need.
    pub fn finish(&self) -> Result<Graph> {
        self.check()?;
        let (entries, ports) = (self.entries.take(), self.outputs.take());
        let is_input = |entry: &Entry| matches!(entry.kind, Kind::Input);
        let mut needed: Vec<_> = entries.iter().map(is_input).collect();
        ports.iter().for_each(|port| needed[port.node] = true);
        for (id, entry) in entries.iter().enumerate().rev() {
            if needed[id] {
                entry.operands.iter().for_each(|&operand| needed[operand] = true);
            }
        }
        let mut order: Vec<_> = (0..entries.len()).filter(|&id| needed[id]).collect();
        order.sort_by_key(|&id| !is_input(&entries[id]));
        let mut positions = vec![0; entries.len()];
        order.iter().enumerate().for_each(|(position, &id)| positions[id] = position);

        let axis = |dim: &Int| DimInfo {
            size: dim.fixed().map(|size| size as usize),
            name: dim.as_atom().and_then(|atom| entries[atom].atom.name),
        };
        let mut taken: HashSet<_> = ports.iter().map(|port| port.name.clone()).collect();
        let mut nodes = Vec::with_capacity(order.len());
        for (position, &id) in order.iter().enumerate() {
            let entry = &entries[id];
            let numbered = || match &entry.scope {
                Some(scope) => format!("{scope}.{position}"),
                None => format!("t{position}"),
            };
            let mut name = entry.name.clone().unwrap_or_else(numbered);
            if !taken.insert(name.clone()) && !is_input(entry) {
                name = numbered();
                while !taken.insert(name.clone()) {
                    name.push('_');
                }
            }
            let dims = entry.has_rank.then(|| entry.dims.iter().map(axis).collect());
            nodes.push(Node {
                name,
                kind: entry.kind.clone(),
                operands: entry.operands.iter().map(|&operand| positions[operand]).collect(),
                ty: Type::stated(entry.dtype, dims),
                group: None,
                is_weight: entry.is_weight && entry.is_constant && !entry.dims.is_empty(),
            });
        }
        let output = |port: Port| {
            let (node, mut ty) = (positions[port.node], nodes[positions[port.node]].ty.clone());
            if port.declared.len() == ty.dims.len() {
                for (dim, declared) in ty.dims.iter_mut().zip(port.declared) {
                    dim.name = dim.name.or(declared.name.filter(|_| dim.size.is_none()));
                }
            }
            Output { name: port.name, node, ty }
        };
        let outputs = ports.into_iter().map(output).collect();
        Ok(Graph { nodes, outputs, fused: Vec::new() })
    }

    /// The name of an axis, in the form that a type keeps. Each is held once for all models, and past
    /// a few thousand the axis goes without.
    pub fn axis_name(name: &str) -> Option<&'static str> {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        if !names.contains(name) && (1..=128).contains(&name.len()) && names.len() < 4096 {
            names.insert(String::from(name).leak());
        }
        names.get(name).copied()
    }
}
