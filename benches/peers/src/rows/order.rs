//! Sorting, and sums of rows by an index.

use ndarray::Array2;
use tensor_core::prelude::*;

use super::inputs::{for_ndarray, for_python, random};
use crate::harness::{Bench, Checked};

pub fn rows(bench: &mut Bench) {
    let x = random(1, (1_000_000_usize,));
    if let Some(row) = bench.row("sort 1e6") {
        let row = row.ours(|| x.sort(axis![0])).python("sort", [for_python(&x)]);
        bench.run(row.target(&["NumPy"], 0.8));
    }
    if let Some(row) = bench.row("argsort 1e6") {
        // Equal elements may come in either order, so the elements are compared.
        let row = row
            .ours(|| Checked((x.argsort(axis![0]), &x), |(at, x)| x.gather(at, axis![0]).to_vec()));
        bench.run(row.python("argsort", [for_python(&x)]).target(&["NumPy"], 0.8));
    }
    if let Some(row) = bench.row("median of 1e6") {
        let row = row.ours(|| x.median(..)).python("median", [for_python(&x)]);
        bench.run(row.target(&["NumPy"], 0.8));
    }
    if let Some(row) = bench.row("add 100,000 rows of 64 into 1,000") {
        let rows = random(2, (100_000_usize, 64_usize));
        let ids = Tensor::random_uniform(&mut Rng::new(3), 0..1000_i64, (100_000_usize,));
        let (theirs, their_ids): (Array2<f32>, _) = (for_ndarray(&rows), ids.to_vec());
        let row = row.ours(|| rows.segment_sum(&ids, 1000_usize)).peer("ndarray by hand", || {
            let mut sums = Array2::zeros((1000, 64));
            for (row, &id) in theirs.rows().into_iter().zip(&their_ids) {
                sums.row_mut(id as usize).zip_mut_with(&row, |sum: &mut f32, x| *sum += x);
            }
            sums
        });
        bench.run(row.target(&["ndarray by hand"], 1.0));
    }
}
