//! Trains a convolutional network on the handwritten digits, on as many processes as `mpirun` starts.
//!
//! `mpirun -n 2 cargo run --release --manifest-path examples/distributed/Cargo.toml`

#[allow(dead_code, reason = "the other examples also draw the digits")]
#[path = "../../../tests/support/digits.rs"]
mod digits;

use std::env;
use std::fmt::Display;
use std::process::ExitCode;
use std::time::Instant;

use tensor_core::nn::{
    AdamW, BatchNorm, Checkpoint, Conv2d, Dense, Dropout, Group, Mode, NoBias, Progress, Schedule,
    accuracy, evaluate, fit, sparse_cross_entropy,
};
use tensor_core::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: distributed [--epochs 20] [--batch 32] [--seed 0] [--checkpoint FILE]";

#[derive(Module)]
struct Network {
    first: Conv2d<3, 3, 1, 16, f32, NoBias>,
    norm: BatchNorm<16>,
    second: Conv2d<3, 3, 16, 32>,
    dropout: Dropout,
    output: Dense<512, 10>,
}

impl Network {
    fn new(rng: &mut Rng) -> Self {
        Self {
            first: Conv2d::new(rng),
            norm: BatchNorm::new().momentum(0.9),
            second: Conv2d::new(rng),
            dropout: Dropout::new(0.3),
            output: Dense::new(rng),
        }
    }

    fn logits(
        &self,
        x: &Tensor<f32, shape![None, 64]>,
        mode: &mut Mode,
    ) -> Tensor<f32, shape![None, 10]> {
        let x = self.first.forward(&x.reshape(dims![-1, 8, 8, 1]), SAME);
        let x = self.norm.forward(&x, mode).relu();
        let x = self.second.forward(&x, SAME).relu().max_pool2d(dims![2, 2], VALID);
        self.output.forward(&self.dropout.forward(&x.reshape(dims![-1, 512]), mode))
    }
}

struct Options {
    epochs: usize,
    /// The rows of one step, on all the ranks together.
    batch: usize,
    seed: u64,
    checkpoint: Option<String>,
}

impl Options {
    fn parse() -> Option<Self> {
        let mut options = Self { epochs: 20, batch: 32, seed: 0, checkpoint: None };
        let mut arguments = env::args_os().skip(1).map(|argument| argument.into_string().ok());
        while let Some(flag) = arguments.next() {
            let value = arguments.next()??;
            match flag?.as_str() {
                "--epochs" => options.epochs = value.parse().ok()?,
                "--batch" => options.batch = value.parse().ok().filter(|&rows| rows > 0)?,
                "--seed" => options.seed = value.parse().ok()?,
                "--checkpoint" => options.checkpoint = Some(value),
                _ => return None,
            }
        }
        Some(options)
    }
}

fn train(group: &Group) -> Result<()> {
    let Options { epochs, batch, seed, checkpoint } = Options::parse().ok_or(USAGE)?;
    let (train, test) = (digits::train(), digits::test());
    let count = train.labels.len();
    // Every rank builds the same batches, and `fit` gives each its own rows of them.
    let batches =
        Dataset::from_tensor_slices((train.images, train.labels)).shuffle(count, seed).batch(batch);
    let held_out = Dataset::from_tensor_slices((test.images, test.labels)).batch(batch);

    let mut network = Network::new(&mut Rng::new(seed));
    let mut adam =
        AdamW::new(Schedule::cosine(0.01, epochs.saturating_mul(count.div_ceil(batch)) as u64));
    let (started, mut rows) = (Instant::now(), 0);
    let mut run = fit(&mut network, &mut adam, &batches, Network::logits, sparse_cross_entropy)
        .distributed(group)
        .epochs(epochs)
        .seed(seed)
        .metric("accuracy", accuracy)
        .after_epoch(|_| rows += count);
    if let Some(path) = checkpoint {
        run = run.callback(Checkpoint::new(path).resume());
    }
    run.callback(Progress::new()).run()?;
    let speed = rows as f64 / started.elapsed().as_secs_f64();

    let scores = evaluate(&network, &held_out, Network::logits, sparse_cross_entropy)
        .distributed(group)
        .metric("accuracy", accuracy)
        .run()?;
    if group.is_leader() {
        println!("{speed:.0} rows a second on {} of MPI's ranks", group.size());
        println!("test accuracy {:.4}", scores.get("accuracy").ok_or("no accuracy")?);
    }
    Ok(())
}

fn report(error: &dyn Display) -> ExitCode {
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn main() -> ExitCode {
    // The error is printed while the group lives: once a rank has exited, `mpirun` kills the others.
    match &tensor_core_mpi::init() {
        Ok(group) => train(group).map_or_else(|error| report(&error), |()| ExitCode::SUCCESS),
        Err(error) => report(error),
    }
}
