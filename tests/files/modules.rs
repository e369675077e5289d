//! Modules by field path.

use tensor_core::io::{self, Archive, Bundle, ReadOptions};
use tensor_core::prelude::*;
use tensor_workspace::allocations::peak_of;

use crate::support::{assert_refused, data, scratch};

#[derive(Module)]
struct Dense {
    #[module(rename = "weight")]
    w: Tensor<f32, shape![None, 3]>,
    bias: Option<Inline<f32, shape![3]>>,
}

#[derive(Module)]
struct Model {
    layers: Vec<Dense>,
    gates: [Tensor<i32, shape![]>; 2],
    step: Variable<i64, shape![]>,
    #[module(skip)]
    rate: f32,
}

fn model(value: f32) -> Model {
    let dense = |bias| Dense { w: Tensor::full_of(value, (2usize, Const::<3>)), bias };
    Model {
        layers: vec![dense(Some(Inline::full(value))), dense(None)],
        gates: [scalar(value as i32), scalar(-1)],
        step: Variable::new(scalar(value as i64)),
        rate: value,
    }
}

#[test]
fn a_module_is_saved_by_field_path_and_made_again_from_the_file() {
    let path = scratch("model.safetensors");
    io::write_module(&path, &model(7.0)).unwrap();
    let keys =
        ["gates.0", "gates.1", "layers.0.bias", "layers.0.weight", "layers.1.weight", "step"];
    assert_eq!(Archive::open(&path).unwrap().keys(), keys);

    let loaded: Model = io::read_module(&path).unwrap();
    let biases: Vec<_> = loaded.layers.iter().map(|layer| layer.bias).collect();
    assert_eq!(biases, [Some(inline![7.0, 7.0, 7.0]), None]);
    assert_eq!(loaded.layers[1].w, tensor![[7.0; 3]; 2]);
    assert_eq!((loaded.gates[1].item(), loaded.step.read().item(), loaded.rate), (-1, 7, 0.0));
}

#[test]
fn loading_in_place_assigns_variables_and_keeps_skipped_fields() {
    let bundle = Bundle::new().module("best", &model(7.0)).module("last", &model(8.0));
    let bytes = bundle.metadata("epoch", 3).encode_safetensors().unwrap();
    let (mut file, mut target) = (Archive::from_bytes(bytes).unwrap(), model(1.0));
    let (step, old_weights) = (target.step.clone(), target.layers[0].w.clone());
    file.load_module("last", &mut target).unwrap();
    assert_eq!((target.layers[0].w[[1, 2]], old_weights[[1, 2]]), (8.0, 1.0));
    assert_eq!((step.read().item(), target.rate, &file.metadata()["epoch"][..]), (8, 1.0, "3"));
}

#[test]
fn a_module_loads_from_pythons_file_with_conversion() {
    #[derive(Module)]
    struct Wide {
        #[module(rename = "dense.bias")]
        bias: Tensor<f64, shape![3]>,
    }
    let path = data("npy/metadata.safetensors");
    let dense: Dense = Archive::open(&path).unwrap().read_module("dense").unwrap();
    assert_eq!((dense.w.shape(), dense.bias), (&[4, 3][..], Some(inline![-0.2, 2.67, 6.96])));
    let mut file = ReadOptions::new().convert(true).open_archive(&path).unwrap();
    assert_eq!(file.read_module::<Wide>("").unwrap().bias[[1]], f64::from(2.67f32));
}

#[test]
fn every_missing_and_mismatched_key_is_reported_at_once_and_nothing_changes() {
    let path = scratch("unfit.safetensors");
    let bundle = Bundle::new()
        .tensor("layers.0.weight", tensor![[9.0, 9.0, 9.0]])
        .tensor("layers.0.bias", tensor![9.0, 9.0])
        .tensor("layers.1.weights", tensor![[9.0, 9.0, 9.0]])
        .module("gates", &[scalar(9), scalar(9)])
        .tensor("step", scalar(9.0f32));
    bundle.write_safetensors(&path).unwrap();
    let report = [
        "unfit.safetensors: 3 keys do not fit the module:\n",
        r#"key "layers.0.bias": expected float32 [3], but found float32 [2]"#,
        r#"key "layers.1.weight": missing; expected float32 [None, 3] (the nearest key is "layers.1.weights")"#,
        r#"key "step": expected int64 [], but found float32 []"#,
    ];
    assert_refused(io::read_module::<Model>(&path).map(drop), &report);
    let mut target = model(1.0);
    assert_refused(Archive::open(&path).unwrap().load_module("", &mut target), &report);
    assert_eq!(target.layers[0].w, tensor![[1.0; 3]; 2]);
}

fn archive_of(keys: impl IntoIterator<Item = String>) -> Archive {
    let bundle: Bundle = keys.into_iter().map(|key| (key, scalar(1u8))).collect();
    Archive::from_bytes(bundle.encode_safetensors().unwrap()).unwrap()
}

#[test]
fn a_long_key_does_not_overflow_the_stack_of_a_recursive_module() {
    #[derive(Module, Debug)]
    struct Tree {
        leaf: Option<Tensor<u8, shape![]>>,
        children: Vec<Tree>,
    }
    let read = |depth| archive_of(["children.0.".repeat(depth) + "leaf"]).read_module::<Tree>("");
    let tree = read(60).unwrap();
    assert!((0..60).fold(&tree, |tree, _| &tree.children[0]).leaf.is_some());
    assert_refused(read(100_000), &["nest too deeply"]);
}

#[test]
fn keys_that_imply_a_million_missing_ones_give_a_short_error() {
    let mut archive = archive_of((0..1000).map(|row| format!("{row}.1000")));
    let (result, peak) = peak_of(|| archive.read_module::<Vec<Vec<Tensor<u8, shape![]>>>>(""));
    assert_refused(result, &["1000 or more keys", "\"0.0\""]);
    assert!(peak < 1 << 21, "{peak} bytes");
}

#[test]
fn a_list_with_too_long_a_gap_is_refused_and_not_cut_short() {
    let read = |at: usize| {
        archive_of([at.to_string()]).read_module::<Vec<Option<Tensor<u8, shape![]>>>>("")
    };
    assert!(read(900).unwrap()[900].is_some());
    assert_refused(read(5000), &["do not make up a module"]);
}

type Grid = Vec<Vec<Option<Tensor<u8, shape![]>>>>;

#[test]
fn the_gaps_of_all_lists_share_one_limit() {
    let mut archive = archive_of((0..2000).map(|row| format!("{row}.1000")));
    let (result, peak) = peak_of(|| archive.read_module::<Grid>(""));
    assert_refused(result, &["too many items of the module's lists empty"]);
    // All two million items would take over 200 MB.
    assert!(peak < 24 << 20, "{peak} bytes");
}

#[test]
fn a_grid_with_only_its_diagonal_loads() {
    let keys = (0..100).map(|at| format!("grid.{at}.{at}"));
    let neighbours = ["grid-2.0.5", "grid/0.5", "grid0.0.5", "grid.1-.0"].map(String::from);
    let grid: Grid = archive_of(keys.chain(neighbours)).read_module("grid").unwrap();
    let first = |row: &Vec<Option<_>>| row.iter().position(Option::is_some);
    assert!(grid.iter().map(first).eq((0..100).map(Some)));
    assert!(grid.iter().map(Vec::len).eq(1..=100));
}

#[test]
fn items_beyond_the_end_of_a_list_are_refused_unless_they_are_to_be_ignored() {
    type Layer = Tensor<i32, shape![]>;
    let bytes = Bundle::new().module("net", &[1, 2, 3, 4, 5, 6].map(scalar)).tensor("7", scalar(0));
    let bytes = bytes.tensor("net.note", scalar(0)).encode_safetensors().unwrap();
    let report = ["4 keys", r#"key "net.2": it lies beyond the end"#, "ignore_extra_items"];
    let (mut file, mut two) = (Archive::from_bytes(&*bytes).unwrap(), vec![scalar(0), scalar(0)]);
    assert_refused(file.read_module::<[Layer; 2]>("net"), &report);
    assert_refused(file.read_module::<(Layer, Layer)>("net"), &report);
    assert_refused(file.load_module("net", &mut two), &report);
    assert_refused(file.load_module("net", &mut Vec::<Layer>::new()), &["6 keys"]);
    assert_eq!(two, [scalar(0), scalar(0)]);
    assert_eq!(file.read_module::<[Layer; 6]>("net").unwrap()[5], scalar(6));

    let mut file = ReadOptions::new().ignore_extra_items(true).archive_from_bytes(bytes).unwrap();
    file.load_module("net", &mut two).unwrap();
    assert_eq!(two, [scalar(1), scalar(2)]);
    assert_eq!(two, file.read_module::<[Layer; 2]>("net").unwrap());
}

#[test]
fn a_none_or_a_map_with_no_place_for_a_key_is_refused_but_a_struct_is_not() {
    let bundle = Bundle::new().module("", &model(7.0)).tensor("layers.0.other", scalar(0));
    let mut file = Archive::from_bytes(bundle.encode_safetensors().unwrap()).unwrap();
    let mut target = model(1.0);
    file.load_module("", &mut target).unwrap();
    target.layers[0].bias = None;
    assert_refused(
        file.load_module("", &mut target),
        &[r#""layers.0.bias": the module has `None`"#],
    );
    let mut gates = std::collections::BTreeMap::from([(0, scalar(0))]);
    assert_refused(file.load_module("gates", &mut gates), &[r#""gates.1": the module's map"#]);
}

#[test]
fn items_beyond_the_fields_of_a_tuple_struct_are_an_error() {
    #[derive(Module, Debug)]
    struct Ends(Tensor<f32, ()>, #[module(skip)] (), Tensor<f32, ()>);

    for prefix in ["", "model"] {
        let file = |len| {
            let bundle = Bundle::new().module(prefix, &vec![scalar(1.0_f32); len]);
            Archive::from_bytes(bundle.encode_safetensors().unwrap()).unwrap()
        };
        let mut ends: Ends = file(3).read_module(prefix).unwrap();
        assert_eq!((ends.0.item(), ends.1, ends.2.item()), (1.0, (), 1.0));
        for error in [
            file(4).read_module::<Ends>(prefix).unwrap_err(),
            file(11).load_module(prefix, &mut ends).unwrap_err(),
        ] {
            assert!(error.to_string().contains("3\": it lies beyond the end"), "{error}");
        }
    }
}
