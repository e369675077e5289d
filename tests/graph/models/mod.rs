//! Exports models with our own results beside them, for `.ci/steps/onnx` to run in onnxruntime.

mod networks;
mod operations;

use std::fs;
use std::path::PathBuf;

use tensor_core::io::write_npy;
use tensor_core::prelude::*;
use tensor_core::structure::{Path, Structure, Visitor};
use tensor_core::trace;

const TRACED_BATCH: usize = 4;
const OTHER_BATCHES: [usize; 3] = [1, 3, 17];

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

/// Writes `name/model.onnx`, and a folder of inputs and outputs for each other batch size.
fn export<I: Module, O: Structure>(
    name: &str,
    inputs: impl Fn(usize) -> I,
    model: impl Fn(&I) -> O,
) {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("onnx").join(name);
    _ = fs::remove_dir_all(&folder);
    for batch in OTHER_BATCHES {
        let (case, x) = (folder.join(batch.to_string()), inputs(batch));
        fs::create_dir_all(&case).unwrap();
        x.walk(&Path::ROOT, &mut Arrays { stem: case.join("input"), written: 0 });
        model(&x).walk(&Path::ROOT, &mut Arrays { stem: case.join("output"), written: 0 });
    }
    let traced = |batch| trace(&inputs(batch), &model).unwrap();
    let graph = traced(TRACED_BATCH);
    graph.write_onnx(folder.join("model.onnx")).unwrap();
    let other = traced(OTHER_BATCHES[1]).encode_onnx().unwrap();
    assert!(
        graph.encode_onnx().unwrap() == other,
        "the model depends on the traced sizes:\n{graph}"
    );
}
