//! ResNet-18 without its classifier. Each struct's field paths are the keys of timm's `model.safetensors`.

use tensor_core::nn::{BatchNorm, Conv2d, Frozen, Mode, NoBias};
use tensor_core::prelude::*;

/// The length of an image's features.
pub const FEATURES: usize = 512;

/// A batch of images of any size, with `C` channels.
pub type Maps<const C: usize> = Tensor<f32, shape![None, None, None, C]>;

type Conv<const K: usize, const I: usize, const O: usize> = Conv2d<K, K, I, O, f32, NoBias>;

/// The statistics stay ImageNet's even in a stage that is thawed, since a few images would spoil them.
fn normalised<const C: usize>(norm: &BatchNorm<C>, x: &Maps<C>) -> Maps<C> {
    norm.forward(x, &mut Mode::inference())
}

/// A convolution that is padded by half its size.
fn convolved<const K: usize, const I: usize, const O: usize>(
    conv: &Conv<K, I, O>,
    x: &Maps<I>,
    stride: usize,
) -> Maps<O> {
    x.conv2d_as(&conv.weight, VALID.padding(K / 2).stride(stride))
}

/// Two convolutions and a way around them. A block that widens the channels halves the images.
#[derive(Module)]
pub struct Block<const I: usize, const O: usize> {
    conv1: Conv<3, I, O>,
    bn1: BatchNorm<O>,
    conv2: Conv<3, O, O>,
    bn2: BatchNorm<O>,
}

impl<const I: usize, const O: usize> Block<I, O> {
    fn forward(&self, x: &Maps<I>, shortcut: &Maps<O>) -> Maps<O> {
        let x = normalised(&self.bn1, &convolved(&self.conv1, x, O / I)).relu();
        (normalised(&self.bn2, &convolved(&self.conv2, &x, 1)) + shortcut).relu()
    }
}

#[derive(Module)]
pub struct Stage<const I: usize, const O: usize> {
    #[module(rename = "0")]
    first: Block<I, O>,
    #[module(rename = "0.downsample")]
    shortcut: (Conv<1, I, O>, BatchNorm<O>),
    #[module(rename = "1")]
    second: Block<O, O>,
}

impl<const I: usize, const O: usize> Stage<I, O> {
    fn forward(&self, x: &Maps<I>) -> Maps<O> {
        let x = self
            .first
            .forward(x, &normalised(&self.shortcut.1, &convolved(&self.shortcut.0, x, 2)));
        self.second.forward(&x, &x)
    }
}

#[derive(Module)]
struct Trunk {
    conv1: Conv<7, 3, 64>,
    bn1: BatchNorm<64>,
    layer1: [Block<64, 64>; 2],
    layer2: Stage<64, 128>,
    layer3: Stage<128, 256>,
}

/// The network, which is frozen as it is read.
#[derive(Module)]
#[module(pytorch)]
pub struct ResNet {
    #[module(rename = "")]
    trunk: Frozen<Trunk>,
    /// The last stage, which is the one worth thawing.
    pub layer4: Frozen<Stage<256, FEATURES>>,
}

impl ResNet {
    /// The features of RGB `images` from 0 to 1.
    pub fn features(&self, images: &Maps<3>) -> Tensor<f32, shape![None, FEATURES]> {
        let Trunk { conv1, bn1, layer1, layer2, layer3 } = &*self.trunk;
        // ImageNet's mean and deviation, as in the model's config.json.
        let x = (images - tensor![0.485, 0.456, 0.406]) / tensor![0.229, 0.224, 0.225];
        let x = normalised(bn1, &convolved(conv1, &x, 2)).relu();
        let x = x.max_pool2d(dims![3, 3], VALID.padding(Const::<1>).stride(Const::<2>));
        let x = layer1.iter().fold(x, |x, block| block.forward(&x, &x));
        self.layer4.forward(&layer3.forward(&layer2.forward(&x))).mean(axis![1, 2])
    }
}
