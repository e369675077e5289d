//! Marking the runs of nodes that one kernel stands in for.

mod attention;
mod chain;
mod layer_norm;
mod pack;

use std::sync::Arc;

use super::reordered;
use crate::kernels::matmul::Panels;
use crate::primitives::graph::{Fused, Graph, Kernel};

/// Nodes in an order in which they can run, and the kernel that gives the last from the `operands`.
pub(super) struct Group {
    pub members: Vec<usize>,
    pub operands: Vec<usize>,
    pub kernel: Arc<Kernel>,
}

/// A graph, and who uses each node.
pub(super) struct Survey<'g> {
    pub graph: &'g Graph,
    uses: Vec<usize>,
    last_users: Vec<usize>,
    taken: Vec<bool>,
    /// The layout of each weight that its user could read packed.
    panels: Vec<Option<Panels>>,
}

impl Survey<'_> {
    /// The node that alone uses this one, and once, unless that is in a group already.
    pub fn only_user(&self, at: usize) -> Option<usize> {
        Some(self.last_users[at])
            .filter(|&user| self.uses[at] == 1 && user > at && !self.taken[user])
    }

    /// Notes each group that `find` sees, at the node with which it is `ending`.
    fn gather(
        &mut self,
        find: fn(&Survey<'_>, usize) -> Option<Group>,
        ending: &mut [Option<Group>],
    ) {
        for at in 0..ending.len() {
            if let Some(group) = find(self, at).filter(|group| self.is_closed(&group.members)) {
                group.members.iter().for_each(|&member| self.taken[member] = true);
                let last = group.members[group.members.len() - 1];
                ending[last] = Some(group);
            }
        }
    }

    /// Whether nothing outside needs a member but the last.
    fn is_closed(&self, members: &[usize]) -> bool {
        let reads = || members.iter().flat_map(|&member| &self.graph.nodes[member].operands);
        let is_inner =
            |&member: &usize| reads().filter(|&&read| read == member).count() == self.uses[member];
        members.iter().all(|&member| !self.taken[member])
            && members[..members.len() - 1].iter().all(is_inner)
    }
}

/// The position of `node` among the `operands` of a group, to which it is added if it is new.
pub(super) fn slot(operands: &mut Vec<usize>, node: usize) -> usize {
    operands.iter().position(|&own| own == node).unwrap_or_else(|| {
        operands.push(node);
        operands.len() - 1
    })
}

pub(super) fn fuse(mut graph: Graph, packs: bool) -> Graph {
    let count = graph.nodes.len();
    let mut survey = Survey {
        graph: &graph,
        uses: graph.uses(),
        last_users: vec![0; count],
        taken: vec![false; count],
        panels: vec![None; count],
    };
    for (at, node) in graph.nodes.iter().enumerate() {
        node.operands.iter().for_each(|&operand| survey.last_users[operand] = at);
    }
    let mut ending: Vec<Option<Group>> = (0..count).map(|_| None).collect();
    for find in [attention::find, layer_norm::find] {
        survey.gather(find, &mut ending);
    }
    for at in (0..count).filter(|&at| packs && !survey.taken[at]) {
        if let Some((weight, panels)) = pack::layout(&graph, at)
            && survey.only_user(weight) == Some(at)
        {
            survey.panels[weight] = Some(panels);
        }
    }
    survey.gather(chain::find, &mut ending);
    let Survey { taken, panels, .. } = survey;
    pack::pack(&mut graph, &panels);
    // A group runs where its last member did.
    let mut order = Vec::with_capacity(count);
    for (at, group) in ending.iter().enumerate() {
        match group {
            Some(group) => order.extend(&group.members),
            None => order.extend((!taken[at]).then_some(at)),
        }
    }
    let (mut graph, positions) = reordered(graph, &order);
    for (number, Group { members, operands, kernel }) in ending.into_iter().flatten().enumerate() {
        let nodes = positions[members[0]]..positions[members[0]] + members.len();
        graph.nodes[nodes.clone()].iter_mut().for_each(|node| node.group = Some(number));
        let operands = operands.into_iter().map(|at| positions[at]).collect();
        graph.fused.push(Fused { nodes, operands, kernel });
    }
    graph
}
