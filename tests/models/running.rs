//! Calling a loaded graph: from many threads, under a gradient or a trace, and wrongly.

use tensor_core::nn::Sgd;
use tensor_core::prelude::*;
use tensor_core::{ErrorKind, Graph, trace};

use crate::writer::*;
use crate::{Any, assert_close, random, samples};

#[test]
fn one_graph_serves_many_threads() {
    let graph = &samples::transformer().load();
    let run = move |steps| graph.call::<Any>(&random(1, &[2, steps, 8])).unwrap();
    std::thread::scope(|scope| {
        let threads = [1, 2, 3, 4].map(|steps| (steps, scope.spawn(move || run(steps))));
        threads
            .into_iter()
            .for_each(|(steps, thread)| assert_eq!(thread.join().unwrap(), run(steps)));
    });
}

#[test]
fn a_wrong_input_is_named_with_both_shapes() {
    let graph = samples::convolutional().load();
    let error = graph.run([("image", random(1, &[1, 8, 8, 3]))]).unwrap_err();
    let expected =
        "run: the input `image` is float32[batch, 3, height, width], but got float32[1, 8, 8, 3]";
    assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::Shape, expected));

    let error = graph.call::<Tensor<f32, shape![1, 3]>>(&random(1, &[1, 3, 8, 8])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "call: the output `scores`: expected float32 [1, 3], but found float32 [1, 2]"
    );
    assert!(graph.call::<(Any, Any)>(&random(1, &[1, 3, 8, 8])).is_err());
}

#[test]
fn a_gradient_agrees_with_differences() {
    for (model, sizes) in
        [(samples::convolutional(), &[2, 3, 5, 5][..]), (samples::transformer(), &[2, 3, 8])]
    {
        let (graph, x, step) = (model.load(), random(1, sizes), random(2, sizes) * 1e-3);
        let loss = |x: &Any| graph.call::<Any>(x).unwrap().square().sum(..);
        let slope = (value_and_grad(&x, loss).1 * &step).sum(..).item();
        let difference = (loss(&(&x + &step)).item() - loss(&(&x - &step)).item()) / 2.0;
        assert!((slope - difference).abs() < 0.02 * slope.abs(), "{slope} {difference}");
    }
}

#[test]
fn training_the_weights_lowers_the_loss() {
    let (graph, image) = (samples::convolutional().load(), random(1, &[4, 3, 7, 7]));
    let loss = |graph: &Graph| graph.call::<Any>(&image).unwrap().square().mean(..);
    let (mut weights, mut optimizer) = (graph.weights(), Sgd::new(0.01));
    assert_eq!(Vec::from_iter(weights.keys()), ["dense", "first", "second", "shift"]);
    for _ in 0..20 {
        let (_, gradients) =
            value_and_grad(&weights, |own| loss(&graph.with_weights(own).unwrap()));
        optimizer.step(&mut weights, &gradients);
    }
    assert!(loss(&graph.with_weights(&weights).unwrap()).item() < 0.2 * loss(&graph).item());

    weights.insert("first".into(), random(1, &[3]));
    let expected = "with_weights: `first` is float32[3, 3, 3, 8], but got shape [3]";
    assert_eq!(graph.with_weights(&weights).unwrap_err().to_string(), expected);
}

#[test]
fn a_gradient_follows_the_loop_and_the_branch_that_ran() {
    let graph = samples::control().load();
    let total = |x: &Tensor<f32, shape![2]>| {
        graph.call::<Any>(&(x.clone(), tensor![i64: 2].reshape(dims![]))).unwrap().sum(..)
    };
    let (value, gradient) = value_and_grad(&tensor![1.0, 2.0], total);
    assert_eq!((value.item(), gradient), (9.0, tensor![3.0, 12.0]));
    let (value, gradient) = value_and_grad(&tensor![1.0, -2.0], total);
    assert_eq!((value.item(), gradient), (7.0, tensor![-3.0, -12.0]));
}

#[test]
fn a_sum_over_axes_that_are_an_input_runs_and_has_a_gradient() {
    let model = graph().input("x", FLOAT, "2 3").input("axes", INT64, "1");
    let graph = model
        .add(node("y = ReduceSum x axes").with_int("keepdims", 0))
        .node("z = Mul y y")
        .output("z")
        .model()
        .load();
    let x = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let sums = |x: &Tensor<f32, shape![2, 3]>, axis: i64| {
        graph.call::<Any>(&(x.clone(), tensor![axis])).unwrap()
    };
    assert_eq!(sums(&x, 0), tensor![25.0, 49.0, 81.0]);
    assert_eq!(
        value_and_grad(&x, |x| sums(x, 1).sum(..)).1,
        tensor![[12.0, 12.0, 12.0], [30.0, 30.0, 30.0]]
    );
}

#[test]
fn a_trace_takes_in_a_loaded_graph_but_not_its_branches() {
    let graph = samples::transformer().load();
    let doubled = |x: &Any| graph.call::<Any>(x).unwrap() * 2.0;
    let (traced, x) = (trace(&random(1, &[2, 3, 8]), doubled).unwrap(), random(2, &[1, 5, 8]));
    assert_close(&traced.call::<Any>(&x).unwrap(), &doubled(&x));

    let graph = samples::control().load();
    let inputs = (tensor![1.0], tensor![i64: 2].reshape(dims![]));
    assert_eq!(
        trace(&inputs, |x| graph.call::<Any>(x).unwrap()).unwrap_err().kind(),
        ErrorKind::Record
    );
}

#[cfg(feature = "onnx")]
#[test]
fn a_loaded_graph_is_exported_and_loaded_again() {
    let again = |model: Message| {
        (model.load(), Graph::decode(&model.load().encode_onnx().unwrap()).unwrap())
    };
    for (model, sizes) in
        [(samples::convolutional(), &[2, 3, 9, 6][..]), (samples::transformer(), &[2, 3, 8])]
    {
        let ((first, second), x) = (again(model), random(1, sizes));
        assert_close(&second.call::<Any>(&x).unwrap(), &first.call::<Any>(&x).unwrap());
    }
    let inputs = (tensor![1.0, -2.0], tensor![i64: 2].reshape(dims![]));
    assert_eq!(again(samples::control()).1.call::<Any>(&inputs).unwrap(), tensor![-1.0, 8.0]);
}

#[test]
fn a_sequence_of_known_length_is_taken_apart_on_loading() {
    let model = graph()
        .input("x", FLOAT, "3 n")
        .integers("last", &[], &[-1])
        .node("rows = SplitToSequence x");
    let model = model.node("row = SequenceAt rows last").node("more = SequenceInsert rows row");
    let joined =
        model.clone().add(node("y = ConcatFromSequence more").with_int("axis", 1)).output("y");
    let y: Any = joined.model().load().call(&tensor![[1.0], [2.0], [3.0]]).unwrap();
    assert_eq!(y, tensor![[1.0, 2.0, 3.0, 3.0]]);
    let error = Graph::decode(&model.output("more").model().0).unwrap_err();
    assert!(error.to_string().contains("lacks: sequences that are outputs"), "{error}");
}

#[test]
fn an_open_axis_must_still_fit_a_window_or_a_gain() {
    let pool =
        node("y = AveragePool x").with_ints("kernel_shape", &[2, 2]).with_ints("strides", &[2, 2]);
    let pooling = |sizes| graph().input("x", FLOAT, sizes).add(pool.clone()).output("y").model();
    assert!(pooling("1 1 height 4").load().call::<Any>(&random(1, &[1, 1, 1, 4])).is_err());
    assert!(Graph::decode(&pooling("1 1 1 4").0).is_err());

    let model = graph().input("x", FLOAT, "2 channels").weight("w", &random(1, &[4]));
    for text in ["y = LayerNormalization x w", "y = BatchNormalization x w w w w"] {
        let graph = model.clone().node(text).output("y").model().load();
        assert!(graph.call::<Any>(&random(1, &[2, 4])).is_ok());
        assert!(
            graph
                .call::<Any>(&random(1, &[2, 1]))
                .unwrap_err()
                .to_string()
                .contains("which gives y.")
        );
    }
}

#[test]
fn a_slice_backwards_from_before_the_start_takes_the_first_entry() {
    let lists = [("start", -3), ("end", i64::MIN), ("axis", 0), ("step", -1)];
    let model =
        lists.iter().fold(graph(), |model, &(name, value)| model.integers(name, &[1], &[value]));
    let graph = model
        .input("x", FLOAT, "len")
        .node("y = Slice x start end axis step")
        .output("y")
        .model()
        .load();
    assert_eq!(graph.call::<Any>(&tensor![10.0, 20.0]).unwrap(), tensor![10.0]);
}

#[test]
fn an_input_that_is_also_an_output_exports_under_its_one_name() {
    let model = graph().input("x", FLOAT, "2").node("y = Neg x").output("y").output("x").model();
    let again = tensor_core::Graph::decode(&model.load().encode_onnx().unwrap()).unwrap();
    let outputs = again.run([("x", tensor![1.0, 2.0])]).unwrap();
    assert_eq!(
        [&outputs["x"], &outputs["y"]],
        [&tensor![1.0, 2.0].into(), &tensor![-1.0, -2.0].into()]
    );
}
