//! State, frozen parts, and what can be done to a whole module.

use tensor_core::nn::*;
use tensor_core::prelude::*;
use tensor_core::structure::Role;

use crate::assert_close;
use crate::fit::{Batch, Weight};
use crate::variables::Tied;

type Rows = Tensor<f32, shape![None, 2]>;

#[derive(Module, Clone, Debug, PartialEq)]
pub struct Tuned {
    pub base: Frozen<(Dense<2, 2>, BatchNorm<2>)>,
    pub norm: BatchNorm<2>,
    pub head: Dense<2, 2>,
}

impl Tuned {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::new(seed);
        let base = Frozen::new((Dense::new(rng), BatchNorm::new()));
        Self { base, norm: BatchNorm::new().momentum(0.5), head: Dense::new(rng) }
    }

    pub fn forward(&self, x: &Rows, mode: &mut Mode) -> Rows {
        let x = self.base.1.forward(&self.base.0.forward(x), mode);
        self.head.forward(&self.norm.forward(&x, mode))
    }

    pub fn train(&mut self) {
        let x = Tensor::random_normal(&mut Rng::new(1), dims![8, 2]) + 3.0;
        let data = Dataset::from_tensor_slices((x.clone(), x)).batch(4);
        fit(self, &mut AdamW::new(0.1), &data, Self::forward, mean_squared_error).run().unwrap();
    }
}

#[test]
fn a_frozen_part_keeps_its_weights_and_statistics_until_it_is_thawed() {
    let mut model = Tuned::new(0);
    let before = model.clone();
    model.train();
    assert_eq!(model.base, before.base);
    assert!(model.head != before.head && model.norm.running_mean != before.norm.running_mean);

    let x = tensor![[1.0, 2.0], [5.0, 0.0]];
    let normalised = |model: &Tuned, mut mode| model.base.1.forward(&x, &mut mode);
    assert_eq!(normalised(&model, Mode::training(0)), normalised(&model, Mode::inference()));

    model.base.thaw();
    model.train();
    assert!(model.base.0 != before.base.0 && model.base.1.running_var != before.base.1.running_var);
}

#[test]
fn a_gradient_passes_through_a_frozen_part_and_gives_it_none() {
    let model = (scalar(2.0f32), Frozen::new(scalar(3.0f32)), State::new(5.0f32));
    let (_, gradient) = value_and_grad(&model, |(a, b, c)| a * &**b * c.read());
    assert_eq!((gradient.0.item(), gradient.1.item(), gradient.2.read().item()), (15.0, 0.0, 0.0));
    assert!(try_value_and_grad(&model.1, |b| b.square()).is_err());
}

#[test]
fn a_refused_step_leaves_the_running_statistics_as_they_were() {
    let mut model = Tuned::new(0);
    let x = tensor![[1.0, 2.0], [3.0, 5.0]].into_shape::<shape![None, 2]>();
    let data = Dataset::from_tensors((x.clone(), x * f32::NAN));
    fit(&mut model, &mut Sgd::new(0.1), &data, Tuned::forward, mean_squared_error)
        .run()
        .unwrap_err();
    assert_eq!(model, Tuned::new(0));
}

#[test]
#[cfg(feature = "safetensors")]
fn a_network_with_batch_normalisation_predicts_the_same_after_it_is_saved_and_read() {
    let (mut model, path) = (Tuned::new(0), crate::fit::scratch("norm").join("model"));
    model.train();
    tensor_core::io::write_module(&path, &model).unwrap();
    let read: Tuned = tensor_core::io::read_module(&path).unwrap();
    let x = tensor![[1.0, 2.0]].into_shape();
    assert_eq!(read.forward(&x, &mut Mode::inference()), model.forward(&x, &mut Mode::inference()));
    assert!(read == model && read.base.1.running_mean.is_frozen());
}

#[test]
fn half_precision_has_its_running_statistics_in_f32() {
    let norm = BatchNorm::<1, f16>::new();
    assert_close(
        &norm.forward(&tensor![f16: [-1000.0], [1000.0]], &mut Mode::training(0)),
        &[-1.0, 1.0],
        0.0,
    );
    assert_close(&norm.running_var.read(), &[10_000.99], 1e-6);
    assert!(norm.try_forward(&vec![f16::ONE; 2].into_tensor(), &mut Mode::inference()).is_err());
}

#[test]
fn a_snapshot_keeps_its_values_and_its_ties() {
    let mut model = Tied::new(1.0);
    let (outside, before) = (model.a.clone(), model.snapshot());
    model.b.assign(2.0);
    assert_eq!(before.a.read().item(), 1.0);
    before.a.assign(3.0);
    model.copy_from(&before).unwrap();
    assert_eq!((before.b.read().item(), outside.read().item()), (3.0, 3.0));
}

#[test]
fn a_summary_counts_each_role_and_a_shared_variable_once() {
    let summary = (Tuned::new(0), Tied::new(0.0)).summary();
    assert_eq!(
        [Role::Trained, Role::Frozen, Role::State].map(|role| summary.count(role)),
        [11, 14, 4]
    );
    let table = summary.to_string();
    let line = |path: &str| {
        let line = table.lines().find(|line| line.starts_with(path)).unwrap();
        Vec::from_iter(line.split_whitespace()).join(" ")
    };
    assert_eq!(line("0.base.0.weight"), "0.base.0.weight float32 [2, 2] 4 frozen");
    assert_eq!(line("0.norm.running_var"), "0.norm.running_var float32 [2] 2 state");
    assert_eq!(line("1.b"), "1.b float32 [] 0 same as 1.a");
}

#[test]
fn accumulated_gradients_are_those_of_the_whole_batch_and_leave_unreached_weights_alone() {
    let mut model = (scalar(1.0f32), scalar(5.0f32));
    let gradient = |x: Batch| value_and_grad(&model, |(w, _)| (w * x).square().mean(..)).1;
    let mut sum = gradient(vec![1.0, 3.0].into_tensor());
    sum.add_scaled(&gradient(vec![2.0].into_tensor()), 0.5).unwrap();
    sum.scale_by(2.0 / 3.0);
    assert_close(&sum.0, &[28.0 / 3.0], 1e-6);
    AdamW::new(0.1).weight_decay(1.0).step(&mut model, &sum);
    assert_eq!(model.1.item(), 5.0);
}

#[test]
fn an_average_moves_weights_and_state_once_and_leaves_the_rest() {
    let model = |x: f32| {
        (
            Tied::new(x),
            State::new(x),
            Frozen::new(scalar(x)),
            scalar(x as i32),
            scalar(bf16::from_f32(x)),
        )
    };
    let mut mean = model(0.0);
    mean.move_towards(&model(8.0), 0.25).unwrap();
    let floats: [Weight; 4] = [mean.0.b.read(), mean.1.read(), (*mean.2).clone(), mean.4.cast()];
    assert_eq!((floats.map(|x| x.item()), mean.3.item()), ([2.0, 2.0, 0.0, 2.0], 0));
}

#[test]
fn modules_of_other_sizes_are_refused_before_anything_changes() {
    let model = |len| (scalar(1.0f32), vec![1.0f32; len].into_tensor());
    let mut own = model(2);
    let error = own.add_scaled(&model(1), 1.0).unwrap_err().to_string();
    assert_eq!(error, "the structures differ at `1`: one has shape [2] and another [1]");
    assert_eq!(own, model(2));
}
