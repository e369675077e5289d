//! Trains and quantises the network of `examples/cortex-m`, and writes the results that the firmware
//! must reproduce.
//!
//! `cargo run --release --features safetensors --example firmware_model [-- --seed N]`

use tensor_core::io::Bundle;
use tensor_core::nn::{AdamW, Dense, Schedule, accuracy, fit, sparse_cross_entropy};
use tensor_core::prelude::*;
use tensor_workspace::digits::{self, Digits};
use tensor_workspace::seed_argument;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/cortex-m/model");
const EPOCHS: usize = 30;
const BATCH: usize = 32;
/// A pixel is a whole number of sixteenths, so 8 bits hold it exactly.
const PIXEL_SCALE: f32 = 1.0 / 16.0;

type Batch<T, const N: usize> = Tensor<T, shape![None, N]>;

#[derive(Module)]
struct Network {
    hidden: Dense<64, 32>,
    output: Dense<32, 10>,
}

impl Network {
    fn trained(train: &Digits, seed: u64) -> tensor_core::Result<Self> {
        let (rng, count) = (&mut Rng::new(seed), train.labels.len());
        let mut network = Self { hidden: Dense::new(rng), output: Dense::new(rng) };
        let steps = EPOCHS * count.div_ceil(BATCH);
        let mut adam = AdamW::new(Schedule::cosine(0.02, steps as u64)).weight_decay(0.05);
        let examples = Dataset::from_tensor_slices((train.images.clone(), train.labels.clone()));
        let batches = examples.shuffle(count, seed).batch(BATCH);
        fit(&mut network, &mut adam, &batches, |net, x, _| net.logits(x), sparse_cross_entropy)
            .epochs(EPOCHS)
            .run()?;
        Ok(network)
    }

    fn features(&self, images: &Batch<f32, 64>) -> Batch<f32, 32> {
        self.hidden.forward(images).relu()
    }

    fn logits(&self, images: &Batch<f32, 64>) -> Batch<f32, 10> {
        self.output.forward(&self.features(images))
    }
}

/// A dense layer in 8 bits. Its sums, and so its bias, count in units of `scale`.
struct Quantized<const I: usize, const O: usize> {
    weight: Tensor<i8, shape![I, O]>,
    bias: Tensor<i32, shape![O]>,
    scale: f32,
}

impl<const I: usize, const O: usize> Quantized<I, O> {
    fn new(layer: &Dense<I, O>, input_scale: f32) -> Self {
        let weight_scale = scale_for(&layer.weight);
        let scale = input_scale * weight_scale;
        let bias = (&layer.bias / scale).round().cast::<i32>();
        Self { weight: layer.weight.quantize(weight_scale, 0), bias, scale }
    }

    fn forward(&self, x: &Batch<i8, I>) -> Batch<i32, O> {
        x.widening_matmul(&self.weight) + &self.bias
    }
}

/// The scale at which the largest magnitude becomes 127.
fn scale_for<S: Shape>(x: &Tensor<f32, S>) -> f32 {
    x.abs().max(..).item() / 127.0
}

/// Noisy positions of a circling target, and a constant-velocity Kalman filter's estimates in f64.
fn track(expected: Bundle, seed: u64) -> Bundle {
    let transition = tensor![f64:
        [1.0, 0.0, 0.1, 0.0], [0.0, 1.0, 0.0, 0.1], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]
    ];
    let observation = Tensor::<f64, shape![2, 4]>::eye();
    let process_noise = Tensor::<f64, shape![4, 4]>::eye() * 0.02;
    let reading_noise = tensor![f64: [0.25, 0.05], [0.05, 0.25]];
    let circle = Tensor::<f64, shape![100, 2]>::from_fn(|[step, axis]| {
        10.0 * (step as f64 * 0.03 - axis as f64 * std::f64::consts::FRAC_PI_2).cos()
    });
    let noise = Tensor::<f64, _>::random_normal(&mut Rng::new(seed), dims![100, 2]);
    let readings = circle + noise * 0.5;

    let mut state = Tensor::<f64, shape![4]>::zeros();
    let mut covariance = Tensor::<f64, shape![4, 4]>::eye();
    let mut states = Vec::new();
    for reading in readings.axis_iter(axis![0]) {
        state = transition.matmul(&state);
        covariance = transition.matmul(&covariance).matmul(transition.transpose()) + &process_noise;
        let seen = observation.matmul(&covariance);
        let spread = seen.matmul(observation.transpose()) + &reading_noise;
        let gain = spread.solve(&seen).transpose();
        state = &state + gain.matmul(reading - observation.matmul(&state));
        covariance = &covariance - gain.matmul(&seen);
        states.push(state.cast::<f32>());
    }
    expected
        .tensor("transition", transition.cast::<f32>())
        .tensor("observation", observation.cast::<f32>())
        .tensor("process_noise", process_noise.cast::<f32>())
        .tensor("reading_noise", reading_noise.cast::<f32>())
        .tensor("readings", readings.cast::<f32>())
        .tensor("states", stack(states))
}

fn main() -> tensor_core::Result<()> {
    let (seed, train, test) = (seed_argument(), digits::train(), digits::test());
    let network = Network::trained(&train, seed)?;
    let feature_scale = scale_for(&network.features(&train.images));
    let hidden = Quantized::new(&network.hidden, PIXEL_SCALE);
    let output = Quantized::new(&network.output, feature_scale);

    let logits = network.logits(&test.images);
    let pixels = test.images.quantize(PIXEL_SCALE, 0);
    let features = hidden.forward(&pixels).dequantize(hidden.scale, 0).relu();
    let int8_logits = output.forward(&features.quantize(feature_scale, 0));
    for (name, logits) in [("f32", &logits), ("int8", &int8_logits.cast::<f32>())] {
        println!("{name} test accuracy {:.4}", accuracy(logits, &test.labels).item());
    }

    Bundle::new()
        .module("", &network)
        .tensor("int8.hidden.weight", hidden.weight)
        .tensor("int8.hidden.bias", hidden.bias)
        .tensor("int8.output.weight", output.weight)
        .tensor("int8.output.bias", output.bias)
        .tensor("int8.scales", tensor![f32: hidden.scale, feature_scale])
        .write_safetensors(format!("{FOLDER}/weights.safetensors"))?;
    let expected = Bundle::new()
        .tensor("pixels", pixels)
        .tensor("labels", test.labels.cast::<u8>())
        .tensor("logits", logits)
        .tensor("int8.logits", int8_logits);
    track(expected, seed).write_safetensors(format!("{FOLDER}/expected.safetensors"))
}
