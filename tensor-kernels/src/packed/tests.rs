//! The packed kernels against the plain convolution.

use std::vec::Vec;

use super::*;
use crate::Output;
use crate::bare::tests::{bytes, geometry};
use crate::bare::{Integers, convolve_slices};
use crate::int8::Multiplier;
use crate::testing::Rng;

/// Calls `kernel` with random layers, and with the result and the input as pointers.
fn agrees(
    sizes: impl Fn(&mut Rng) -> [usize; 3],
    kernel: impl Fn(&Layer, &Weights<'_>, *mut i8, *const i8),
) {
    let rng = &mut Rng::new(4);
    for _ in 0..if cfg!(miri) { 4 } else { 150 } {
        let sizes = sizes(rng);
        let (g, input_zero) = (geometry(rng, sizes), rng.below(256) as i8);
        let len = g.input.iter().product();
        let x = bytes(rng, len + SLACK);
        let filter = &bytes(rng, g.taps() * g.depth * g.outputs);
        let biases: Vec<i32> =
            bytes(rng, g.outputs).into_iter().map(|b| i32::from(b) * 70).collect();
        let factor = |_| Multiplier::new(rng.pick(&[0.25, 1.0 / 256.0, 0.003, 7e-4, 1e-9, 1e-12]));
        let multipliers: &Vec<_> = &(0..g.outputs).map(factor).collect();
        let output = rng.pick(&[
            Levels::all(-128),
            Levels::all(9),
            Levels { zero_point: 3, min: 3, max: 90 },
        ]);

        let [mut want, mut found] = [0; 2].map(|_| std::vec![0; g.pixels() * g.outputs]);
        let terms = Integers { input_zero, biases: &biases, scales: multipliers, output };
        convolve_slices(&g, &terms, &mut Output::over(&mut want), &x[..len], filter);
        let (layer, weights) = (
            Layer { geometry: g, input_zero, output },
            Weights { filter, biases: &biases, multipliers },
        );
        kernel(&layer, &weights, found.as_mut_ptr(), x.as_ptr());
        assert_eq!(found, want, "{layer:?}");
    }
}

fn scratch(bytes: usize) -> Vec<u32> {
    std::vec![0xdead_beef; bytes / 4]
}

#[test]
fn tiles_give_the_plain_convolution() {
    agrees(
        |rng| [1, 1 + rng.below(9), 2 + rng.below(6)],
        |layer, weights, out, x| {
            let (stream, _) = tiles::pack(layer, weights).unwrap();
            let mut scratch = scratch(tiles::scratch_bytes(layer));
            // SAFETY: each buffer was made for this layer.
            unsafe { tiles::run::<1>(layer, out, x, stream.as_ptr(), scratch.as_mut_ptr()) }
        },
    );
}

#[test]
fn rows_give_the_plain_convolution() {
    agrees(
        |rng| [1 + rng.below(3), 1 + rng.below(9), 1 + rng.below(9)],
        |layer, weights, out, x| {
            let (stream, _) = rows::pack(layer, weights).unwrap();
            let (mut scratch, scales) = (scratch(rows::scratch_bytes(layer)), weights.multipliers);
            // SAFETY: each buffer was made for this layer.
            unsafe {
                rows::run::<1, _>(layer, out, x, stream.as_ptr(), scratch.as_mut_ptr(), scales)
            }
        },
    );
}

#[test]
fn rows_over_padding_alone_give_the_bias() {
    let mut geometry = Geometry::product(1, 9, 1);
    (geometry.input[1], geometry.window.pad_before[0]) = (0, 1);
    let layer = &Layer { geometry, input_zero: 5, output: Levels::all(0) };
    let scales = &[Multiplier::new(0.25)];
    let weights = &Weights { filter: &[3; 9], biases: &[40], multipliers: scales };
    let (stream, _) = rows::pack(layer, weights).unwrap();
    let (mut scratch, x, mut out) = (scratch(rows::scratch_bytes(layer)), [0; SLACK], 0);
    // SAFETY: each buffer was made for this layer.
    unsafe {
        rows::run::<1, _>(
            layer,
            &mut out,
            x.as_ptr(),
            stream.as_ptr(),
            scratch.as_mut_ptr(),
            scales,
        )
    };
    assert_eq!(out, 10);
}

#[test]
fn the_depthwise_kernel_gives_the_plain_convolution() {
    use depthwise::run;
    agrees(
        |rng| [4 + rng.below(10), 1, 1],
        |layer, weights, out, x| {
            let (stream, pairs) = depthwise::pack(layer, weights).unwrap();
            let run = [run::<1>, run::<2>, run::<3>, run::<4>, run::<5>, run::<6>][pairs - 1];
            // SAFETY: each buffer was made for this layer.
            unsafe { run(layer, out, x, stream.as_ptr()) }
        },
    );
}
