//! One step of gradient descent: the forward pass, the cross-entropy, the gradients and the update.

use tensor_core::nn::{self, Sgd};
use tensor_core::prelude::*;

use super::inputs::{elements, for_candle, random};
use crate::formulas::fused;
use crate::harness::Bench;
use crate::networks::{self, CONVNET_FLOPS, RATE, TRANSFORMER_FLOPS};

const CLASSES: usize = 10;

pub fn rows(bench: &mut Bench) {
    step::<64, 784, 256>(bench, 1.5);
    step::<32, 64, 64>(bench, 4.0);
    if let Some(row) = bench.row("training step, CNN with batch norm") {
        let (inputs, step) = networks::convnet();
        let row = row.flops(CONVNET_FLOPS).ours(under_way(2, step)).python("convnet_step", inputs);
        bench.run(row.target(&["TensorFlow", "XLA"], 1.3));
    }
    if let Some(row) = bench.row("training step, small transformer") {
        let (inputs, step) = networks::transformer();
        let row = row.flops(TRANSFORMER_FLOPS).ours(under_way(2, step));
        bench.run(row.python("transformer_step", inputs).target(&["TensorFlow", "XLA"], 2.0));
    }
}

#[derive(Clone, Module)]
struct Network<const I: usize, const H: usize> {
    w1: Tensor<f32, shape![I, H]>,
    b1: Tensor<f32, shape![H]>,
    w2: Tensor<f32, shape![H, CLASSES]>,
    b2: Tensor<f32, shape![CLASSES]>,
}

/// What every contender starts from.
struct Task<const B: usize, const I: usize, const H: usize> {
    network: Network<I, H>,
    x: Tensor<f32, shape![B, I]>,
    labels: Vec<u32>,
}

fn step<const B: usize, const I: usize, const H: usize>(bench: &mut Bench, target: f64) {
    let Some(row) = bench.row(format!("training step, {I}-{H}-10 at batch {B}")) else { return };
    let network = Network {
        w1: random(1, dims![I, H]) / (I as f32).sqrt(),
        b1: Tensor::zeros(),
        w2: random(2, dims![H, CLASSES]) / (H as f32).sqrt(),
        b2: Tensor::zeros(),
    };
    let labels = (0..CLASSES as u32).cycle().take(B).collect();
    let task = Task::<B, I, H> { network, x: random(3, dims![B, I]), labels };
    bench.run(
        row.flops(2 * B * H * (2 * I + 3 * CLASSES))
            .ours(under_way(10, task.ours()))
            .peer("candle", under_way(10, task.candle().expect("candle builds the network")))
            .peer("dfdx", under_way(10, task.dfdx()))
            .target(&["candle", "dfdx"], target),
    );
}

/// Takes some steps first, so that the losses agree only if the updates do.
fn under_way(steps: usize, mut step: impl FnMut() -> f32) -> impl FnMut() -> f32 {
    for _ in 0..steps {
        step();
    }
    step
}

impl<const B: usize, const I: usize, const H: usize> Task<B, I, H> {
    fn ours(&self) -> impl FnMut() -> f32 {
        let (mut network, mut sgd) = (self.network.clone(), Sgd::new(RATE));
        let labels = Tensor::from_slice(&self.labels, dims![B]).expect("one label a row");
        move || {
            let (loss, gradient) = value_and_grad(&network, |Network { w1, b1, w2, b2 }| {
                let logits = fused::dense(&self.x, w1, b1).matmul(w2) + b2;
                nn::sparse_cross_entropy(&logits, &labels)
            });
            sgd.step(&mut network, &gradient);
            loss.item()
        }
    }

    fn candle(&self) -> candle_core::Result<impl FnMut() -> f32> {
        use candle_core::{Device, Tensor, Var};
        use candle_nn::{Linear, Optimizer, SGD};

        let Network { w1, b1, w2, b2 } = &self.network;
        let values = [for_candle(&w1.transpose()), for_candle(b1)];
        let values = values.into_iter().chain([for_candle(&w2.transpose()), for_candle(b2)]);
        let variables = values.map(|x| Var::from_tensor(&x)).collect::<Result<Vec<_>, _>>()?;
        let [first, second] = [0, 2].map(|at| {
            let [w, b] = [at, at + 1].map(|at| variables[at].as_tensor().clone());
            Linear::new(w, Some(b))
        });
        let mut sgd = SGD::new(variables, RATE)?;
        let (x, labels) = (for_candle(&self.x), Tensor::new(&self.labels[..], &Device::Cpu)?);
        let mut step = move || {
            let logits = x.apply(&first)?.relu()?.apply(&second)?;
            let loss = candle_nn::loss::cross_entropy(&logits, &labels)?;
            sgd.backward_step(&loss)?;
            loss.to_scalar()
        };
        Ok(move || step().expect("candle takes the step"))
    }

    fn dfdx(&self) -> impl FnMut() -> f32 {
        use dfdx::optim::{Optimizer, Sgd, SgdConfig};
        use dfdx::prelude::{
            AsArray, Backward, Cache, Cpu, DeviceBuildExt, Linear, ModuleMut, Rank2, ReLU,
            TensorFrom, Trace, ZeroGrads, cross_entropy_with_logits_loss,
        };

        let device = Cpu::default();
        device.enable_cache();
        let mut network = device.build_module::<(Linear<I, H>, ReLU, Linear<H, CLASSES>), f32>();
        network.0.weight.copy_from(&self.network.w1.transpose().to_vec());
        network.0.bias.copy_from(elements(&self.network.b1));
        network.2.weight.copy_from(&self.network.w2.transpose().to_vec());
        network.2.bias.copy_from(elements(&self.network.b2));
        let x: dfdx::tensor::Tensor<Rank2<B, I>, f32, _> = device.tensor(self.x.to_vec());
        let one_hot = |&label| (0..CLASSES as u32).map(move |class| f32::from(class == label));
        let targets: dfdx::tensor::Tensor<Rank2<B, CLASSES>, f32, _> =
            device.tensor(self.labels.iter().flat_map(one_hot).collect::<Vec<_>>());
        let config = SgdConfig { lr: RATE, momentum: None, weight_decay: None };
        let (mut sgd, mut kept) = (Sgd::new(&network, config), Some(network.alloc_grads()));
        move || {
            let logits = network.forward_mut(x.trace(kept.take().expect("put back below")));
            let loss = cross_entropy_with_logits_loss(logits, targets.clone());
            let value = loss.array();
            let gradients = kept.insert(loss.backward());
            sgd.update(&mut network, gradients).expect("every parameter has a gradient");
            network.zero_grads(gradients);
            value
        }
    }
}
