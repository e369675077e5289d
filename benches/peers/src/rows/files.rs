//! Reading a table. Its one peer is pandas, so the row needs Python.

use std::fmt::Write;

use tensor_core::io::read_csv;
use tensor_core::prelude::*;

use super::inputs::random;
use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    let Some(row) = bench.row("reading 30 MB of CSV") else { return };
    let mut text = String::from("a,b,c,d,e,f,g,h,i,j\n");
    for (at, x) in (random(1, dims![300_000, 10]) * 1000.0).iter().enumerate() {
        write!(text, "{x}{}", if at % 10 == 9 { '\n' } else { ',' })
            .expect("a string takes any text");
    }
    // contenders.py finds the file by this process's number.
    let path = std::env::temp_dir().join(format!("tensor-core-peers-{}.csv", std::process::id()));
    std::fs::write(&path, text).expect("the temporary folder has room");
    let read = || read_csv::<Tensor<f32, shape![None, 10]>>(&path).expect("the table is read");
    bench.run(row.ours(read).python("read_csv", []).target(&["pandas"], 1.0));
    let _ = std::fs::remove_file(&path);
}
