//! `include_model!` on .onnx files. make_data.py wrote them, with onnxruntime's results.

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, include_tensor};
use tensor_workspace::allocations::count;

use crate::assert_close;

include_model!(Fixed, "../data/onnx/fixed.onnx");
include_model!(FixedAsGraph, "../data/onnx/fixed.onnx", graph);
include_model!(Batched, "../data/onnx/batched.onnx");
include_model!(Tokens, "../data/onnx/tokens.onnx");
include_model!(Lite, "../data/tflite/dense_int8.tflite");
include_model!(LiteAsGraph, "../data/tflite/dense_int8.tflite", graph);

static IMAGE: Inline<f32, shape![1, 3, 16, 16]> = include_tensor!("../data/onnx/image.npy");
static SCORES: Inline<f32, shape![1, 5]> = include_tensor!("../data/onnx/scores.npy");

dim!(Batch);
dim!(Seq);

#[test]
fn a_small_static_model_runs_with_no_allocator() {
    let (scores, allocations): (Inline<f32, shape![1, 5]>, _) =
        count(|| const { Fixed::new() }.run(&IMAGE));
    assert_eq!(allocations, 0);
    assert_close(&scores.to_tensor(), &SCORES.to_tensor());
    assert_close(&FixedAsGraph::new().run(&IMAGE), &SCORES.to_tensor());
}

#[test]
fn a_named_axis_takes_the_caller_s_dim() {
    let model = Batched::new();
    let one: Tensor<f32, shape![1, 5]> = model.run(&IMAGE);
    assert_close(&one, &SCORES.to_tensor());

    let images = IMAGE.to_tensor().squeeze(axis![0]).broadcast_to(dims![Batch::new(3), 3, 16, 16]);
    let three: Tensor<f32, shape![Batch, 5]> = model.run(&images);
    assert_close(&three, &SCORES.to_tensor().broadcast_to(dims![3, 5]));
}

#[test]
fn several_inputs_are_arguments_and_several_outputs_a_tuple() {
    let ids: Tensor<i64, shape![Batch, Seq]> =
        tensor![i64: [1, 2, 3], [4, 5, 6]].try_into_shape().unwrap();
    let mask: Tensor<f32, shape![Batch, Seq]> =
        tensor![[0.0, 0.0, 0.0], [1.0, 1.0, 0.0]].try_into_shape().unwrap();
    let model = Tokens::new();
    let (states, found): (Tensor<f32, shape![Batch, Seq, 4]>, Tensor<i64, shape![None, 1]>) =
        model.run(&ids, &mask);
    assert_eq!(
        states.slice(s![1, 0]).to_vec(),
        model.graph().weights()["table"].slice(s![4]).to_vec()
    );
    assert_eq!(found, tensor![i64: [1]]);
    assert_eq!(model.try_run(&(&ids + 9), &mask).unwrap_err().kind(), ErrorKind::Index);
}

#[test]
fn a_file_that_is_opened_must_have_the_compiled_signature() {
    assert_eq!(
        Batched::open("tests/data/onnx/batched.onnx").unwrap().run(&IMAGE),
        Batched::new().run(&IMAGE)
    );
    let expected = "tests/data/onnx/fixed.onnx: the program was compiled for (input image: float32[batch, 3, 16, 16]; \
        output scores: float32[batch, 5]), but the file has (input image: float32[1, 3, 16, 16]; output scores: float32[1, 5])";
    assert_eq!(Batched::open("tests/data/onnx/fixed.onnx").err().unwrap().to_string(), expected);
}

#[test]
fn a_gradient_reaches_the_weights() {
    let (model, image) = (Batched::new(), IMAGE.to_tensor());
    let chance = |weights: &_| model.with_weights(weights).unwrap().run(&image).slice(s![0, 0]);
    let weights = model.graph().weights();
    let (before, gradients) = value_and_grad(&weights, chance);
    let better =
        weights.iter().map(|(name, own)| (name.clone(), own + &gradients[name] * 0.01)).collect();
    assert!(chance(&better).item() > before.item());
}

#[test]
fn a_tflite_model_gives_the_same_as_a_graph() {
    let features = Inline::<i8, shape![1, 37]>::from_fn(|[_, at]| (at * 5) as i8);
    assert_eq!(
        LiteAsGraph::open("tests/data/tflite/dense_int8.tflite").unwrap().run(&features),
        Lite::new().run(&features)
    );
}
