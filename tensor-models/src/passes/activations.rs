//! Seeing an activation in the formula that an exporter wrote for it.

use super::pattern::Patterns;
use crate::evaluate;
use crate::kernels::functions::BinaryOp::{Add, Div, Mul};
use crate::kernels::functions::UnaryOp::{self, Erf, Sigmoid, Square, Tanh};
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::Unary;

pub(super) fn recognize(graph: &mut Graph) {
    for at in 0..graph.nodes.len() {
        let found = graph.binary(at, Mul).and_then(|_| activation(graph, at));
        let rank = |at: usize| graph.nodes[at].ty.dims.len();
        if let Some((function, x)) = found.filter(|&(_, x)| rank(x) == rank(at)) {
            let node = &mut graph.nodes[at];
            (node.kind, node.operands) = (Kind::Call(evaluate::call(Unary(function))), vec![x]);
        }
    }
}

/// A product of a number and some nodes, in whatever order it was multiplied.
struct Product(f32, Vec<usize>);

impl Product {
    fn of(graph: &Graph, at: usize) -> Self {
        let (mut product, mut pending) = (Self(1.0, Vec::new()), vec![(at, 0)]);
        while let Some((at, depth)) = pending.pop() {
            let pair = graph.binary(at, Mul).or(graph.unary(at, Square).map(|x| [x, x]));
            let quotient = graph.binary(at, Div).and_then(|[x, by]| Some((x, graph.number(by)?)));
            match (graph.number(at), pair, quotient) {
                (Some(number), ..) => product.0 *= number,
                (_, Some(pair), _) if depth < 4 => pending.extend(pair.map(|x| (x, depth + 1))),
                (.., Some((x, by))) if depth < 4 => {
                    product.0 /= by;
                    pending.push((x, depth + 1));
                }
                _ => product.1.push(at),
            }
        }
        product
    }

    fn is_times(&self, number: f32) -> bool {
        (self.0 - number).abs() <= 2e-7 * number
    }

    /// The one node, if this is `number` times its `power`.
    fn base(&self, number: f32, power: usize) -> Option<usize> {
        let base = *self.1.first()?;
        (self.is_times(number) && self.1 == vec![base; power]).then_some(base)
    }
}

fn activation(graph: &Graph, at: usize) -> Option<(UnaryOp, usize)> {
    if let Some([x, _]) =
        graph.either_way(at, Mul).find(|&[x, gate]| graph.unary(gate, Sigmoid) == Some(x))
    {
        return Some((UnaryOp::Silu, x));
    }
    let product = Product::of(graph, at);
    let (&[a, b], true) = (&product.1[..], product.is_times(0.5)) else { return None };
    [[a, b], [b, a]].into_iter().find_map(|[x, gate]| {
        let (wave, _) = graph.with_number(gate, Add).filter(|&(_, one)| one == 1.0)?;
        let base = |at, number, power| Product::of(graph, at).base(number, power);
        if let Some(scaled) = graph.unary(wave, Erf) {
            return (base(scaled, std::f32::consts::FRAC_1_SQRT_2, 1)? == x)
                .then_some((UnaryOp::Gelu, x));
        }
        let sum = base(graph.unary(wave, Tanh)?, (2.0 / std::f32::consts::PI).sqrt(), 1)?;
        let is_cubic =
            |[linear, cube]: [usize; 2]| linear == x && base(cube, 0.044_715, 3) == Some(x);
        graph.either_way(sum, Add).any(is_cubic).then_some((UnaryOp::GeluTanh, x))
    })
}
