//! Putting nodes after their operands, which a file should do and some do not.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::sync::Arc;

use super::damaged;
use super::proto::{Function, Graph, Node};
use super::source::Source;
use crate::primitives::error::Result;

pub(super) fn of_graph(graph: &mut Graph, source: &mut Source<'_>) -> Result<()> {
    source.hold(graph.nodes.len() * size_of::<Node>())?;
    let inputs = graph.inputs.iter().map(|input| &input.name);
    let given = inputs.chain(graph.initializers.iter().map(|tensor| &tensor.name)).collect();
    let outputs: Vec<_> = graph.outputs.iter().map(|output| &output.name).collect();
    (graph.nodes, graph.free) = sorted(&graph.nodes, &given, &outputs)?;
    source.hold(graph.free.iter().map(|name| name.len() + 64).sum())
}

pub(super) fn of_function(function: &mut Function, source: &mut Source<'_>) -> Result<()> {
    source.hold(function.nodes.len() * size_of::<Node>())?;
    function.nodes = sorted(&function.nodes, &function.inputs.iter().collect(), &[])?.0;
    Ok(())
}

/// The nodes in an order in which they can run, and the names that nothing here defines.
fn sorted(
    nodes: &[Arc<Node>],
    given: &HashSet<&String>,
    outputs: &[&String],
) -> Result<(Vec<Arc<Node>>, Vec<String>)> {
    let mut makers = HashMap::new();
    for (at, node) in nodes.iter().enumerate() {
        for name in node.outputs.iter().filter(|name| !name.is_empty()) {
            if makers.insert(name, at).is_some() || given.contains(name) {
                return Err(damaged(format_args!("`{name}` is defined twice")));
            }
        }
    }
    let is_free =
        |name: &String| !name.is_empty() && !given.contains(name) && !makers.contains_key(name);
    let mut free: BTreeSet<_> = outputs.iter().copied().filter(|name| is_free(name)).collect();
    let (mut waiting, mut users) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
    for (at, node) in nodes.iter().enumerate() {
        for name in node.inputs.iter().chain(node.captured()) {
            if let Some(&maker) = makers.get(name) {
                users[maker].push(at);
                waiting[at] += 1;
            } else if is_free(name) {
                free.insert(name);
            }
        }
    }
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&at| waiting[at] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(Reverse(at)) = ready.pop() {
        order.push(nodes[at].clone());
        for &user in &users[at] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then_some(Reverse(user)));
        }
    }
    match waiting.iter().position(|&count| count > 0) {
        Some(at) => Err(damaged(format_args!("{} depends on a cycle of nodes", nodes[at].label()))),
        None => Ok((order, free.into_iter().cloned().collect())),
    }
}
