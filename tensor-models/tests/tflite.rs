//! The .tflite reader, against what LiteRT's reference kernels gave, and on damaged files.

use std::path::{Path, PathBuf};

use tensor_core_models::evaluate::{converted, elements};
use tensor_core_models::kernels::element::DType;
use tensor_core_models::kernels::{AnyBuffer, Buffer};
use tensor_core_models::primitives::Value;
use tensor_core_models::primitives::graph::Type;
use tensor_core_models::{generate, tflite};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/tflite");

fn models() -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<_> =
        std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "tflite"));
    paths.sort();
    assert!(paths.len() >= 20);
    paths.into_iter().map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

/// The elements of each case of an input or an output.
fn cases(model: &Path, side: &str, index: usize, ty: &Type) -> Vec<Vec<f64>> {
    let number = if index == 0 { String::new() } else { index.to_string() };
    let file = std::fs::read(model.with_extension(format!("{side}{number}.npy"))).unwrap();
    let data = &file[10 + usize::from(u16::from_le_bytes([file[8], file[9]]))..];
    let all: Vec<f64> = match ty.dtype {
        DType::I8 => data.iter().map(|&byte| (byte as i8).into()).collect(),
        DType::U8 => data.iter().map(|&byte| byte.into()).collect(),
        DType::F32 => {
            data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
        }
        _ => data.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes) as f64).collect(),
    };
    assert_eq!(all.len(), 4 * ty.sizes.iter().product::<usize>(), "{model:?}");
    all.chunks(all.len() / 4).map(<[f64]>::to_vec).collect()
}

fn tensor(values: Vec<f64>, ty: &Type) -> Value {
    converted(&Value::new(AnyBuffer::new(Buffer::from(values)), &ty.sizes), ty.dtype).unwrap()
}

#[test]
fn a_graph_gives_the_integers_of_the_reference_kernels_and_nearly_their_floats() {
    let mut wrong = Vec::new();
    for (path, file) in models() {
        let graph = tflite::read(&file).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let tolerance = if path.to_str().unwrap().contains("_f") { 1e-4 } else { 0.0 };
        for case in 0..4 {
            let input =
                |(index, ty)| tensor(cases(&path, "inputs", index, ty).swap_remove(case), ty);
            let results =
                graph.run(graph.inputs().map(|node| &node.ty).enumerate().map(input).collect());
            for (index, (result, output)) in results.unwrap().iter().zip(&graph.outputs).enumerate()
            {
                let wanted = &cases(&path, "outputs", index, &output.ty)[case];
                let pairs = elements::<f64>(result).unwrap().into_iter().zip(wanted);
                let close =
                    pairs.filter(|&(a, b)| (a - b).abs() <= tolerance * (1.0 + b.abs())).count();
                if close < wanted.len() {
                    wrong.push(format!("{path:?}, output {index}: {close} of {}", wanted.len()));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_refusal_names_its_cause() {
    let whole = std::fs::read(format!("{FOLDER}/dense_int8.tflite")).unwrap();
    let refused = |name| std::fs::read(format!("{FOLDER}/refused/{name}.tflite")).unwrap();
    for (file, cause) in [
        (refused("recurrent_f32"), "the operator WHILE is not supported"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (b"PK\x03\x04 a zip archive".to_vec(), "no .tflite file"),
        (Vec::new(), "no .tflite file"),
    ] {
        let message = tflite::read(&file).err().expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// `FUZZ_ROUNDS` sets the number of damaged copies of each model.
#[test]
fn a_damaged_file_is_refused_or_runs_and_never_panics() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let (mut state, mut outcomes, mut panics) = (1u64, [0; 2], Vec::new());
    let mut below = |bound: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    for (path, whole) in models() {
        // Sizes, offsets, indices and codes are small numbers, and weights and names are not.
        let words = whole.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
        let small: Vec<_> = words.enumerate().filter(|word| word.1.unsigned_abs() < 300).collect();
        for round in 0..rounds {
            let mut file = whole.clone();
            for _ in 0..1 + below(2) {
                let (at, old) = small[below(small.len())];
                let new = [
                    0,
                    1,
                    -1,
                    2,
                    old + 1,
                    old - 1,
                    2 * old,
                    below(170) as i32,
                    1 << 16,
                    i32::MAX,
                    i32::MIN,
                ];
                match below(5) {
                    0 => file[below(whole.len())] ^= 1 << below(8),
                    _ => file[4 * at..][..4].copy_from_slice(&new[below(new.len())].to_le_bytes()),
                }
            }
            match std::panic::catch_unwind(|| is_accepted(&file)) {
                Ok(is_accepted) => outcomes[usize::from(is_accepted)] += 1,
                Err(_) => panics.push(format!("{path:?}, round {round}")),
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(outcomes.iter().all(|&count| count > rounds), "{outcomes:?}");
}

fn is_accepted(file: &[u8]) -> bool {
    let Ok(graph) = tflite::read(file) else { return false };
    let len = |ty: &Type| ty.sizes.iter().product::<usize>();
    let has_code = generate::code(&graph).is_ok();
    if graph.nodes.iter().all(|node| len(&node.ty) < 10_000) {
        let inputs = graph.inputs().map(|node| tensor(vec![1.0; len(&node.ty)], &node.ty));
        let outcome = graph.run(inputs.collect());
        assert!(
            outcome.is_ok() || !has_code,
            "code was made for a graph that fails: {}",
            outcome.err().unwrap()
        );
    }
    has_code
}
