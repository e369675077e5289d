//! Whole networks.

use tensor_core::nn::{
    AttentionMask, BatchNorm, Conv1d, Conv2d, Conv2dTranspose, Dense, Dropout, Gru, Lstm, Mode,
    MultiHeadAttention, RmsNorm,
};
use tensor_core::prelude::*;
use tensor_core::{SAME, VALID};

use super::export;
use crate::{Batch, Seq, random};

#[test]
fn a_dense_network_exports_for_any_batch() {
    let (w1, b1) = (random(1, dims![64, 32]) * 0.3, random(2, dims![32]));
    let (w2, b2) = (random(3, dims![32, 10]) * 0.3, random(4, dims![10]));
    let inputs = |batch| random(batch as u64, dims![Batch::new(batch), 64]);
    export("dense", inputs, |x| {
        let logits = (x.matmul(&w1) + &b1).relu().matmul(&w2) + &b2;
        (logits.softmax(axis![-1]), logits.argmax(axis![-1]), logits)
    });
}

#[test]
fn a_convolutional_network_exports_for_any_batch() {
    let rng = &mut Rng::new(1);
    let (first, second) = (Conv2d::<3, 3, 1, 8>::new(rng), Conv2d::<3, 3, 8, 16>::new(rng));
    let (dropout, output) = (Dropout::new(0.5), Dense::<64, 10>::new(rng));
    let inputs = |batch| random(batch as u64, dims![Batch::new(batch), 8, 8, 1]);
    export("convolutional", inputs, |x| {
        let x = first.forward(x, SAME).relu().max_pool2d(dims![2, 2], VALID);
        let x = second.forward(&x, SAME.strides(dims![2, 2])).relu().flatten(axis![1]);
        output.forward(&dropout.forward(&x, &mut Mode::inference()))
    });
}

#[test]
fn an_attention_block_exports_for_any_batch_and_length() {
    let [wq, wk, wv, wo] = [1, 2, 3, 4].map(|seed| random(seed, dims![32, 32]) * 0.3);
    let (gain, bias) = (random(6, dims![32]), random(7, dims![32]));
    let positions = random(5, dims![64, 32]);
    let inputs = |batch| {
        let (seed, batch, seq) = (batch as u64, Batch::new(batch), Seq::new(batch + 2));
        (random(seed, dims![batch, seq, 32]), random(seed, dims![batch, seq]).greater(-0.6))
    };
    export("attention", inputs, |(x, mask)| {
        let (batch, seq, _) = x.dims();
        let x = x + positions.slice(s![:seq]);
        let heads = |w: &Tensor<f32, shape![32, 32]>| {
            x.matmul(w).reshape(dims![batch, seq, 4, 8]).permute(axis![0, 2, 1, 3])
        };
        let scores = heads(&wq).matmul(heads(&wk).matrix_transpose()) / 8f32.sqrt();
        let mask = mask.reshape(dims![batch, 1, 1, seq]);
        let mixed = mask.select(scores, -1e9).softmax(axis![-1]).matmul(heads(&wv));
        let merged = mixed.permute(axis![0, 2, 1, 3]).reshape_as::<shape![Batch, Seq, 32]>();
        (&x + merged.matmul(&wo)).layer_norm(&gain, &bias, 1e-5)
    });
}

#[test]
fn a_network_with_batch_normalisation_exports_its_running_statistics() {
    let rng = &mut Rng::new(1);
    let (first, norm) = (Conv2d::<3, 3, 1, 4>::new(rng), BatchNorm::<4>::new().momentum(0.5));
    let (second, third) = (Conv2d::<3, 3, 2, 4>::new(rng), Conv2dTranspose::<3, 3, 4, 2>::new(rng));
    _ = norm.forward(&(random(1, dims![9, 4]) * 3.0 + 1.0), &mut Mode::training(0));
    let inputs = |batch| random(batch as u64, dims![Batch::new(batch), 8, 8, 1]);
    let halving = VALID.padding(Const::<1>).stride(Const::<2>);
    export("normalised", inputs, |x| {
        let x = first.forward(x, VALID.paddings(dims![0, 2], dims![2, 0]));
        let x = norm.forward(&x, &mut Mode::inference()).relu().max_pool2d(dims![3, 3], halving);
        let x = third.forward(&second.grouped(&x, SAME), dims![8, 8], halving);
        x.avg_pool2d(dims![3, 3], halving)
    });
}

#[test]
fn recurrent_and_attention_layers_export_for_any_batch() {
    let rng = &mut Rng::new(1);
    let (conv, gru, lstm) =
        (Conv1d::<2, 3, 4>::new(rng), Gru::<4, 4>::new(rng), Lstm::<4, 2>::new(rng));
    let (attention, norm) = (MultiHeadAttention::<4, 2, 3>::new(rng), RmsNorm::<4>::new());
    let inputs = |batch| {
        let (seed, batch) = (batch as u64, Batch::new(batch));
        (random(seed, dims![batch, 3, 3]), random(seed, dims![batch, 3]).greater(-0.6))
    };
    export("sequences", inputs, |(x, mask)| {
        let (x, _) = gru.run(&conv.causal(x, 2), Some(mask), None);
        lstm.forward(&norm.forward(&attention.forward(&x, AttentionMask::keys(mask).and_causal())))
    });
    let inputs = |batch| random(batch as u64, dims![Batch::new(batch), Seq::new(batch + 2), 4]);
    export("causal", inputs, |x| attention.forward(x, AttentionMask::causal()));
}

#[test]
fn attention_and_a_sum_in_place_export_for_any_depth() {
    let inputs = |batch| random(batch as u64, dims![Batch::new(batch), Seq::new(batch + 2)]);
    export("open_depth", inputs, |x| {
        let mut attended = x.attention(x, x, ());
        attended += x;
        attended
    });
}
