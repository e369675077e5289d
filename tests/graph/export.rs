//! What `encode_onnx` and `write_onnx` write and refuse. `models` has what onnxruntime checks.

use std::fs;
use std::path::Path;

use tensor_core::nn::{Dropout, Mode};
use tensor_core::prelude::*;
use tensor_core::{Complex, ErrorKind, Graph, VALID, trace};

use crate::{random, rows};

fn count(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).filter(|window| *window == part).count()
}

fn complex() -> Graph {
    trace(&rows(2), |x| x.cast::<Complex<f32>>().abs()).unwrap()
}

#[test]
fn a_weight_is_written_once_in_row_major_little_endian() {
    let w = random(1, dims![4, 8]);
    let bytes: Vec<u8> = w.to_vec().into_iter().flat_map(f32::to_le_bytes).collect();
    let graph = trace(&rows(2), |x| x.matmul(&w).matmul(w.transpose()).matmul(&w)).unwrap();
    assert_eq!(count(&graph.encode_onnx().unwrap(), &bytes), 1);
}

#[test]
fn the_traced_batch_size_leaves_no_mark() {
    let model = |batch| {
        let graph = trace(&rows(batch), |x| {
            let halves = x.reshape(dims![x.dims().0, 2, 2]).expand_dims(axis![0]);
            stack([x, &x.zeros_like()]).flatten(axis![1]).sum(..) + halves.squeeze(axis![0])
        });
        graph.unwrap().encode_onnx().unwrap()
    };
    assert_eq!(model(1), model(7));
    assert_eq!(count(&model(7), b"Batch"), 2);
}

#[test]
fn an_element_type_that_onnx_lacks_is_named() {
    let error = complex().encode_onnx().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Record);
    let expected = "encode_onnx: cannot export `cast`, which gives t0 (complex64[Batch, 4]): ONNX";
    assert!(error.to_string().starts_with(expected), "{error}");
}

#[test]
fn an_operation_that_onnx_lacks_is_named() {
    let refusal =
        |graph: tensor_core::Result<Graph>| graph.unwrap().encode_onnx().unwrap_err().to_string();
    let dropped = trace(&tensor![1.0, 2.0], |x| {
        let dropout = || Dropout::new(0.5).forward(x, &mut Mode::training(1));
        std::thread::scope(|scope| scope.spawn(dropout).join().unwrap())
    });
    assert!(refusal(dropped).contains("cannot export `dropout in training mode`"));
    let inverted = trace(&tensor![[2.0]], |x| x.inverse());
    assert!(refusal(inverted).contains("`inverse`, which gives t0 (float32[1, 1]): ONNX has no"));
    let pooled = trace(&tensor![i64: [[[1]]]], |x| x.max_pool2d(dims![1, 1], VALID));
    assert!(
        refusal(pooled).contains("`max_pool2d`, which gives t0 (int64[1, 1, 1, 1]): ONNX does not")
    );
}

#[test]
fn a_failed_save_leaves_the_old_file_and_names_the_path() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved.onnx");
    let graph = trace(&rows(2), |x| x.relu()).unwrap();
    graph.write_onnx(&path).unwrap();
    assert!(complex().write_onnx(&path).is_err());
    assert_eq!(fs::read(&path).unwrap(), graph.encode_onnx().unwrap());

    let error = graph.write_onnx(path.join("inside a file.onnx")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().contains("inside a file.onnx"), "{error}");
}
