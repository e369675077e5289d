//! The branches and loops of a loaded model.

use alloc::format;
use alloc::vec::Vec;

use tensor_core_models::control::{If, Loop};

use super::proto::{Attribute, Axis};
use super::writer::{Wire, Writer};
use super::{Rule, write_node};
use crate::element::DType;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::Nested;

impl Writer {
    pub(super) fn nested(&mut self, nested: &Nested, x: &[Wire]) -> Rule {
        let dtypes =
            |graph: &Graph| graph.outputs.iter().map(|output| output.ty.dtype).collect::<Vec<_>>();
        if let Some(If([then, otherwise])) = nested.body() {
            let branches = [
                ("then_branch", self.body(then, 0, &x[1..])?),
                ("else_branch", self.body(otherwise, 0, &x[1..])?),
            ];
            Ok(self.several("If", &x[..1], &branches, &dtypes(then)))
        } else if let Some(Loop { body, carried }) = nested.body() {
            let (own, shared) = x.split_at(carried + 2);
            let attributes = [("body", self.body(body, own.len(), shared)?)];
            let starts = self.cast(own[1], DType::Bool);
            Ok(self.several(
                "Loop",
                &[&[own[0], starts], &own[2..]].concat(),
                &attributes,
                &dtypes(body)[1..],
            ))
        } else {
            Err("only a run decides which primitives it is made of")
        }
    }

    /// A graph that has so many inputs of its `own`, and takes the others from outside.
    fn body(
        &mut self,
        graph: &Graph,
        own: usize,
        shared: &[Wire],
    ) -> Result<Attribute, &'static str> {
        let axes = |rank| (0..rank).map(|_| Axis::Unknown).collect::<Vec<_>>();
        self.inner_graph(|w, prefix| {
            let mut wires = Vec::new();
            for (at, node) in graph.nodes.iter().enumerate() {
                let name = format!("{prefix}/{}", node.name);
                wires.push(match node.kind {
                    Kind::Input if at >= own => shared[at - own],
                    _ => write_node(w, graph, (node, &name), &wires, &mut || {
                        axes(node.ty.dims.len())
                    })?,
                });
            }
            for output in &graph.outputs {
                w.output(
                    &format!("{prefix}/{}", output.name),
                    wires[output.node],
                    &axes(output.ty.dims.len()),
                );
            }
            Ok(())
        })
    }
}
