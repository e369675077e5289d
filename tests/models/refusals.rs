//! Files that must be refused: by name, at once, and in little memory.

use std::fs;
use std::path::{Path, PathBuf};

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, Graph};
use tensor_workspace::allocations::peak_of;

use crate::writer::*;
use crate::{Any, samples};

#[track_caller]
fn assert_refused(model: Message, kind: ErrorKind, part: &str) {
    let (error, peak) = peak_of(|| Graph::decode(&model.0).unwrap_err());
    assert!(error.kind() == kind && error.to_string().contains(part), "{error:?}");
    assert!(peak < 400 << 20, "it took {peak} bytes");
}

fn with_input() -> Message {
    graph().input("x", FLOAT, "2")
}

#[test]
fn all_that_is_lacking_is_one_error() {
    let branch = graph().node("own = Bernoulli a").output("own");
    let model = with_input()
        .input("words", 8, "1")
        .node("a = Unique x")
        .add(node("b = Fancy a").bytes(7, "com.example"))
        .add(node("c = Gelu x").with_text("approximate", "sigmoid"))
        .add(
            node("y = If b")
                .with_graph("then_branch", branch.clone())
                .with_graph("else_branch", branch),
        );
    let expected = "the model needs what tensor-core lacks: the element type string, the operator Bernoulli, \
        the operator Gelu with approximate `sigmoid`, the operator Unique, the operator com.example.Fancy";
    assert_eq!(Graph::decode(&model.output("y").model().0).unwrap_err().to_string(), expected);

    let future = Message::default()
        .bytes(7, with_input().output("x"))
        .bytes(8, Message::default().int(2, 99));
    assert_refused(future, ErrorKind::Value, "operator set 99");
}

#[test]
fn a_damaged_graph_names_its_fault() {
    for (model, part) in [
        (
            with_input().node("y = Add x z").node("z = Relu y"),
            "the Add node `y` depends on a cycle",
        ),
        (with_input().node("y = Add x z"), "nothing defines `z`"),
        (with_input().node("y = Relu x").node("y = Neg x"), "`y` is defined twice"),
        (with_input().node("y = Add x"), "its input 1 is missing"),
        (
            graph().stored(tensor("y", FLOAT, &[1 << 30]).bytes(9, [0; 8])),
            "takes 4294967296 bytes, but it has 8",
        ),
        (graph().stored(tensor("y", FLOAT, &[-1])), "it has the sizes [-1]"),
    ] {
        assert_refused(model.output("y").model(), ErrorKind::Parse, part);
    }
    let misfit =
        with_input().weight("w", &crate::random(1, &[3, 3])).node("y = MatMul x w").output("y");
    assert_refused(
        misfit.model(),
        ErrorKind::Shape,
        "the MatMul node `y`: matmul() cannot take shapes [2], [3, 3]",
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let model = samples::control().0;
    assert!((0..model.len()).all(|len| Graph::decode(&model[..len]).is_err()));
}

#[test]
fn nodes_out_of_order_are_sorted() {
    let graph = with_input().node("y = Neg z").node("z = Relu x").output("y").model().load();
    assert_eq!(graph.call::<Any>(&tensor![-1.0, 2.0]).unwrap(), tensor![0.0, -2.0]);
}

/// A model that calls the first of so many functions, each of which calls the next so many times.
fn nested_calls(functions: usize, calls: usize, last: &str) -> Message {
    (0..functions).fold(with_input().node("y = F0 x").output("y").model(), |model, at| {
        let callee = if at + 1 < functions { format!("F{}", at + 1) } else { last.into() };
        let function = Message::default()
            .bytes(1, format!("F{at}"))
            .bytes(4, "v0")
            .bytes(5, format!("v{calls}"));
        let call =
            |own: Message, call| own.bytes(7, node(&format!("v{} = {callee} v{call}", call + 1)));
        model.bytes(25, (0..calls).fold(function, call))
    })
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    let huge =
        graph().integers("shape", &[2], &[1 << 20, 1 << 20]).node("y = ConstantOfShape shape");
    assert_refused(huge.output("y").model(), ErrorKind::Limit, "more than 2147483647 elements");
    assert_refused(
        graph().input("x", FLOAT, &"1 ".repeat(17)).output("x").model(),
        ErrorKind::Limit,
        "17 axes",
    );
    assert_refused(nested_calls(1, 1, "F0"), ErrorKind::Limit, "nested more than 16 deep");
    assert_refused(
        nested_calls(12, 10, "Identity"),
        ErrorKind::Limit,
        "more than 262144 operations",
    );
    let deep = (0..100)
        .fold(graph(), |inner, _| graph().add(node("y = If x").with_graph("then_branch", inner)));
    assert_refused(deep.model(), ErrorKind::Limit, "nested more than 16 deep");
    assert_refused(Message([10, 0].repeat(1 << 22)).model(), ErrorKind::Limit, "over 256 MiB");
}

#[test]
fn a_large_constant_is_left_to_the_run() {
    let model = graph()
        .integers("shape", &[2], &[1 << 15, 1 << 15])
        .node("a = ConstantOfShape shape")
        .node("y = Exp a");
    assert!(peak_of(|| model.output("y").model().load()).1 < 1 << 20);
}

#[test]
fn a_constant_in_a_function_is_not_folded_for_each_call() {
    let stored = tensor("", FLOAT, &[1 << 16]).bytes(9, vec![0; 1 << 18]);
    let constant =
        node("w = Constant").bytes(5, Message::default().bytes(1, "value").bytes(5, stored));
    let function =
        Message::default().bytes(1, "Leaf").bytes(4, "x").bytes(5, "y").bytes(7, constant);
    let function = ["v = Neg w", "s = ReduceMax x", "y = Add s v"]
        .iter()
        .fold(function, |own, text| own.bytes(7, node(text)));
    let model = nested_calls(3, 10, "Leaf").bytes(25, function);
    assert!(peak_of(|| model.load()).1 < 64 << 20, "a thousand copies would take 256 MiB");
}

/// A model in a new folder whose one weight is 8 bytes from the fourth of the file at `location`.
fn with_data_at(name: &str, location: &str) -> PathBuf {
    let outer = Path::new(env!("CARGO_TARGET_TMPDIR")).join("external").join(name);
    _ = fs::remove_dir_all(&outer);
    fs::create_dir_all(outer.join("model")).unwrap();
    for data in ["outside.bin", "model/inside.bin"] {
        fs::write(outer.join(data), [0f32, 1.0, 2.0].map(f32::to_le_bytes).as_flattened()).unwrap();
    }
    let entry = |key, value: &str| Message::default().bytes(1, key).bytes(2, value);
    let location = location.replace("OUTER", outer.to_str().unwrap());
    let stored = tensor("w", FLOAT, &[2])
        .bytes(13, entry("location", &location))
        .bytes(13, entry("offset", "4"));
    let model = with_input().stored(stored.int(14, 1)).node("y = Add x w").output("y").model();
    fs::write(outer.join("model/model.onnx"), model).unwrap();
    outer.join("model/model.onnx")
}

#[test]
fn external_data_is_read_only_from_the_model_s_folder() {
    let path = with_data_at("inside", "inside.bin");
    assert_eq!(
        Graph::load(&path).unwrap().call::<Any>(&tensor![1.0, 1.0]).unwrap(),
        tensor![2.0, 3.0]
    );
    assert!(
        Graph::decode(&fs::read(&path).unwrap()).unwrap_err().to_string().contains("has no folder")
    );
    fs::write(path.with_file_name("inside.bin"), [0; 11]).unwrap();
    assert!(
        Graph::load(&path).unwrap_err().to_string().contains("its 8 bytes are not at offset 4")
    );

    let mut escapes =
        vec![with_data_at("up", "../outside.bin"), with_data_at("absolute", "OUTER/outside.bin")];
    #[cfg(unix)]
    {
        escapes.push(with_data_at("link", "link.bin"));
        std::os::unix::fs::symlink("../outside.bin", escapes[2].with_file_name("link.bin"))
            .unwrap();
    }
    for path in escapes {
        let error = Graph::load(path).unwrap_err().to_string();
        assert!(error.ends_with("which leaves the model's folder"), "{error}");
    }
    let missing = Graph::load(with_data_at("missing", "missing.bin")).unwrap_err();
    assert!(
        missing.kind() == ErrorKind::Io && missing.to_string().contains("missing.bin"),
        "{missing}"
    );
}
