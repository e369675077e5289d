//! Layers written by hand over feature maps of 32,000 bytes, each computed straight into its caller's buffer.

use core::hint::black_box;

use tensor_core::prelude::*;
use tensor_core::{Quantization, Rescale, SAME, VALID};

use crate::meter::Cost;

type Maps<T> = Inline<T, shape![1, 25, 5, 64]>;
type Rows = Inline<f32, shape![125, 64]>;
type Patches = Inline<f32, shape![1, 25, 5, 2]>;
type Filter = Inline<f32, shape![3, 3, 2, 64]>;
type Bias = Inline<f32, shape![64]>;

/// `f32::max` would be a call on this processor.
fn relu(x: f32) -> f32 {
    if x < 0.0 { 0.0 } else { x }
}

#[inline(never)]
fn rectified(x: &Maps<f32>, out: &mut Maps<f32>) {
    x.map_into(out, relu);
}

#[inline(never)]
fn returned(x: &Maps<f32>) -> Maps<f32> {
    x.relu()
}

#[inline(never)]
fn projected(x: &Maps<f32>, w: &Inline<f32, shape![1, 1, 64, 64]>, out: &mut Maps<f32>) {
    x.conv2d_into(w, SAME, out);
}

#[inline(never)]
fn multiplied(x: &Rows, w: &Inline<f32, shape![64, 64]>, out: &mut Rows) {
    x.matmul_into(w, out);
}

#[inline(never)]
fn layer(x: &Patches, w: &Filter, b: &Bias, out: &mut Maps<f32>) {
    x.conv2d_into(w, SAME, out);
    *out += b;
    out.map_in_place(relu);
}

#[inline(never)]
fn pooled(x: &Maps<f32>, out: &mut [Inline<f32, shape![1, 5, 1, 64]>; 2]) {
    x.max_pool2d_into(dims![5, 5], VALID, &mut out[0]);
    x.avg_pool2d_into(dims![5, 5], VALID, &mut out[1]);
}

const UNITS: Quantization = Quantization::new(0.05, -20);
static DEPTHWISE: Rescale<64> = Rescale::new(UNITS, [0.004; 64], UNITS).biases([300; 64]).relu();
static POINTWISE: Rescale<1> = Rescale::new(UNITS, [0.002], UNITS);

struct Block {
    depthwise: Inline<i8, shape![3, 3, 64, 1]>,
    pointwise: Inline<i8, shape![1, 1, 64, 64]>,
}

/// A residual block of a MobileNet. The result is in the first buffer.
#[inline(never)]
fn int8_block(x: &Maps<i8>, block: &Block, first: &mut Maps<i8>, second: &mut Maps<i8>) {
    x.quantized_depthwise_conv2d_into(&block.depthwise, SAME, &DEPTHWISE, first);
    first.quantized_conv2d_into(&block.pointwise, SAME, &POINTWISE, second);
    second.quantized_add_into(x, [UNITS, UNITS, UNITS], first);
}

#[inline(never)]
fn two_products(
    x: &Inline<i8, shape![64]>,
    w: &Inline<i8, shape![64, 64]>,
) -> Inline<i32, shape![64]> {
    x.widening_matmul(w).requantize(&POINTWISE).widening_matmul(w)
}

/// Fills `x` with small whole numbers, whose sums are exact in any order.
fn scatter<T: From<i8>>(x: &mut [T]) {
    for (at, x) in x.iter_mut().enumerate() {
        *x = T::from(((at * at + 5 * at) % 31) as i8 - 15);
    }
}

macro_rules! buffers {
    ($($name:ident: $t:ty),*) => {$(
        let $name: &mut $t = &mut Inline::zeros();
        scatter(black_box(&mut *$name).as_mut_slice());
    )*};
}

/// Runs `work`, and prints its cost under the name of the function that it calls.
macro_rules! measured {
    ($function:ident($($argument:expr),*)) => {{
        let mut cost = Cost::default();
        let result = cost.measure(|| $function($($argument),*));
        cost.print(concat!("features::", stringify!($function)));
        result
    }};
}

pub fn check() {
    elements();
    products();
    layers();
    integers();
}

#[inline(never)]
fn elements() {
    buffers!(x: Maps<f32>, out: Maps<f32>);
    measured!(rectified(x, out));
    assert!(x.iter().zip(out.iter()).all(|(x, y)| *y == x.max(0.0)));
    assert!(measured!(returned(x)).iter().eq(out.iter()));
}

#[inline(never)]
fn products() {
    buffers!(x: Maps<f32>, rows: Rows, out: Maps<f32>, product: Rows);
    buffers!(filter: Inline<f32, shape![1, 1, 64, 64]>, w: Inline<f32, shape![64, 64]>);
    measured!(projected(x, filter, out));
    measured!(multiplied(rows, w, product));
    assert!(out.iter().eq(product.iter()));
    assert_eq!(product[[77, 9]], (0..64).map(|k| rows[[77, k]] * w[[k, 9]]).sum());

    let pools = &mut [Inline::zeros(); 2];
    measured!(pooled(x, pools));
    let window = || (0..25).map(|at| x[[0, 10 + at / 5, at % 5, 33]]);
    assert_eq!(pools[0][[0, 2, 0, 33]], window().fold(f32::MIN, f32::max));
    assert_eq!(pools[1][[0, 2, 0, 33]], window().sum::<f32>() / 25.0);
}

/// The taps of a 3 x 3 window at a pixel of the maps, with the pixels under them.
fn taps(y: usize, x: usize) -> impl Iterator<Item = [usize; 4]> {
    let all = (0..9).map(move |tap| {
        [tap / 3, tap % 3, (y + tap / 3).wrapping_sub(1), (x + tap % 3).wrapping_sub(1)]
    });
    all.filter(|&[_, _, y, x]| y < 25 && x < 5)
}

#[inline(never)]
fn layers() {
    buffers!(x: Patches, w: Filter, b: Bias, out: Maps<f32>);
    measured!(layer(x, w, b, out));
    for (at, found) in out.iter().enumerate() {
        let term = |[i, j, y, z]: [usize; 4]| {
            (0..2).map(|c| x[[0, y, z, c]] * w[[i, j, c, at % 64]]).sum::<f32>()
        };
        assert_eq!(
            *found,
            (taps(at / 320, at / 64 % 5).map(term).sum::<f32>() + b[at % 64]).max(0.0)
        );
    }
}

#[inline(never)]
fn integers() {
    buffers!(x: Maps<i8>, out: Maps<i8>, spare: Maps<i8>, row: Inline<i8, shape![64]>, w: Inline<i8, shape![64, 64]>);
    buffers!(depthwise: Inline<i8, shape![3, 3, 64, 1]>, pointwise: Inline<i8, shape![1, 1, 64, 64]>);
    let block = black_box(Block { depthwise: *depthwise, pointwise: *pointwise });
    measured!(int8_block(x, &block, out, spare));
    // One pixel in real numbers, which the roundings on the way may move by a step or two.
    let hidden = |c: usize| {
        let term = |[i, j, y, z]: [usize; 4]| {
            UNITS.dequantize(x[[0, y, z, c]]) * 0.004 * f32::from(depthwise[[i, j, c, 0]])
        };
        (taps(24, 2).map(term).sum::<f32>() + 300.0 * 0.05 * 0.004).max(0.0)
    };
    for o in 0..64 {
        let sum: f32 =
            (0..64).map(|c| hidden(c) * 0.002 * f32::from(pointwise[[0, 0, c, o]])).sum();
        assert!(
            out[[0, 24, 2, o]].abs_diff(UNITS.quantize(sum + UNITS.dequantize(x[[0, 24, 2, o]])))
                <= 2
        );
    }

    let sums = measured!(two_products(row, w));
    let product = |x: Inline<i8, shape![64]>, j| {
        (0..64).map(|k| i32::from(x[k]) * i32::from(w[[k, j]])).sum::<i32>()
    };
    let hidden = Inline::<i32, shape![64]>::new(core::array::from_fn(|j| product(*row, j)))
        .requantize(&POINTWISE);
    assert!((0..64).all(|j| sums[j] == product(hidden, j)));
}
