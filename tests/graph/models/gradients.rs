//! First and second derivatives of each family of operations.

use tensor_core::prelude::*;
use tensor_core::{Direction, PadMode, SAME, VALID};

use super::{Named, export_cases};
use crate::{Batch, random};

type Any = Tensor<f32, AnyShape>;
type Rows = Tensor<f32, shape![None, 4]>;
type Images = Tensor<f32, shape![Batch, None, None, 4]>;
type Filter = Tensor<f32, shape![3, 2, 4, 2]>;

/// Adds the value of `function`, the gradient of a loss on that, and the gradient of a loss on those.
fn derivatives<S: Shape, R: Shape>(
    all: &mut Named<f32>,
    name: &str,
    inputs: &(Tensor<f32, S>, Tensor<f32, R>),
    function: &dyn Fn(&Tensor<f32, S>, &Tensor<f32, R>) -> Any,
) {
    let loss = |y: Any| y.sin().sum(..);
    let first = |inputs: &_| value_and_grad(inputs, |(a, b)| loss(function(a, b))).1;
    let (_, second) = value_and_grad(inputs, |inputs| {
        let (a, b) = first(inputs);
        loss(a.into_shape()) + loss(b.into_shape())
    });
    for (order, (a, b)) in [first(inputs), second].into_iter().enumerate() {
        all.insert(format!("{name}: derivative {} by a", order + 1), a.into_shape());
        all.insert(format!("{name}: derivative {} by b", order + 1), b.into_shape());
    }
    all.insert(name.into(), function(&inputs.0, &inputs.1));
}

/// A model of the derivatives of each expression.
macro_rules! model {
    (|$a:ident, $b:ident| $($result:expr),+ $(,)?) => {|inputs| {
        let mut all = Named::new();
        $(derivatives(&mut all, stringify!($result), inputs, &|$a, $b| $result.into_shape());)+
        all
    }};
}

fn rows(name: &str, counts: &[[usize; 2]], model: fn(&(Rows, Rows)) -> Named<f32>) {
    let pair = |&[a, b]: &[usize; 2]| (random(1, dims![a, 4]), random(2, dims![b, 4]));
    export_cases(
        &format!("gradients/{name}"),
        pair(&[4, 4]),
        counts.iter().map(pair).collect(),
        model,
    );
}

fn images(name: &str, model: fn(&(Images, Filter)) -> Named<f32>) {
    let pair = |[batch, height, width]: [usize; 3]| {
        let images = random(1, dims![Batch::new(batch), height, width, 4]);
        (images * 0.3, random(2, dims![3, 2, 4, 2]) * 0.3)
    };
    let cases = [[1, 5, 4], [3, 6, 7], [2, 8, 5], [0, 5, 5]].map(pair);
    export_cases(&format!("gradients/{name}"), pair([2, 7, 6]), cases.into(), model);
}

#[test]
fn derivatives_of_broadcasts_export_whichever_open_axis_is_one() {
    rows(
        "broadcasts",
        &[[3, 3], [1, 5], [5, 1], [1, 1], [0, 0], [0, 1]],
        model!(
            |a, b| a * b,
            a.tanh() / (b.square() + 1.0),
            a.maximum(b),
            a.less(b).select(a, b.gelu()),
            (a.abs() + 0.5).pow(b),
            a.sum(axis![1].keep()) * b.sum(axis![0]),
            a.matmul(b.transpose()),
            (a.cast::<f64>() * b.cast::<f64>()).cast::<f32>(),
        ),
    );
}

#[test]
fn derivatives_of_reductions_export() {
    rows(
        "reductions",
        &[[1, 1], [3, 3], [9, 9], [0, 0]],
        model!(
            |a, b| (a * b).mean(axis![1]),
            (a + b).max(axis![1]),
            (a * b).cumsum(axis![0]),
            (a + b).prod(axis![0]),
            (a.relu() * b).prod(axis![1]),
            (a + b).prod(..),
            a.softmax(axis![1]) * b.log_softmax(axis![1]),
            (a + b).logsumexp(axis![1]),
            a.variance(axis![1]) * b.norm(axis![1]),
            a.layer_norm(b.sum(axis![0]), [0.0; 4], 0.5),
            a.sparse_softmax_cross_entropy(b.stop_gradient().argmax(axis![1])),
        ),
    );
}

#[test]
fn derivatives_of_selections_export() {
    rows(
        "selections",
        &[[3, 3], [2, 2], [7, 7]],
        model!(
            |a, b| a.slice(s![::-2, 1:]) * b.slice(s![-1, :3]),
            concat((a, b), axis![0]).cumsum(axis![0]),
            stack([a, b]).tile(dims![1, 2, 2]),
            (a * b).split::<2, _>(axis![1])[1].clone(),
            (a * b).pad(dims![1, 2], dims![1, 0], PadMode::Reflect),
            (a * b).pad(dims![2, 0], dims![1, 3], PadMode::Symmetric),
            (a * b).pad(dims![1, 0], dims![0, 1], PadMode::Constant(1.0)),
            a.gather([3, 0, 3], axis![1]) * b.gather([[1], [1]], axis![0]).sum(..),
            a.boolean_mask(b.less(0.0), axis![0]),
            (a + b).top_k(Const::<2>).0,
            a.sort(axis![0]) * b.sort_with(Direction::Descending, axis![1]),
        ),
    );
}

#[test]
fn derivatives_of_convolutions_export_for_any_size_of_image() {
    images(
        "convolutions",
        model!(
            |x, w| x.conv2d(w, VALID),
            x.conv2d(w, SAME.strides(dims![2, 3])),
            x.conv2d(w, VALID.strides(dims![2, 1]).dilations(dims![2, 3])),
            x.conv2d(w, SAME.strides(dims![2, 2]).dilations(dims![2, 1])),
            x.conv2d(w.reshape(dims![3, 1, 2, 8]).into_shape::<AnyShape>(), SAME),
            x.depthwise_conv2d(w, SAME.strides(dims![2, 2])),
            x.cast::<f64>().conv2d(w.cast::<f64>(), SAME).cast::<f32>(),
        ),
    );
}

#[test]
fn derivatives_of_pooling_and_resizing_export_for_any_size_of_image() {
    images(
        "pools",
        model!(
            |x, _w| x.max_pool2d(dims![2, 2], VALID),
            x.relu().max_pool2d(dims![3, 2], SAME.strides(dims![2, 1])),
            x.max_pool2d(dims![2, 2], SAME.strides(dims![3, 3])),
            x.avg_pool2d(dims![2, 3], VALID),
            x.avg_pool2d(dims![3, 3], SAME.strides(dims![2, 2])),
            x.avg_pool2d(dims![2, 2], SAME.strides(dims![3, 1])),
            x.resize(dims![3, 9]),
            x.sum(axis![0]).resize(dims![8, 2]),
        ),
    );
}
