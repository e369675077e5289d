//! Exports models with our own results beside them, for `.ci/steps/onnx` to run in onnxruntime.

mod edges;
mod networks;
mod operations;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use tensor_core::io::write_npy;
use tensor_core::prelude::*;
use tensor_core::structure::{Path, Structure, Visitor};
use tensor_core::trace;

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
    written: usize,
}

impl Visitor for Arrays {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path, x: &TensorBase<T, S, K>) {
        write_npy(format!("{}_{}.npy", self.stem.display(), self.written), x).unwrap();
        self.written += 1;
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
    for (number, x) in cases.iter().enumerate() {
        let case = folder.join(number.to_string());
        fs::create_dir(&case).unwrap();
        x.walk(&Path::ROOT, &mut Arrays { stem: case.join("input"), written: 0 });
        model(x).walk(&Path::ROOT, &mut Arrays { stem: case.join("output"), written: 0 });
    }
    let other = trace(&cases[1], &model).unwrap().encode_onnx().unwrap();
    assert!(
        graph.encode_onnx().unwrap() == other,
        "the model depends on the traced sizes:\n{graph}"
    );
}
