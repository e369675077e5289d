//! A sparse matrix times a vector.

use tensor_core::prelude::*;

use super::inputs::{elements, random};
use crate::harness::Bench;

const N: usize = 1_000_000;

pub fn rows(bench: &mut Bench) {
    let Some(row) = bench.row("sparse [1e6,1e6] of 1e6 entries x vector") else { return };
    let rng = &mut Rng::new(1);
    let mut place = || rng.uniform(0..N as u32) as usize;
    let mut entries: Vec<_> =
        random(2, dims![N]).to_vec().into_iter().map(|value| ([place(), place()], value)).collect();
    entries.sort_by_key(|entry| entry.0);
    let x = random(3, dims![N]);

    let ours = Sparse::from_entries(entries.iter().copied(), dims![N, N]).expect("in range");
    // Narrow indices halve what sprs has to read.
    let mut triplets = sprs::TriMatI::<f32, u32>::new((N, N));
    entries.iter().for_each(|&([row, column], value)| triplets.add_triplet(row, column, value));
    let compressed = triplets.to_csr::<u32>();
    bench.run(
        row.flops(2 * N)
            .ours(|| ours.matmul(&x))
            .peer("sprs", || {
                let mut y = vec![0.0; N];
                sprs::prod::mul_acc_mat_vec_csr(compressed.view(), elements(&x), &mut y[..]);
                y
            })
            .target(&["sprs"], 1.0),
    );
}
