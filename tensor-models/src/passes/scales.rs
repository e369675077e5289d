//! Folding a scale and a shift for each channel, which is what a batch norm is, into the
//! convolution before it.

use super::pattern::Patterns;
use crate::evaluate::{elements, evaluate};
use crate::kernels::functions::BinaryOp::{self, Add, Mul};
use crate::primitives::Value;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::{Binary, Op};

pub(super) fn fold_into_filters(graph: &mut Graph) {
    let mut uses = graph.uses();
    // The node that each one has become.
    let mut standing: Vec<_> = (0..uses.len()).collect();
    for at in 0..uses.len() {
        graph.nodes[at].operands.iter_mut().for_each(|operand| *operand = standing[*operand]);
        let Some((function, layer, numbers)) = foldable(graph, &uses, at) else { continue };
        let filter = (function == Mul).then_some(layer.filter);
        for constant in filter.into_iter().chain(layer.bias) {
            let Kind::Constant(own) = &mut graph.nodes[constant].kind else { continue };
            // A depthwise filter has its channels along two axes.
            let sizes = own.sizes().to_vec();
            let last =
                &sizes[sizes.len() - if sizes.last() == Some(&numbers.len()) { 1 } else { 2 }..];
            let numbers = Value::vector(numbers.clone()).viewed(
                0,
                last,
                &[last[last.len() - 1] as isize, 1][2 - last.len()..],
            );
            let x = &mut [std::mem::replace(own, Value::scalar(false)), numbers];
            *own = evaluate(&Binary(function).into(), x).unwrap_or_else(|_| x[0].clone());
        }
        standing[at] = layer.result;
        uses[layer.result] = uses[at];
    }
    graph.outputs.iter_mut().for_each(|output| output.node = standing[output.node]);
}

/// A convolution and perhaps its bias, whose constants and results nothing else uses.
struct Layer {
    filter: usize,
    bias: Option<usize>,
    result: usize,
    channels: usize,
}

fn layer(graph: &Graph, uses: &[usize], result: usize) -> Option<Layer> {
    let is_own = |at: usize| uses[at] == 1 && matches!(graph.nodes[at].kind, Kind::Constant(_));
    let channels = graph.nodes[result].ty.dims.last()?.size?;
    let biased = graph
        .either_way(result, Add)
        .find(|&[_, bias]| is_own(bias) && is_row(graph, bias, channels));
    let (convolved, bias) = biased.map_or((result, None), |[x, bias]| (x, Some(bias)));
    match graph.op(convolved)? {
        (Op::Convolve(_), &[_, filter])
            if uses[result] == 1 && uses[convolved] == 1 && is_own(filter) =>
        {
            let fits = graph.nodes[convolved].ty.dims[3].size == Some(channels);
            fits.then_some(Layer { filter, bias, result, channels })
        }
        _ => None,
    }
}

/// Whether a node has one number for each channel.
fn is_row(graph: &Graph, at: usize, channels: usize) -> bool {
    let sizes = &graph.nodes[at].ty.sizes;
    sizes.len() <= 4
        && sizes.last() == Some(&channels)
        && sizes.iter().product::<usize>() == channels
}

fn foldable(graph: &Graph, uses: &[usize], at: usize) -> Option<(BinaryOp, Layer, Vec<f32>)> {
    let forms = [Mul, Add]
        .into_iter()
        .flat_map(|function| graph.either_way(at, function).map(move |x| (function, x)));
    forms.into_iter().find_map(|(function, [x, constant])| {
        let (Kind::Constant(value), layer) = (&graph.nodes[constant].kind, layer(graph, uses, x)?)
        else {
            return None;
        };
        let numbers =
            is_row(graph, constant, layer.channels).then(|| elements::<f32>(value).ok())??;
        let is_sound = numbers.iter().all(|number| number.is_finite());
        (is_sound && (function == Mul || layer.bias.is_some()))
            .then_some((function, layer, numbers))
    })
}
