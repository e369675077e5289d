//! Files, raw bytes and the neighbouring crates.

mod broken;
mod csv;
mod fuzz;
mod images;
mod include;
#[allow(dead_code)]
#[path = "../../examples/inspect.rs"]
mod inspect;
mod interop;
mod memory;
mod modules;
mod raw;
mod samples;
mod support;
mod writing;
