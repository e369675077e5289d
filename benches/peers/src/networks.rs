//! Two networks as a user would write them, each with a batch to train on. contenders.py has the same
//! two in TensorFlow, and takes their inputs in the order that `inputs` gives.

use tensor_core::nn::{
    AttentionMask, BatchNorm, Conv2d, Dense, Embedding, LayerNorm, Mode, MultiHeadAttention, Sgd,
    sparse_cross_entropy,
};
use tensor_core::prelude::*;

pub const RATE: f64 = 0.01;

type Array = Tensor<f32, AnyShape>;

macro_rules! arrays {
    ($($x:expr),*) => { vec![$($x.clone().into_shape::<AnyShape>()),*] };
}

/// Steps of gradient descent on `model`. Each gives its loss.
fn training<M: Module>(mut model: M, loss: impl Fn(&M) -> Tensor<f32, ()>) -> impl FnMut() -> f32 {
    let mut sgd = Sgd::new(RATE);
    move || {
        let (loss, gradient) = value_and_grad(&model, &loss);
        sgd.step(&mut model, &gradient);
        loss.item()
    }
}

/// Twice a convolution, a batch norm, a relu and a max pool, then a dense layer.
#[derive(Module)]
struct Convnet {
    first: Conv2d<3, 3, 3, 32>,
    first_norm: BatchNorm<32>,
    second: Conv2d<3, 3, 32, 64>,
    second_norm: BatchNorm<64>,
    output: Dense<4096, 10>,
}

pub const CONVNET_FLOPS: usize = 2 * 32 * (2 * 1024 * 27 * 32 + 3 * (256 * 288 * 64 + 4096 * 10));

/// The inputs for Python, and the steps, on 32 images of 32 x 32.
pub fn convnet() -> (Vec<Array>, impl FnMut() -> f32) {
    let rng = &mut Rng::new(1);
    let images = Tensor::random_uniform(rng, -1.0..1.0f32, dims![32, 32, 32, 3]);
    let labels = Tensor::random_uniform(rng, 0..10u32, dims![32]);
    let model = Convnet {
        first: Conv2d::new(rng),
        first_norm: BatchNorm::new(),
        second: Conv2d::new(rng),
        second_norm: BatchNorm::new(),
        output: Dense::new(rng),
    };
    let Convnet { first, second, output, .. } = &model;
    let inputs = arrays![images, labels.cast::<f32>(), first.weight, second.weight, output.weight];
    let loss = move |model: &Convnet| {
        let mode = &mut Mode::training(0);
        let x = model.first_norm.forward(&model.first.forward(&images, SAME), mode);
        let x = x.relu().max_pool2d(dims![2, 2], VALID);
        let x = model.second_norm.forward(&model.second.forward(&x, SAME), mode);
        let x = x.relu().max_pool2d(dims![2, 2], VALID);
        sparse_cross_entropy(&model.output.forward(&x.reshape(dims![32, 4096])), &labels)
    };
    (inputs, training(model, loss))
}

#[derive(Module)]
struct Block {
    attention: MultiHeadAttention<64, 4, 16>,
    first_norm: LayerNorm<64>,
    up: Dense<64, 256>,
    down: Dense<256, 64>,
    second_norm: LayerNorm<64>,
}

/// Two blocks of width 64 with four causal heads, which predict the next of 256 tokens.
#[derive(Module)]
struct Transformer {
    tokens: Embedding<256, 64>,
    positions: Tensor<f32, shape![64, 64]>,
    blocks: [Block; 2],
    output: Dense<64, 256>,
}

pub const TRANSFORMER_FLOPS: usize = 6 * 16 * 64 * 64 * (2 * (4 * 64 + 2 * 64 + 2 * 256) + 256);

/// The inputs for Python, and the steps, on 16 sequences of 64 tokens.
pub fn transformer() -> (Vec<Array>, impl FnMut() -> f32) {
    let rng = &mut Rng::new(2);
    let [tokens, next] = [(); 2].map(|()| Tensor::random_uniform(rng, 0..256u32, dims![16, 64]));
    let model = Transformer {
        tokens: Embedding::new(rng),
        positions: Tensor::random_uniform(rng, -0.05..0.05, dims![64, 64]),
        blocks: [(); 2].map(|()| Block {
            attention: MultiHeadAttention::new(rng),
            first_norm: LayerNorm::new(),
            up: Dense::new(rng),
            down: Dense::new(rng),
            second_norm: LayerNorm::new(),
        }),
        output: Dense::new(rng),
    };
    let mut inputs = arrays![tokens.cast::<f32>(), next.cast::<f32>()];
    inputs.extend(arrays![model.tokens.weight, model.positions, model.output.weight]);
    for Block { attention, up, down, .. } in &model.blocks {
        inputs.extend(arrays![
            attention.input_weight,
            attention.output_weight,
            up.weight,
            down.weight
        ]);
    }
    let loss = move |model: &Transformer| {
        let mut x = model.tokens.forward(&tokens) + &model.positions;
        for block in &model.blocks {
            x = block
                .first_norm
                .forward(&(block.attention.forward(&x, AttentionMask::causal()) + x));
            x = block.second_norm.forward(&(block.down.forward(&block.up.forward(&x).gelu()) + x));
        }
        sparse_cross_entropy(&model.output.forward(&x), &next)
    };
    (inputs, training(model, loss))
}
