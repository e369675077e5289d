//! Computing what no input leads to.
//!
//! Each operand is freed at its last use, so turning every filter takes the memory of one.

use std::collections::HashSet;

use crate::evaluate::evaluate;
use crate::kernels::memory::free_spare_buffers;
use crate::primitives::Value;
use crate::primitives::graph::{Graph, Kind, Node};
use crate::primitives::primitive::{Op, Reshape};

/// A result of up to this many elements is always worth holding.
const FEW: usize = 256;

fn count(node: &Node) -> usize {
    node.ty.sizes.iter().product()
}

/// `x` as a whole buffer in row-major order.
fn compact(x: Value) -> Option<Value> {
    // A reshape copies with the vector kernel.
    let flat = evaluate(&Reshape::Merge(0..x.sizes().len()).into(), &mut [x.clone()]).ok()?;
    let whole = flat.compact().ok()?.buffer().as_slice().shared()?;
    Some(Value::new(whole, x.sizes()))
}

/// The constants may grow by `allowance` elements, and by twice their own number. A buffer that has
/// been `seen` counts for nothing, since each call of a function holds the same ones.
pub(super) fn fold(graph: &mut Graph, allowance: usize, seen: &mut HashSet<usize>) {
    let mut uses = graph.uses();
    let nodes = &mut graph.nodes;
    let is_constant = |node: &Node| matches!(node.kind, Kind::Constant(_));
    let stored = |node: &Node| {
        let Kind::Constant(value) = &node.kind else { return None };
        let elements = value.buffer().as_slice();
        seen.insert(elements.bytes()?.as_ptr().addr()).then(|| elements.count())
    };
    // The elements that go with each node.
    let mut held: Vec<_> = nodes.iter().map(stored).map(Option::unwrap_or_default).collect();
    let mut room = allowance + 2 * held.iter().sum::<usize>();
    let mut effort = 32 * room;
    for at in 0..nodes.len() {
        let (before, [node, ..]) = nodes.split_at_mut(at) else { break };
        let operands = || node.operands.iter().map(|&operand| &before[operand]);
        let call = match &mut node.kind {
            Kind::Constant(value) => {
                *value = compact(value.clone()).unwrap_or_else(|| value.clone());
                continue;
            }
            Kind::Call(call) if node.ty.is_static() && operands().all(is_constant) => call.clone(),
            _ => continue,
        };
        let last_uses = node.operands.iter().filter(|&&operand| uses[operand] == 1);
        let (len, freed) =
            (count(node), last_uses.clone().map(|&operand| held[operand]).sum::<usize>());
        let cost = match call.op {
            Op::Nested(_) | Op::Convolve(_) | Op::Pool(_) | Op::Determinant(_) => continue,
            // Tied weights stay one, and a broadcast takes no memory as it is.
            Op::Permute(_) | Op::Reshape(_)
                if node.is_weight && last_uses.clone().count() == 0 && len > FEW =>
            {
                continue;
            }
            Op::Broadcast(_) if len > FEW * FEW => continue,
            Op::MatMul(_) => {
                len.saturating_mul(before[node.operands[0]].ty.sizes.last().copied().unwrap_or(1))
                    / 8
            }
            Op::Sort(_) => len.saturating_mul(32),
            _ => len,
        };
        let cost = operands().map(count).fold(cost, usize::saturating_add);
        if cost > 4 * FEW && (len > room + freed || len > 2 * room + FEW || cost > effort) {
            continue;
        }
        let value = |node: &Node| {
            if let Kind::Constant(value) = &node.kind { Some(value.clone()) } else { None }
        };
        let mut x: Vec<_> = operands().filter_map(value).collect();
        // What fails here is left to fail in a run, which may never reach it.
        let Some(result) = (call.evaluator)(&call.op, &mut x).ok().and_then(compact) else {
            continue;
        };
        (room, effort) = ((room + freed).saturating_sub(len), effort.saturating_sub(cost));
        let weights = node.operands.iter().rev().filter(|&&operand| before[operand].is_weight);
        let source = weights.max_by_key(|&&operand| count(&before[operand])).copied();
        for operand in std::mem::take(&mut node.operands) {
            uses[operand] -= 1;
            if uses[operand] == 0 {
                before[operand].kind = Kind::Constant(Value::scalar(false));
                // A weight keeps the name that the file gave it.
                if source == Some(operand) {
                    std::mem::swap(&mut node.name, &mut before[operand].name);
                }
            }
        }
        (node.kind, held[at]) = (Kind::Constant(result), len);
        drop(x);
        if len > FEW * FEW {
            free_spare_buffers();
        }
    }
}
