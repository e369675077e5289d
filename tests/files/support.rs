use std::fmt::Debug;
use std::path::{Path, PathBuf};

use tensor_core::Result;

pub fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(path)
}

/// A path in the build folder, at which there is no file.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("files");
    std::fs::create_dir_all(&folder).unwrap();
    _ = std::fs::remove_file(folder.join(name));
    folder.join(name)
}

#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    for word in words {
        assert!(message.contains(word), "no {word:?} in: {message}");
    }
}

/// An .npy file of version 1 with any header at all.
pub fn npy(descr: &str, shape: &str, elements: &[u8]) -> Vec<u8> {
    let dict = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(dict.len() as u16).to_le_bytes()[..], dict.as_bytes(), elements]
        .concat()
}

/// A safetensors file with any header at all.
pub fn safetensors(json: &str, elements: &[u8]) -> Vec<u8> {
    [&(json.len() as u64).to_le_bytes(), json.as_bytes(), elements].concat()
}
