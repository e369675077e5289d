//! Trains a 64-64-10 network to read handwritten digits.
//!
//! `cargo run --release --example digits [-- --seed N]`

use tensor_core::InstructionSet;
use tensor_core::nn::{AdamW, Dense, Progress, Schedule, accuracy, fit, sparse_cross_entropy};
use tensor_core::prelude::*;
use tensor_workspace::{digits, seed_argument};

const EPOCHS: usize = 40;
const BATCH: usize = 32;

#[derive(Module)]
struct Network {
    hidden: Dense<64, 64>,
    output: Dense<64, 10>,
}

impl Network {
    #[function]
    fn logits(&self, images: &Tensor<f32, shape![None, 64]>) -> Tensor<f32, shape![None, 10]> {
        let features = (images.matmul(&self.hidden.weight) + &self.hidden.bias).relu();
        features.matmul(&self.output.weight) + &self.output.bias
    }
}

fn main() -> tensor_core::Result<()> {
    let (seed, train, test) = (seed_argument(), digits::train(), digits::test());
    let count = train.labels.len();
    println!("training on {count} digits with {} kernels", InstructionSet::current());

    let rng = &mut Rng::new(seed);
    let mut network = Network { hidden: Dense::new(rng), output: Dense::new(rng) };
    let steps = EPOCHS * count.div_ceil(BATCH);
    let mut adam = AdamW::new(Schedule::cosine(0.02, steps as u64)).weight_decay(0.05);
    let examples = Dataset::from_tensor_slices((train.images, train.labels));
    let batches = examples.shuffle(count, seed).batch(BATCH);
    fit(&mut network, &mut adam, &batches, |network, x, _| network.logits(x), sparse_cross_entropy)
        .epochs(EPOCHS)
        .metric("accuracy", accuracy)
        .callback(Progress::new())
        .run()?;

    let logits = network.logits(&test.images);
    println!("\n{}", test.draw(4, &logits.argmax(axis![-1])));
    println!("test accuracy {:.4}", accuracy(&logits, &test.labels).item());
    Ok(())
}
