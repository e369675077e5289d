//! Writes a call of `model!` for each .tflite file in the folder that `MODELS` names.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// `a: "NAME.inputs.npy", b: "NAME.inputs1.npy"` and so on, for those that exist.
fn cases(model: &Path, side: &str) -> String {
    let number = |index: usize| if index == 0 { String::new() } else { index.to_string() };
    let files = (0..).map(|index| model.with_extension(format!("{side}{}.npy", number(index))));
    let files: Vec<_> = files.take_while(|file| file.exists()).collect();
    assert!(!files.is_empty(), "{} has no {side}.npy beside it", model.display());
    files.iter().enumerate().map(|(index, file)| format!("{side}{index}: {file:?},")).collect()
}

fn main() {
    let package = env!("CARGO_MANIFEST_DIR");
    let folder = env::var("MODELS").unwrap_or(format!("{package}/../../tests/data/tflite"));
    let files = fs::read_dir(&folder).unwrap_or_else(|cause| panic!("{folder}: {cause}"));
    let mut models: Vec<_> = files.map(|entry| entry.expect("a readable folder").path()).collect();
    models.retain(|path| path.extension().is_some_and(|end| end == "tflite"));
    models.sort();
    assert!(!models.is_empty(), "{folder} has no .tflite file");

    let call = |(index, path): (usize, &PathBuf)| {
        let (name, inputs, outputs) =
            (path.file_stem().expect("a file"), cases(path, "inputs"), cases(path, "outputs"));
        format!("model!(run_{index}, {name:?}, {path:?}, [{inputs}], [{outputs}]),\n")
    };
    let calls: String = models.iter().enumerate().map(call).collect();
    let out = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("models.rs");
    fs::write(out, format!("[{calls}]")).expect("a writable folder");

    println!("cargo::rustc-link-search={package}");
    // `table.py` reads from the relocations which function calls which. They are not flashed.
    println!("cargo::rustc-link-arg=--emit-relocs");
    println!("cargo::rerun-if-env-changed=MODELS");
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rerun-if-changed=memory.x");
}
