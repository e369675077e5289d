//! Layers in files: their settings, PyTorch's layout, and shards.

use std::fs;

use tensor_core::io::{self, Archive, Bundle};
use tensor_core::nn::*;
use tensor_core::prelude::*;
use tensor_core::structure::Construct;
use tensor_core::{ErrorKind, Result};

use crate::fit::scratch;
use crate::keras::{Any, Images, agree, stored};

const FOLDER: &str = "tests/data/pytorch";
const INDEX: &str = "tests/data/pytorch/model.safetensors.index.json";

#[derive(Module)]
#[module(pytorch)]
struct Model {
    linear: Dense<4, 4>,
    conv: Conv2d<4, 4, 4, 4, f32, NoBias>,
    line: Conv1d<4, 4, 4>,
    spread: Conv2dTranspose<4, 4, 4, 4>,
    batch_norm: BatchNorm<4>,
    layer_norm: LayerNorm<4>,
    gru: Gru<4, 4>,
    lstm: Lstm<4, 4>,
    attention: MultiHeadAttention<4, 2, 2>,
}

fn again<M: Construct>(module: &impl Module) -> Result<M> {
    Archive::from_bytes(Bundle::new().module("", module).encode_safetensors()?)?.read_module("")
}

#[test]
fn layers_read_from_pytorchs_shards_give_its_outputs() {
    let model: Model = io::read_module(INDEX).unwrap();
    let mut file = Archive::open(format!("{FOLDER}/outputs.safetensors")).unwrap();
    let images: &Images = &file.read("images").unwrap();
    let steps: &Tensor<f32, shape![2, 4, 4]> = &file.read("steps").unwrap();
    let halving = VALID.padding(Const::<1>).stride(Const::<2>);
    let outputs: [(_, Any); 11] = [
        ("linear", model.linear.forward(steps).into_shape()),
        ("conv", model.conv.forward(images, VALID.padding(2).stride(2)).into_shape()),
        ("line", model.line.forward(steps, VALID.padding(Const::<1>)).into_shape()),
        ("spread", model.spread.forward(images, dims![8, 8], halving).into_shape()),
        ("batch_norm", model.batch_norm.forward(images, &mut Mode::inference()).into_shape()),
        ("layer_norm", model.layer_norm.forward(steps).into_shape()),
        ("gru", model.gru.sequence(steps).into_shape()),
        ("lstm", model.lstm.sequence(steps).into_shape()),
        ("attention", model.attention.forward(steps, AttentionMask::none()).into_shape()),
        ("max_pool", images.max_pool2d(dims![3, 3], halving).into_shape()),
        ("avg_pool", images.avg_pool2d(dims![3, 3], halving).into_shape()),
    ];
    outputs.iter().for_each(|(name, got)| agree(name, got, &file.read(name).unwrap()));
}

#[test]
fn a_model_in_pytorchs_layout_is_written_as_it_was_read() {
    let (written, mut published) =
        (stored(&io::read_module::<Model>(INDEX).unwrap()), Archive::open(INDEX).unwrap());
    // The one key left over counts a batch normalisation's steps.
    assert_eq!(written.len() + 1, published.keys().len());
    written
        .iter()
        .for_each(|(key, x)| assert_eq!(*x, published.read::<Any>(key).unwrap(), "{key}"));
}

#[test]
fn a_weight_that_may_be_pytorchs_needs_its_layout_declared() {
    #[derive(Module)]
    struct AsItIs(#[module(rename = "", keras)] Dense<4, 4>);

    let file = &mut Archive::open(INDEX).unwrap();
    let error = file.read_module::<Dense<4, 4>>("linear").unwrap_err().to_string();
    assert!(
        error.contains("fits both its layout and ours; declare which with `#[module(pytorch)]`"),
        "{error}"
    );
    let (linear, AsItIs(dense)): (Linear<4, 4>, _) =
        (file.read_module("linear").unwrap(), file.read_module("linear").unwrap());
    assert_eq!(linear.weight, dense.weight.transpose());

    let error =
        again::<Dense<2, 3>>(&Linear::<2, 3>::new(&mut Rng::new(0))).unwrap_err().to_string();
    assert!(error.contains("found [3, 2], which is PyTorch's layout"), "{error}");
    let error =
        again::<Linear<2, 3>>(&Dense::<2, 3>::new(&mut Rng::new(0))).unwrap_err().to_string();
    assert!(error.contains("expected [3, 2], which is PyTorch's layout of [2, 3]"), "{error}");
    let error = file.read_module::<Linear<4, 4, f32, NoBias>>("linear").unwrap_err().to_string();
    assert!(error.contains(r#"key "linear.bias""#), "{error}");
}

#[test]
fn a_file_holds_the_settings_that_are_not_the_defaults() {
    let layers = (
        LayerNorm::<2>::new(),
        RmsNorm::<2>::new().epsilon(0.5),
        BatchNorm::<1>::new().momentum(0.25),
        Dropout::new(0.125),
    );
    assert_eq!(
        again::<(LayerNorm<2>, RmsNorm<2>, BatchNorm<1>, Dropout)>(&layers).unwrap(),
        layers
    );
    let bytes = Bundle::new().module("", &layers).encode_safetensors().unwrap();
    let file = &mut Archive::from_bytes(bytes).unwrap();
    let is_setting =
        |key: &&String| ["epsilon", "momentum", "rate"].iter().any(|end| key.ends_with(end));
    assert_eq!(
        Vec::from_iter(file.keys().iter().filter(is_setting)),
        ["1.epsilon", "2.momentum", "3.rate"]
    );

    // Loading keeps what the program chose, and fills in the rest.
    let mut loaded = (
        LayerNorm::<2>::new().epsilon(2.0),
        RmsNorm::<2>::new(),
        BatchNorm::<1>::new(),
        Dropout::new(0.5),
    );
    file.load_module("", &mut loaded).unwrap();
    assert_eq!(loaded, (layers.0.epsilon(2.0), layers.1, layers.2, Dropout::new(0.5)));

    let bad = Bundle::new().tensor("rate", scalar(1.0f64)).encode_safetensors().unwrap();
    let error = Archive::from_bytes(bad).unwrap().read_module::<Dropout>("").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"key "rate": it is 1, but the rate must be at least 0 and less than 1"#
    );
}

#[test]
fn a_new_layer_takes_pytorchs_epsilon_when_it_is_loaded_in_that_layout() {
    #[derive(Module)]
    struct Norm(#[module(rename = "layer_norm", pytorch)] LayerNorm<4>);

    let mut norm = Norm(LayerNorm::new());
    Archive::open(INDEX).unwrap().load_module("", &mut norm).unwrap();
    assert_eq!(norm.0, norm.0.clone().epsilon(1e-5));
    let mut copy = LayerNorm::<4>::new();
    copy.copy_from(&Archive::open(INDEX).unwrap().read_module("layer_norm").unwrap()).unwrap();
    assert_eq!(copy, norm.0);
}

#[test]
fn a_broken_index_is_refused_with_its_cause() {
    let folder = scratch("shards");
    Bundle::new().tensor("a", scalar(1)).write_safetensors(folder.join("one")).unwrap();
    for (text, kind, cause) in [
        (
            r#"{"weight_map": {"a": "one", "b": "one"}}"#,
            ErrorKind::Parse,
            r#"key "b": "one" does not hold it"#,
        ),
        (r#"{"weight_map": {"a": "two"}}"#, ErrorKind::Io, "two"),
        (
            r#"{"weight_map": {"a": "../shards/one"}}"#,
            ErrorKind::Parse,
            "is not a file in the index's folder",
        ),
        (r#"{"weight_map": {"a": 1}}"#, ErrorKind::Parse, "expected a string"),
        (r#"{"metadata": {}}"#, ErrorKind::Parse, r#""weight_map" is missing"#),
        ("", ErrorKind::Parse, "expected `{`"),
    ] {
        fs::write(folder.join("model.index.json"), text).unwrap();
        let error = Archive::open(folder.join("model.index.json")).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_square_weight_is_read_only_in_the_layout_that_it_was_written_in() {
    let dense = Dense::<2, 2>::new(&mut Rng::new(0));
    let error = again::<Linear<2, 2>>(&dense).unwrap_err().to_string();
    assert!(error.ends_with("read it with `#[module(keras)]`"), "{error}");
    let error = again::<Dense<2, 2>>(&Linear(dense)).unwrap_err().to_string();
    assert!(error.ends_with("read it with `#[module(pytorch)]`"), "{error}");
}

#[test]
fn a_recurrent_layer_refuses_a_file_with_a_second_layer() {
    let mut tensors = Archive::open(INDEX).unwrap().read_all().unwrap();
    tensors.insert("gru.weight_ih_l1".into(), tensors["gru.weight_ih_l0"].clone());
    let bytes = Bundle::from_iter(tensors).encode_safetensors().unwrap();
    let error = Archive::from_bytes(bytes).unwrap().read_module::<Model>("").err().unwrap();
    assert!(error.to_string().starts_with(r#"key "gru.weight_ih_l1": "#), "{error}");
}
