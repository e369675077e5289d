//! The passes that a loaded graph goes through.
//!
//! Their result is still a graph of primitives, which prints, exports and has gradients. Fusion only
//! marks runs of nodes that one kernel can stand in for.

mod activations;
mod fold;
#[cfg(feature = "fast")]
mod fuse;
mod pattern;
mod scales;

use std::collections::HashSet;

use crate::limits;
use crate::primitives::graph::{Graph, Kind};

/// Everything but fusion, for a consumer that makes its own kernels.
pub fn simplify(graph: Graph) -> Graph {
    simplified(graph, limits::FOLDED_ELEMENTS, &mut HashSet::new())
}

pub fn optimize(graph: Graph) -> Graph {
    fused(simplify(graph), true)
}

/// For a branch or the body of a loop, of which a file may have many.
pub(crate) fn optimize_body(graph: Graph, seen: &mut HashSet<usize>) -> Graph {
    fused(simplified(graph, 0, seen), false)
}

/// A body `packs` no weight, since the graph around it may hold the same one.
#[cfg_attr(not(feature = "fast"), expect(unused_variables, reason = "nothing is fused"))]
fn fused(graph: Graph, packs: bool) -> Graph {
    cfg_select! {
        feature = "fast" => fuse::fuse(graph, packs),
        _ => graph,
    }
}

fn simplified(mut graph: Graph, allowance: usize, seen: &mut HashSet<usize>) -> Graph {
    fold::fold(&mut graph, allowance, seen);
    let mut graph = swept(graph);
    scales::fold_into_filters(&mut graph);
    activations::recognize(&mut graph);
    swept(graph)
}

/// The graph without the nodes that no output needs.
fn swept(graph: Graph) -> Graph {
    let mut needed: Vec<_> =
        graph.nodes.iter().map(|node| matches!(node.kind, Kind::Input)).collect();
    graph.outputs.iter().for_each(|output| needed[output.node] = true);
    for (at, node) in graph.nodes.iter().enumerate().rev() {
        if needed[at] {
            node.operands.iter().for_each(|&operand| needed[operand] = true);
        }
    }
    let order: Vec<_> = (0..needed.len()).filter(|&at| needed[at]).collect();
    reordered(graph, &order).0
}

/// The graph of these nodes in this order, and the new position of each.
fn reordered(mut graph: Graph, order: &[usize]) -> (Graph, Vec<usize>) {
    let mut positions = vec![0; graph.nodes.len()];
    order.iter().enumerate().for_each(|(position, &at)| positions[at] = position);
    let mut old: Vec<_> = graph.nodes.drain(..).map(Some).collect();
    graph.nodes.extend(order.iter().filter_map(|&at| old[at].take()));
    let operands = graph.nodes.iter_mut().flat_map(|node| &mut node.operands);
    for at in operands.chain(graph.outputs.iter_mut().map(|output| &mut output.node)) {
        *at = positions[*at];
    }
    (graph, positions)
}
