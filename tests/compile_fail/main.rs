//! Mistakes that must not compile, each beside a twin in `fixed/` that does.
//!
//! `check/` has no passing case, so trybuild only runs `cargo check` on it: these are the errors that
//! an editor shows. `build/` is built, for the const assertions. After changing a message, run with
//! `TRYBUILD=overwrite` twice: once for the snapshots, and once for the pages that quote them.

mod messages;
mod twins;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The compiler whose wording the snapshots have.
const TOOLCHAIN: &str = "rustc 1.95.0 ";

/// The files in one of this folder's folders that have this extension, in order.
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new("tests/compile_fail").join(folder)).unwrap();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    files
}

fn name(file: &Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

fn is_overwriting() -> bool {
    env::var_os("TRYBUILD").is_some_and(|mode| mode == "overwrite")
}

fn snapshots_are_exact() -> bool {
    let version =
        Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("-V").output().unwrap();
    version.stdout.starts_with(TOOLCHAIN.as_bytes()) && env::var_os("IGNORE_WORDING").is_none()
}

#[test]
fn every_mistake_is_rejected() {
    let mut root = PathBuf::from("tests/compile_fail");
    if !snapshots_are_exact() {
        // trybuild then fails only on a case that compiles. It reads its mode from the environment,
        // and overwrites the snapshots beside the cases, so it gets a new process and copies.
        if !is_overwriting() {
            let mut again = Command::new(env::current_exe().unwrap());
            again.args(["--exact", "every_mistake_is_rejected"]).env("TRYBUILD", "overwrite");
            return assert!(again.status().unwrap().success());
        }
        root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail");
        let _ = fs::remove_dir_all(&root);
        for suite in ["check", "build"] {
            fs::create_dir_all(root.join(suite)).unwrap();
            for case in files(suite, "rs") {
                fs::copy(&case, root.join(suite).join(case.file_name().unwrap())).unwrap();
            }
        }
    }
    trybuild::TestCases::new().compile_fail(root.join("check/*.rs"));

    let built = trybuild::TestCases::new();
    built.compile_fail(root.join("build/*.rs"));
    built.pass("tests/compile_fail/fixed/reshape_in_generic_code.rs");
}
