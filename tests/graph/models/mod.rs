//! Exports models with our own results beside them, for `.ci/steps/onnx` to run in onnxruntime, and
//! holds `Graph::run` to the same results, as traced and as loaded again.

mod edges;
mod gradients;
mod networks;
mod operations;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use tensor_core::io::write_npy;
use tensor_core::prelude::*;
use tensor_core::structure::{Path, Structure, Visitor};
use tensor_core::{AnyTensor, Graph, trace};

const TRACED_BATCH: usize = 4;
const OTHER_BATCHES: [usize; 3] = [1, 3, 17];

type Named<T> = BTreeMap<String, Tensor<T, AnyShape>>;

/// Adds each expression to `$results`, under its own text.
macro_rules! add {
    ($results:ident: $($result:expr),+ $(,)?) => {$(
        let name = format!("#{} {}", $results.len(), stringify!($result));
        $results.insert(name, $result.into_shape::<AnyShape>());
    )+};
}
use add;

/// Writes each tensor of a structure as `{stem}_{position}.npy`.
struct Arrays {
    stem: PathBuf,
    written: Vec<AnyTensor>,
}

impl Visitor for Arrays {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path, x: &TensorBase<T, S, K>) {
        write_npy(format!("{}_{}.npy", self.stem.display(), self.written.len()), x).unwrap();
        self.written.push(x.into());
    }
}

fn save(tensors: &impl Structure, stem: PathBuf) -> Vec<AnyTensor> {
    let mut arrays = Arrays { stem, written: Vec::new() };
    tensors.walk(&Path::ROOT, &mut arrays);
    arrays.written
}

/// Floats may differ by rounding, since a trace takes a fused kernel step by step.
fn agree(got: &AnyTensor, want: &AnyTensor) -> bool {
    let floats = |x: &AnyTensor| match x {
        AnyTensor::F16(x) => Some(x.cast::<f32>().to_vec()),
        AnyTensor::F32(x) => Some(x.to_vec()),
        _ => None,
    };
    let Some((ours, theirs)) = floats(got).zip(floats(want)) else { return got == want };
    let close = |(a, b): (f32, f32)| match b.is_finite() {
        true => (a - b).abs() <= 1e-5 * (1.0 + b.abs()),
        false => a == b || a.is_nan() && b.is_nan(),
    };
    (got.dtype(), got.shape()) == (want.dtype(), want.shape())
        && ours.into_iter().zip(theirs).all(close)
}

fn check_run(graph: &Graph, inputs: Vec<AnyTensor>, outputs: &[AnyTensor]) {
    let found = graph.run(graph.input_names().zip(inputs)).unwrap();
    assert_eq!(found.len(), outputs.len());
    for (name, want) in graph.output_names().zip(outputs) {
        assert!(agree(&found[name], want), "{name} is\n{}\nand not\n{want}", found[name]);
    }
}

/// Exports a model that takes a batch size.
fn export<I: Module, O: Structure>(
    name: &str,
    inputs: impl Fn(usize) -> I,
    model: impl Fn(&I) -> O,
) {
    export_cases(name, inputs(TRACED_BATCH), OTHER_BATCHES.map(inputs).into(), model);
}

/// Writes `name/model.onnx` as traced on `example`, and a folder of inputs and outputs for each case.
fn export_cases<I: Module, O: Structure>(
    name: &str,
    example: I,
    cases: Vec<I>,
    model: impl Fn(&I) -> O,
) {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("onnx").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let graph = trace(&example, &model).unwrap();
    graph.write_onnx(folder.join("model.onnx")).unwrap();
    #[cfg(feature = "model")]
    let loaded = Graph::load(folder.join("model.onnx")).unwrap();
    for (number, x) in cases.iter().enumerate() {
        let case = folder.join(number.to_string());
        fs::create_dir(&case).unwrap();
        let (inputs, outputs) = (save(x, case.join("input")), save(&model(x), case.join("output")));
        #[cfg(feature = "model")]
        check_run(&loaded, inputs.clone(), &outputs);
        check_run(&graph, inputs, &outputs);
    }
    let other = trace(&cases[1], &model).unwrap().encode_onnx().unwrap();
    assert!(
        graph.encode_onnx().unwrap() == other,
        "the model depends on the traced sizes:\n{graph}"
    );
}
