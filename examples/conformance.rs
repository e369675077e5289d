//! Replays results recorded from TensorFlow, and lists each case that differs.
//!
//! `cargo run --release --example conformance -- DIR [FAMILY...]`

#[path = "../tests/support/conformance/mod.rs"]
mod conformance;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: conformance DIR [FAMILY...]
Replays DIR/FAMILY.jsonl, or every family in DIR.
The corpora are tests/data/conformance and tests/data/science.";

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let report = match arguments.split_first() {
        Some((directory, families)) if !directory.starts_with('-') => {
            conformance::replay(Path::new(directory), families)
        }
        _ => Err(USAGE.into()),
    };
    match report {
        Ok(report) => {
            println!("{report}");
            ExitCode::from(u8::from(!report.failures.is_empty()))
        }
        Err(why) => {
            eprintln!("{why}");
            ExitCode::from(2)
        }
    }
}
