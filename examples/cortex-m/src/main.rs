//! Firmware that reads the test digits and tracks a target, and compares its results with the host's.
//!
//! It has no `#[global_allocator]`, so it would not link if anything needed one. A failed assertion
//! ends QEMU with exit code 1.
#![no_std]
#![no_main]
// A reference keeps weights in flash, where passing them by value would copy them.
#![allow(clippy::op_ref, clippy::needless_borrows_for_generic_args)]

mod features;
mod filter;
mod kalman;
mod meter;
mod network;
mod peer;

use core::hint::black_box;

use cortex_m_semihosting::{debug, hprintln};
use meter::Cost;
use nalgebra::{Matrix4, Vector4};
use panic_semihosting as _;
use tensor_core::prelude::*;

macro_rules! expected {
    ($key:literal) => {
        include_tensor!("model/expected.safetensors", $key)
    };
}

const DIGITS: usize = 359;
const STEPS: usize = 100;

static PIXELS: Inline<i8, shape![DIGITS, 64]> = expected!("pixels");
static LABELS: Inline<u8, shape![DIGITS]> = expected!("labels");
static LOGITS: Inline<f32, shape![DIGITS, 10]> = expected!("logits");
static INT8_LOGITS: Inline<i32, shape![DIGITS, 10]> = expected!("int8.logits");
static READINGS: Inline<f32, shape![STEPS, 2]> = expected!("readings");
static STATES: Inline<f32, shape![STEPS, 4]> = expected!("states");
static MODEL: kalman::Model = kalman::Model {
    transition: expected!("transition"),
    observation: expected!("observation"),
    process_noise: expected!("process_noise"),
    reading_noise: expected!("reading_noise"),
};

#[cortex_m_rt::entry]
fn main() -> ! {
    meter::start();
    read_digits();
    multiply_views_of_flash();
    track();
    features::check();
    debug::exit(debug::EXIT_SUCCESS);
    unreachable!("QEMU has ended")
}

/// The host sums in another order, and tracks in f64, so floats match up to rounding.
#[track_caller]
fn assert_matches<const N: usize>(found: [f32; N], expected: Inline<f32, shape![N]>) {
    let found = Inline::<f32, shape![N]>::new(found);
    assert!(found.all_close(expected, 1e-5, 1e-4), "found {found}, expected {expected}");
}

fn read_digits() {
    let [mut float, mut int8, mut peer] = [Cost::default(); 3];
    let (mut float_right, mut int8_right) = (0, 0);
    for (index, pixels) in PIXELS.axis_iter(axis![0]).enumerate() {
        let (pixels, label) = (pixels.to_inline(), i64::from(LABELS[index]));
        let image = pixels.dequantize(1.0 / 16.0, 0);
        let expected = LOGITS.slice(s![index]).to_inline();

        let logits = float.measure(|| network::logits(&image));
        assert_matches(logits.into_array(), expected);
        float_right += usize::from(logits.argmax(axis![0]).item() == label);

        let logits = int8.measure(|| network::int8_logits(&pixels));
        assert_eq!(logits, INT8_LOGITS.slice(s![index]).to_inline());
        int8_right += usize::from(logits.argmax(axis![0]).item() == label);

        let image = image.into_array().into();
        assert_matches(peer.measure(|| peer::logits(&image)).into(), expected);
    }
    hprintln!(
        "{} digits as on the host: {} right in f32, {} in int8",
        DIGITS,
        float_right,
        int8_right
    );
    float.print("network::logits");
    peer.print("peer::logits");
    int8.print("network::int8_logits");
}

fn multiply_views_of_flash() {
    let (weights, mut cost) = (&network::W1, [Cost::default(); 2]);
    let features = black_box(network::B1);
    let sum = |i| (0..32).map(|j| features[j] * weights[[i, j]]).sum();
    let found = cost[0].measure(|| network::transposed(&features));
    assert_matches(found.into_array(), Inline::new(core::array::from_fn(sum)));
    cost[0].print("network::transposed");

    let image = black_box(PIXELS.slice(s![0]).dequantize(1.0 / 16.0, 0));
    let sum = |j| (32..64).map(|i| image[i] * weights[[i, 2 * j]]).sum();
    let found = cost[1].measure(|| network::sliced(&image));
    assert_matches(found.into_array(), Inline::new(core::array::from_fn(sum)));
    cost[1].print("network::sliced");
}

fn track() {
    // Neither filter may have the model's zeros and ones folded into its code.
    let (model, peer_model) = (black_box(&MODEL), black_box(peer::Model::from(&MODEL)));
    let mut ours = kalman::Estimate { state: Inline::zeros(), covariance: Inline::eye() };
    let mut theirs = peer::Estimate { state: Vector4::zeros(), covariance: Matrix4::identity() };
    let [mut cost, mut peer_cost] = [Cost::default(); 2];
    for (reading, expected) in READINGS.axis_iter(axis![0]).zip(STATES.axis_iter(axis![0])) {
        let (reading, expected) = (reading.to_inline(), expected.to_inline());
        cost.measure(|| kalman::step(model, &mut ours, &reading)).expect("not singular");
        assert_matches(ours.state.into_array(), expected);

        let reading = reading.into_array().into();
        peer_cost.measure(|| peer::step(&peer_model, &mut theirs, &reading)).expect("not singular");
        assert_matches(theirs.state.into(), expected);
    }
    hprintln!("{} Kalman steps as on the host, ending at {:.3}", STEPS, ours.state);
    cost.print("kalman::step");
    peer_cost.print("peer::step");
}
