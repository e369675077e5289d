//! Rewrites of the graph. They hold for tensors only, and only tensors ever run the graph.

use std::collections::HashMap;

use tensor_core_tables::MAX_SLOTS;

use super::graph::{Graph, Node};
use super::operation::Operation;

/// Makes each repeated value one node.
pub fn merge_repeats(graph: &Graph) -> Graph {
    let mut merged = Graph::default();
    let (mut places, mut seen) = (Vec::new(), HashMap::<String, usize>::new());
    for node in &graph.nodes {
        let node = renumbered(node, &places);
        let name = |input: &usize| match &merged.nodes[*input] {
            Node::Literal(tokens) => tokens.to_string(),
            _ => format!("#{input}"),
        };
        let key = match &node {
            Node::Operand { tokens, .. } => tokens.to_string(),
            Node::Slice(whole, entries) => format!("{whole}.slice({entries})"),
            Node::Literal(_) => format!("#{}", merged.nodes.len()),
            Node::Operation(operation, inputs) => {
                format!("{operation}{:?}", inputs.iter().map(name).collect::<Vec<_>>())
            }
        };
        let place = *seen.entry(key).or_insert(merged.nodes.len());
        match (merged.nodes.get_mut(place), node) {
            (Some(Node::Operand { lender, .. }), Node::Operand { lender: later, .. }) => {
                *lender = lender.or(later)
            }
            (Some(_), _) => {}
            (None, node) => merged.nodes.push(node),
        }
        places.push(place);
    }
    merged.result = graph.result.map(|result| places[result]);
    merged
}

/// The part of the graph that `root` needs, with `root` last.
pub fn needed_for(graph: &Graph, root: usize) -> Graph {
    let mut needed = vec![false; graph.nodes.len()];
    needed[root] = true;
    for (at, node) in graph.nodes.iter().enumerate().rev() {
        if needed[at] {
            node.inputs().iter().for_each(|&input| needed[input] = true);
        }
    }
    let (mut part, mut places) = (Graph::default(), Vec::new());
    for (node, needed) in graph.nodes.iter().zip(needed) {
        places.push(part.nodes.len());
        if needed {
            part.nodes.push(renumbered(node, &places));
        }
    }
    Graph { result: Some(places[root]), ..part }
}

/// The operations that nothing uses. Their shapes are still checked, but they are never computed.
pub fn dead_ends(graph: &Graph) -> Vec<usize> {
    let used = |at: usize| {
        graph.result == Some(at) || graph.nodes.iter().any(|node| node.inputs().contains(&at))
    };
    (0..graph.nodes.len())
        .filter(|&at| matches!(graph.nodes[at], Node::Operation(..) | Node::Slice(..)) && !used(at))
        .collect()
}

/// Whether one kernel can compute this graph, all of which its last node needs.
pub fn is_one_kernel(graph: &Graph) -> bool {
    let is_operation =
        |at: &usize| matches!(graph.nodes[*at], Node::Operation(..) | Node::Slice(..));
    let reductions = graph
        .nodes
        .iter()
        .filter(|node| matches!(node, Node::Operation(Operation::Reduce { .. }, _)));
    let anchors: Vec<&Node> = graph.nodes.iter().filter(|node| node.is_anchor()).collect();
    let ends_early =
        |node: &Node| matches!(node, Node::Operation(operation, _) if operation.ends_group());
    graph.nodes.len() + reductions.count() <= MAX_SLOTS
        && anchors.len() <= 1
        && !anchors.iter().any(|anchor| anchor.inputs().iter().any(is_operation))
        && !graph.nodes.iter().rev().skip(1).any(ends_early)
}

/// Whether a kernel could beat the user's own code: by saving a pass, or by reusing a buffer that a
/// method would only borrow.
pub fn gains(graph: &Graph) -> bool {
    let operations: Vec<&Operation> = graph
        .nodes
        .iter()
        .filter_map(
            |node| if let Node::Operation(operation, _) = node { Some(operation) } else { None },
        )
        .collect();
    let lends =
        graph.nodes.iter().any(|node| matches!(node, Node::Operand { lender: Some(_), .. }));
    let has_operand =
        graph.nodes.iter().any(|node| matches!(node, Node::Operand { .. } | Node::Slice(..)));
    match operations[..] {
        [
            Operation::Unary("Neg" | "Not")
            | Operation::Binary("Add" | "Sub" | "Mul" | "Div" | "And" | "Or" | "Xor"),
        ] => false,
        [Operation::Unary(_) | Operation::Binary(_) | Operation::Select] => lends,
        [_] => false,
        _ => has_operand,
    }
}

fn renumbered(node: &Node, places: &[usize]) -> Node {
    match node {
        Node::Operation(operation, inputs) => {
            Node::Operation(operation.clone(), inputs.iter().map(|&input| places[input]).collect())
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::function::liveness::Locals;
    use syn::{Expr, parse_quote};

    fn graph(dead: &[Expr], result: Expr) -> Graph {
        let lets: Vec<_> = dead.iter().map(|value| (None, value)).collect();
        Graph::build(&lets, Some(&result), &Locals::default()).unwrap()
    }

    fn listing(graph: &Graph) -> String {
        let line = |node: &Node| match node {
            Node::Operand { tokens, .. } | Node::Literal(tokens) => tokens.to_string(),
            Node::Slice(whole, entries) => format!("{whole}.slice({entries})"),
            Node::Operation(operation, inputs) => format!("{operation}{inputs:?}"),
        };
        graph.nodes.iter().map(line).collect::<Vec<_>>().join(" ")
    }

    fn live(graph: &Graph) -> Graph {
        let merged = merge_repeats(graph);
        needed_for(&merged, merged.result.unwrap())
    }

    #[test]
    fn repeated_work_is_one_node() {
        let graph = graph(&[], parse_quote!((a * 2.0).exp() / (&a * 2.0).exp()));
        assert_eq!(listing(&live(&graph)), "a 2.0 Mul[0, 1] Exp[2] Div[3, 3]");
    }

    #[test]
    fn equal_literals_of_different_operations_stay_apart() {
        assert_eq!(
            listing(&live(&graph(&[], parse_quote!((a + 1) * (b + 1))))),
            "a 1 Add[0, 1] b 1 Add[3, 4] Mul[2, 5]"
        );
    }

    #[test]
    fn unused_work_is_a_dead_end_outside_the_result() {
        let graph = merge_repeats(&graph(&[parse_quote!((a + b).exp())], parse_quote!(a + b)));
        assert_eq!(listing(&live(&graph)), "a b Add[0, 1]");
        assert_eq!(listing(&needed_for(&graph, dead_ends(&graph)[0])), "a b Add[0, 1] Exp[2]");
    }

    #[test]
    fn a_kernel_follows_one_product_of_stored_operands() {
        assert!(is_one_kernel(&live(&graph(&[], parse_quote!(a.matmul(b) * a.matmul(b))))));
        assert!(!is_one_kernel(&live(&graph(&[], parse_quote!(a.matmul(b) * b.matmul(a))))));
        assert!(!is_one_kernel(&live(&graph(&[], parse_quote!(a.exp().matmul(b))))));
        assert!(!is_one_kernel(&live(&graph(&[], parse_quote!(a.sum(axis![-1]) + b)))));
    }

    #[test]
    fn one_operation_or_only_literals_gain_nothing() {
        assert!(gains(&graph(&[], parse_quote!(a * b + c))));
        assert!(!gains(&graph(&[], parse_quote!(a * b))));
        assert!(!gains(&graph(&[], parse_quote!(1 * 2 + 3))));
    }
}
