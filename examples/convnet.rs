//! Trains a small convolutional network on the handwritten digits.
//!
//! `cargo run --release --example convnet [-- --seed N]`; `--features progress` adds a bar.

use tensor_core::nn::{
    AdamW, Conv2d, Dense, Dropout, Mode, Progress, Schedule, accuracy, fit, sparse_cross_entropy,
};
use tensor_core::prelude::*;
use tensor_workspace::{digits, seed_argument};

const EPOCHS: usize = 20;
const BATCH: usize = 32;

#[derive(Module)]
struct Network {
    first: Conv2d<3, 3, 1, 16>,
    second: Conv2d<3, 3, 16, 32>,
    dropout: Dropout,
    output: Dense<512, 10>,
}

impl Network {
    fn logits(
        &self,
        x: &Tensor<f32, shape![None, 64]>,
        mode: &mut Mode,
    ) -> Tensor<f32, shape![None, 10]> {
        let x = self.first.forward(&x.reshape(dims![-1, 8, 8, 1]), SAME).relu();
        let x = self.second.forward(&x, SAME).relu().max_pool2d(dims![2, 2], VALID);
        self.output.forward(&self.dropout.forward(&x.reshape(dims![-1, 512]), mode))
    }
}

fn main() -> tensor_core::Result<()> {
    let (seed, train, test) = (seed_argument(), digits::train(), digits::test());
    let (count, rng) = (train.labels.len(), &mut Rng::new(seed));
    let mut network = Network {
        first: Conv2d::new(rng),
        second: Conv2d::new(rng),
        dropout: Dropout::new(0.3),
        output: Dense::new(rng),
    };
    let mut adam = AdamW::new(Schedule::cosine(0.01, (EPOCHS * count.div_ceil(BATCH)) as u64));
    let examples = Dataset::from_tensor_slices((train.images, train.labels));
    let batches = examples.shuffle(count, seed).batch(BATCH);
    fit(&mut network, &mut adam, &batches, Network::logits, sparse_cross_entropy)
        .epochs(EPOCHS)
        .seed(seed)
        .metric("accuracy", accuracy)
        .callback(Progress::new())
        .run()?;

    let logits = network.logits(&test.images, &mut Mode::inference());
    println!("test accuracy {:.4}", accuracy(&logits, &test.labels).item());
    Ok(())
}
