//! What loading makes of a graph. The expected values come from the typed operations.

use tensor_core::VALID;
use tensor_core::prelude::*;
use tensor_workspace::allocations::peak_of;

use crate::writer::*;
use crate::{Any, assert_close, random, samples};

fn fixed<S: Shape>(x: Any) -> Tensor<f32, S> {
    x.try_into_shape().unwrap()
}

#[test]
fn a_batch_norm_is_folded_and_images_turn_once() {
    let graph = samples::convolutional().load();
    let text = graph.to_string();
    assert_eq!(
        text.matches("permute(").count(),
        2,
        "only the image and the pooled pixel turn:\n{text}"
    );
    assert!(!text.contains("= mul(") && text.matches("[fused").count() == 5, "{text}");

    for sizes in [[1, 3, 5, 5], [3, 3, 12, 9]] {
        let image = random(9, &sizes);
        let filter = |seed, sizes| {
            fixed::<shape![None, None, None, None]>(random(seed, sizes)).permute(axis![2, 3, 1, 0])
        };
        let x = fixed::<shape![None, None, None, None]>(image.clone()).permute(axis![0, 2, 3, 1]);
        let x = x.conv2d(filter(1, &[8, 3, 3, 3]), VALID.strides(dims![2, 2]));
        let [gain, shift, mean, variance] =
            [2, 3, 4, 5].map(|seed| fixed::<shape![8]>(random(seed, &[8])));
        let x = ((x - mean) / (variance + 2.0 + 1e-5).sqrt() * gain + shift).relu();
        let pooled = (x.conv2d(filter(6, &[8, 8, 1, 1]), VALID) + &x).mean(axis![1, 2]);
        let expected = pooled.matmul(fixed::<shape![2, 8]>(random(7, &[2, 8])).transpose());
        assert_close(&graph.call::<Any>(&image).unwrap(), &expected);
    }
}

#[test]
fn a_transformer_s_formulas_are_recognised_and_its_shapes_stay_open() {
    let graph = samples::transformer().load();
    assert_eq!(
        graph.signature(),
        "input x: float32[batch, steps, 8]\noutput y: float32[batch, steps, 8]\n"
    );
    let text = graph.to_string();
    assert!(
        text.contains("gelu(") && !text.contains("erf(") && !text.contains("concat("),
        "{text}"
    );
    assert!(
        text.lines()
            .filter(|line| line.contains("mean(") || line.contains("softmax("))
            .all(|line| line.contains("[fused")),
        "{text}"
    );

    for (batch, steps) in [(1, 1), (3, 7)] {
        let x = fixed::<shape![None, None, 8]>(random(9, &[batch, steps, 8]));
        let q =
            x.matmul(fixed::<shape![8, 8]>(random(1, &[8, 8]))).reshape(dims![batch, steps, 2, 4]);
        let q = q.permute(axis![0, 2, 1, 3]);
        let mixed = (q.matmul(q.permute(axis![0, 1, 3, 2])) / 2.0).softmax(axis![3]).matmul(&q);
        let joined = mixed.permute(axis![0, 2, 1, 3]).reshape(dims![batch, steps, 8]);
        let [gain, bias] = [2, 3].map(|seed| fixed::<shape![8]>(random(seed, &[8])));
        assert_close(&graph.call::<Any>(&x).unwrap(), &joined.layer_norm(gain, bias, 1e-5).gelu());
    }
}

#[test]
fn a_chain_gives_way_when_an_open_axis_is_stretched() {
    let model = graph().input("a", FLOAT, "n m").input("b", FLOAT, "k l");
    let graph =
        model.node("c = Tanh a").node("d = Sub b c").node("e = Mul d a").output("e").model().load();
    for (left, right) in [
        ([5, 900], [5, 900]),
        ([5, 900], [1, 900]),
        ([1, 9], [5, 9]),
        ([5, 9], [5, 1]),
        ([0, 9], [1, 9]),
    ] {
        let (a, b) = (random(1, &left), random(2, &right));
        assert_close(&graph.call::<Any>(&(a.clone(), b.clone())).unwrap(), &((b - a.tanh()) * a));
    }
}

#[test]
fn turning_the_filters_takes_the_memory_of_one() {
    const LAYERS: usize = 8;
    let mut model = graph().input("x0", FLOAT, "1 64 8 8");
    for at in 0..LAYERS {
        model = model
            .weight(&format!("w{at}"), &Tensor::<f32, shape![64, 64, 3, 3]>::ones().into_shape());
        model =
            model.add(node(&format!("x{} = Conv x{at} w{at}", at + 1)).with_ints("pads", &[1; 4]));
    }
    let model = model.output(&format!("x{LAYERS}")).model();
    let (graph, peak) = peak_of(|| model.load());
    assert!((peak as usize) < model.0.len() * 5 / 4, "{peak} for {}", model.0.len());
    assert_eq!(graph.weights()["w3"].shape(), [3, 3, 64, 64]);
}

#[test]
fn a_convolution_along_one_axis_takes_in_its_scale_and_its_activation() {
    let model =
        graph().input("x", FLOAT, "1 1 len").weight("w", &tensor![[[1.0, 2.0]]].into_shape());
    let model = model
        .weight("gain", &tensor![[3.0]].into_shape())
        .node("a = Conv x w")
        .node("b = Mul a gain");
    let graph = model.node("y = Relu b").output("y").model().load();
    assert_eq!(graph.to_string().matches("[fused 0]").count(), 2, "{graph}");
    assert_eq!(graph.call::<Any>(&tensor![[[1.0, 1.0, -1.0]]]).unwrap(), tensor![[[9.0, 0.0]]]);
}

#[test]
fn tied_weights_stay_one() {
    let model = graph().input("x", FLOAT, "1 40").weight("w", &random(1, &[40, 30]));
    let model =
        model.node("a = MatMul x w").add(node("y = Gemm a w").with_int("transB", 1)).output("y");
    assert_eq!(Vec::from_iter(model.model().load().weights().into_keys()), ["w"]);
}

/// A convolution and a product whose weights are large enough to be packed, and what they compute.
fn with_large_weights() -> (Message, impl Fn(&Any, &Any) -> Tensor<f32, shape![None, None]>) {
    let (filter, dense) = (random(1, &[192, 96, 3, 3]) / 30.0, random(2, &[192, 250]) / 10.0);
    let model = graph().input("image", FLOAT, "batch 96 height width");
    let model = model.weight("filter", &filter).weight("dense", &dense);
    let model = model.add(node("a = Conv image filter").with_ints("pads", &[1; 4]));
    let model = model.node("b = Relu a").node("c = GlobalAveragePool b").node("d = Flatten c");
    let typed = move |image: &Any, dense: &Any| {
        let [x, filter] =
            [image, &filter].map(|x| fixed::<shape![None, None, None, None]>(x.clone()));
        let y = x.permute(axis![0, 2, 3, 1]).conv2d(filter.permute(axis![2, 3, 1, 0]), SAME);
        y.relu().mean(axis![1, 2]).matmul(fixed::<shape![None, None]>(dense.clone()))
    };
    (model.node("y = MatMul d dense").output("y").model(), typed)
}

#[test]
fn packed_weights_run_train_and_export_as_plain_ones_do() {
    let (model, typed) = with_large_weights();
    let (graph, dense) = (model.load(), random(2, &[192, 250]) / 10.0);
    for sizes in [[1, 96, 3, 2], [0, 96, 2, 2], [8, 96, 10, 10]] {
        let image = random(9, &sizes);
        assert_close(&graph.call::<Any>(&image).unwrap(), &typed(&image, &dense));
    }

    let (image, mut weights) = (random(9, &[1, 96, 2, 2]), graph.weights());
    assert_eq!(weights["dense"], dense);
    let exported = tensor_core::Graph::decode(&graph.encode_onnx().unwrap()).unwrap();
    assert_close(&exported.call::<Any>(&image).unwrap(), &typed(&image, &dense));
    assert_close(
        &value_and_grad(&image, |x| graph.call::<Any>(x).unwrap().square().sum(..)).1,
        &value_and_grad(&image, |x| typed(x, &dense).square().sum(..)).1,
    );
    weights.insert("dense".into(), &dense * 2.0);
    let doubled = graph.with_weights(&weights).unwrap().call::<Any>(&image).unwrap();
    assert_close(&doubled, &(typed(&image, &dense) * 2.0));
}

#[test]
fn running_often_keeps_no_second_copy_of_large_weights() {
    let (model, image) = (with_large_weights().0, random(9, &[1, 96, 3, 3]));
    let graph = model.load();
    let run = || drop(graph.call::<Any>(&image).unwrap());
    run();
    let ((), peak) = peak_of(|| (0..4).for_each(|_| run()));
    assert!((peak as usize) < model.0.len() / 4, "{peak} for {}", model.0.len());
}
