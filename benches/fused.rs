//! `cargo bench`: a fused chain beside ndarray, on one thread. benches/peers has the full table.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ndarray::{Array1, Zip};
use tensor_core::InstructionSet;
use tensor_core::prelude::*;

const LEN: usize = 1_000_000;
const ROUNDS: usize = 50;

type Vector = Tensor<f32, shape![LEN]>;

#[function]
fn chain(a: &Vector, b: &Vector, c: &Vector) -> Vector {
    (a * b + c).tanh() * 0.5 + a.relu()
}

/// ndarray's fastest form: one pass, with no temporaries.
fn chain_in_ndarray([a, b, c]: &[Array1<f32>; 3]) -> Array1<f32> {
    Zip::from(a).and(b).and(c).map_collect(|a, b, c| (a * b + c).tanh() * 0.5 + a.max(0.0))
}

fn time<R>(work: impl Fn() -> R) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn main() {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("rayon is not in use yet");

    let rng = &mut Rng::new(0);
    let tensors = [(); 3].map(|()| Vector::random_normal(rng, dims![LEN]));
    let arrays = tensors.each_ref().map(|x| Array1::from(x.to_vec()));
    let ours = || chain(black_box(&tensors[0]), &tensors[1], &tensors[2]);
    let theirs = || chain_in_ndarray(black_box(&arrays));

    let agree = ours().to_vec().iter().zip(theirs()).all(|(x, y)| (x - y).abs() < 1e-5);
    assert!(agree, "the two results differ");

    // The contenders take turns, and each keeps its best time. Each call follows one of its own,
    // which brings its operands back into the cache.
    let (mut best, mut peer) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        best = best.min(time(ours)).min(time(ours));
        peer = peer.min(time(theirs)).min(time(theirs));
    }
    println!("tanh(a*b + c)*0.5 + relu(a) on 1e6 f32, one thread, {}", InstructionSet::current());
    println!("  tensor-core {best:>10.1?}");
    println!("  ndarray     {peer:>10.1?}");
    println!("  tensor-core is {:.1}x as fast", peer.div_duration_f64(best));
}
