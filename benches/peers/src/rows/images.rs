//! Camera frames and a convolution.

use ndarray::{Array1, Array3, Axis, Zip};
use tensor_core::VALID;
use tensor_core::prelude::*;

use super::inputs::{for_candle, for_ndarray, for_python, random};
use crate::formulas::fused;
use crate::harness::{Bench, Values};

pub const MEAN: [f32; 3] = [123.675, 116.28, 103.53];
pub const DEVIATION: [f32; 3] = [58.395, 57.12, 57.375];
pub const CONVOLUTION_FLOPS: usize = 2 * 198 * 198 * 100 * 9 * 100;

pub fn rows(bench: &mut Bench) {
    normalise(bench);
    convolution(bench);
}

pub fn frames(count: u64) -> Vec<Tensor<u8, shape![480, 640, 3]>> {
    (0..count).map(|seed| ((random(seed, dims![480, 640, 3]) + 1.0) * 128.0).cast()).collect()
}

fn normalise(bench: &mut Bench) {
    let Some(row) = bench.row("16 frames of u8: stack, cast, normalise") else { return };
    let frames = frames(16);
    let [mean, deviation] = [MEAN, DEVIATION].map(|values| Inline::new(values).to_tensor());
    let arrays: Vec<Array3<u8>> = frames.iter().map(for_ndarray).collect();
    let channels = [MEAN, DEVIATION].map(Array1::from_iter);
    let stacked = || {
        let views: Vec<_> = arrays.iter().map(|frame| frame.view()).collect();
        ndarray::stack(Axis(0), &views).expect("the frames have one shape")
    };
    // ndarray vectorises along the last axis only, so an expert makes that a whole line of pixels.
    let lines = [MEAN, DEVIATION].map(|values| Array1::from(values.repeat(640)));
    bench.run(
        row.flops(2 * 16 * 480 * 640 * 3)
            .ours(|| fused::normalise(&frames, &mean, &deviation))
            .peer("ndarray", || {
                Zip::from(&stacked())
                    .and_broadcast(&channels[0])
                    .and_broadcast(&channels[1])
                    .map_collect(|&x, mean, deviation| (f32::from(x) - mean) / deviation)
            })
            .peer("ndarray by hand", || {
                let stacked = stacked().into_shape_with_order((16 * 480, 640 * 3));
                Zip::from(&stacked.expect("a stack is contiguous"))
                    .and_broadcast(&lines[0])
                    .and_broadcast(&lines[1])
                    .map_collect(|&x, mean, deviation| (f32::from(x) - mean) / deviation)
            })
            .target(&["ndarray"], 3.0),
    );
}

pub fn image_and_filter()
-> (Tensor<f32, shape![1, 200, 200, 100]>, Tensor<f32, shape![3, 3, 100, 100]>) {
    (random(1, dims![1, 200, 200, 100]), random(2, dims![3, 3, 100, 100]))
}

/// A result in candle's own order, which is rearranged only to be checked.
struct ChannelsFirst(candle_core::Result<candle_core::Tensor>);

impl Values for ChannelsFirst {
    fn values(&self) -> Vec<f32> {
        self.0.as_ref().expect("candle convolves").permute((0, 2, 3, 1)).values()
    }
}

fn convolution(bench: &mut Bench) {
    let Some(row) = bench.row("conv2d [1,200,200,100], 100 filters 3 x 3") else { return };
    let (image, filter) = image_and_filter();
    let candle = [
        for_candle(&image.permute(axis![0, 3, 1, 2])),
        for_candle(&filter.permute(axis![3, 2, 0, 1])),
    ];
    bench.run(
        row.flops(CONVOLUTION_FLOPS)
            .ours(|| image.conv2d(&filter, VALID))
            .peer("candle", || ChannelsFirst(candle[0].conv2d(&candle[1], 0, 1, 1, 1)))
            .python("convolution", [for_python(&image), for_python(&filter)])
            .target(&["candle"], 3.5)
            .target(&["onnxruntime", "TensorFlow"], 1.3),
    );
}
