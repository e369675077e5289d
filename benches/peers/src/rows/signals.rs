//! Fourier transforms, and contractions.

use realfft::RealFftPlanner;
use realfft::num_complex::Complex;
use tensor_core::prelude::*;

use super::inputs::random;
use crate::harness::{Bench, Checked};

fn parts(bins: &[Complex<f32>]) -> Vec<f32> {
    bins.iter().flat_map(|bin| [bin.re, bin.im]).collect()
}

pub fn rows(bench: &mut Bench) {
    for n in [1024_usize, 1000] {
        let Some(row) = bench.row(format!("real FFT of {n}")) else { continue };
        let (x, plan) = (random(1, (n,)), RealFftPlanner::new().plan_fft_forward(n));
        let (samples, mut scratch) = (x.to_vec(), plan.make_scratch_vec());
        let row = row.ours(|| Checked(x.rfft(), |it| parts(&it.to_vec()))).peer("realfft", || {
            // It overwrites its input.
            let (mut input, mut bins) = (samples.clone(), plan.make_output_vec());
            plan.process_with_scratch(&mut input, &mut bins, &mut scratch)
                .expect("the plan's sizes");
            Checked(bins, |it| parts(it))
        });
        bench.run(row.target(&["realfft"], 0.9));
    }
    if let Some(row) = bench.row("attention's scores by `einsum!`, [2,8,128,64]") {
        let [q, k] = [1, 2].map(|seed| random(seed, dims![2, 8, 128, 64]));
        let row = row.ours(|| einsum!("bhid,bhjd->bhij", &q, &k));
        let row = row.peer("our matmul", || q.matmul(k.matrix_transpose()));
        bench.run(row.target(&["our matmul"], 0.95));
    }
}
