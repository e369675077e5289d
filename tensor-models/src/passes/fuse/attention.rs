//! Attention, a block of queries at a time, so that no whole matrix of scores is stored.

use std::sync::Arc;

use super::{Group, Survey, slot};
use crate::kernels::functions::BinaryOp::{Add, Div, Mul};
use crate::kernels::functions::UnaryOp::IsNan;
use crate::passes::pattern::Patterns;
use crate::primitives::Value;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::{Attention, Compute, Op, Permute, Rearrange, Softmax};

fn product(graph: &Graph, at: usize) -> Option<[usize; 2]> {
    let is_matrix = |x: &usize| graph.nodes[*x].ty.dims.len() >= 2;
    match graph.op(at)? {
        (Op::MatMul(_), &[a, b]) if [a, b].iter().all(is_matrix) => Some([a, b]),
        _ => None,
    }
}

/// The number that `at` is another node times, or else 1, and that node. `at` joins the `members`.
fn unscaled(survey: &Survey<'_>, at: usize, members: &mut Vec<usize>) -> (f64, usize) {
    let graph = survey.graph;
    let quotient =
        || graph.binary(at, Div).and_then(|[x, by]| Some((1.0 / f64::from(graph.number(by)?), x)));
    let scaled = graph.with_number(at, Mul).map(|(x, number)| (number.into(), x)).or_else(quotient);
    let rank = |at: usize| graph.nodes[at].ty.dims.len();
    let is_sound =
        |&(scale, x): &(f64, usize)| scale > 0.0 && scale.is_finite() && rank(x) == rank(at);
    match scaled.filter(|found| is_sound(found) && survey.only_user(at).is_some()) {
        Some(found) => {
            members.push(at);
            found
        }
        None => (1.0, at),
    }
}

/// The weights under PyTorch's guard for a query that sees no key, which the kernel needs none of.
fn unguarded(graph: &Graph, at: usize, members: &mut Vec<usize>) -> Option<usize> {
    let (Op::Select(_), &[test, zero, weights]) = graph.op(at)? else { return None };
    let Kind::Call(call) = &graph.nodes[test].kind else { return None };
    let is_guard = matches!(call.op, Op::Unary(ref own) if own.0 == IsNan)
        && graph.nodes[test].operands == [weights];
    (is_guard && graph.number(zero) == Some(0.0) && graph.nodes[zero].ty.dims.is_empty()).then(
        || {
            members.extend([at, test]);
            weights
        },
    )
}

/// The group in which `mixed` is the product of the weights and the values.
pub(super) fn find(survey: &Survey<'_>, mixed: usize) -> Option<Group> {
    let (graph, mut members) = (survey.graph, vec![mixed]);
    let [weights, values] = product(graph, mixed)?;
    let weights = unguarded(graph, weights, &mut members).unwrap_or(weights);
    let (&Op::Softmax(Softmax { axis, log: false }), &[scores]) = graph.op(weights)? else {
        return None;
    };
    (axis + 1 == graph.nodes[weights].ty.dims.len()).then_some(())?;
    members.push(weights);

    let forms =
        graph.either_way(scores, Add).map(|[own, bias]| (own, Some(bias))).chain([(scores, None)]);
    let (mut scale, [queries, keys], bias) = forms.into_iter().find_map(|(own, bias)| {
        let mut found = Vec::from_iter(bias.map(|_| scores));
        let (scale, raw) = unscaled(survey, own, &mut found);
        let factors = product(graph, raw)?;
        members.extend(found.into_iter().chain([raw]));
        Some((scale, factors, bias))
    })?;
    let [queries, keys] = [queries, keys].map(|x| {
        let (own, x) = unscaled(survey, x, &mut members);
        scale *= own;
        x
    });
    members.sort_unstable();

    let mut operands = Vec::new();
    let places: Vec<_> =
        [queries, keys, values].into_iter().chain(bias).map(|x| slot(&mut operands, x)).collect();
    let call = Compute::<f32>::call(Attention { causal: false, scale });
    let kernel = move |x: &mut [Value]| {
        let mut x: Vec<_> = places.iter().map(|&at| x[at].clone()).collect();
        let mut order = Permute((0..x[1].sizes().len()).collect());
        let last = order.0.len() - 1;
        order.0.swap(last - 1, last);
        x[1] = order.rearrange(&x[1..2]).ok()?;
        (call.evaluator)(&call.op, &mut x).ok()
    };
    Some(Group { members, operands, kernel: Arc::new(kernel) })
}
