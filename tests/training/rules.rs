//! What a loop that is written by hand asks of an optimiser.

use tensor_core::nn::{AdamW, Dense, Optimizer, Rule, Schedule, Sgd, Step};
use tensor_core::prelude::*;

use crate::assert_close;

/// Descent with a momentum of one half, which `Sgd` also is.
#[derive(Clone, Debug)]
struct Heavy;

impl Rule for Heavy {
    const NAME: &'static str = "heavy";
    const MOMENTS: usize = 1;

    fn change<T: Float>(&self, step: Step<'_, T>) -> Tensor<T, AnyShape> {
        step.moments[0] =
            &step.moments[0] * T::from_f64(0.5) - step.gradient * T::from_f64(step.rate);
        step.moments[0].clone()
    }
}

type Mixed =
    (Tensor<f32, shape![2]>, Tensor<bf16, shape![]>, Tensor<f64, shape![]>, Tensor<f32, shape![]>);

fn mixed() -> Mixed {
    (tensor![1.0, -2.0], scalar(bf16::ONE), scalar(3.0), scalar(5.0))
}

/// The last part is not reached.
fn gradient(model: &Mixed) -> Mixed {
    value_and_grad(model, |(a, b, c, _)| {
        a.square().sum(..) + b.cast::<f32>() * 0.01 + c.cast::<f32>()
    })
    .1
}

#[test]
fn a_rule_of_ones_own_gets_clipping_decay_and_half_precision_as_the_librarys_do() {
    let mut own = Optimizer::custom(Heavy, 0.05).weight_decay(0.01).clip_norm(4.0).clip_value(2.0);
    let mut sgd = Sgd::new(0.05).momentum(0.5).weight_decay(0.01).clip_norm(4.0).clip_value(2.0);
    let (mut got, mut want) = (mixed(), mixed());
    for _ in 0..12 {
        let gradients = (gradient(&got), gradient(&want));
        own.step(&mut got, &gradients.0);
        sgd.step(&mut want, &gradients.1);
    }
    assert_close(&got.0, &want.0.cast::<f64>().to_vec(), 1e-6);
    assert_close(&got.2, &[want.2.item()], 1e-6);
    assert!(got.1 == want.1 && got.1.item() < bf16::ONE && got.3.item() == 5.0);
}

#[test]
fn a_rule_that_gives_a_nan_or_another_shape_changes_nothing() {
    struct Root;

    impl Rule for Root {
        const NAME: &'static str = "root";
        const MOMENTS: usize = 0;

        fn change<T: Float>(&self, step: Step<'_, T>) -> Tensor<T, AnyShape> {
            if step.rate > 1.0 { step.gradient.sum(..).into_shape() } else { step.gradient.sqrt() }
        }
    }

    let (mut model, gradient) = ((scalar(1.0f32), tensor![1.0]), (scalar(4.0), tensor![-4.0]));
    let mut root = Optimizer::custom(Root, 1.0);
    let error = root.try_step(&mut model, &gradient).unwrap_err().to_string();
    assert_eq!(error, "step: cannot update `1`: the rule's step is not finite");
    root.set_learning_rate(2.0);
    let error = root.try_step(&mut model, &gradient).unwrap_err().to_string();
    assert_eq!(error, "step: cannot update `1`: it has shape [1], but the rule gave []");
    assert_eq!((model, root.steps()), ((scalar(1.0), tensor![1.0]), 0));
}

#[test]
fn a_parameter_can_be_left_out_of_decay_by_its_path_or_sizes() {
    let layer = || Dense::<1, 1> { weight: tensor![[8.0]], bias: tensor![8.0] };
    let (mut model, mut zeros) = ([layer(), layer()], [layer(), layer()]);
    zeros.scale_by(0.0);
    let adam = AdamW::new(0.5).weight_decay(1.0);
    adam.exclude_from_decay(|path, sizes| sizes.len() < 2 || path == "1.weight")
        .step(&mut model, &zeros);
    assert_eq!(
        model.map(|layer| [layer.weight.item(), layer.bias.item()]),
        [[4.0, 8.0], [8.0, 8.0]]
    );
}

#[test]
fn a_rate_that_is_set_takes_the_schedules_place() {
    let (mut w, mut sgd) = (scalar(0.0f32), Sgd::new(Schedule::cosine(1.0, 2)));
    sgd.set_learning_rate(4.0);
    (0..3).for_each(|_| sgd.step(&mut w, &scalar(1.0)));
    assert_eq!(w.item(), -12.0);
}

#[test]
#[cfg(feature = "safetensors")]
fn a_saved_optimiser_goes_on_with_the_same_bits() {
    let path = crate::fit::scratch("optimiser").join("run");
    let new = || (mixed(), Optimizer::custom(Heavy, 0.05));
    let step = |(model, heavy): &mut (Mixed, Optimizer<_>)| heavy.step(model, &gradient(model));
    for before in [0, 3] {
        let (mut whole, mut resumed) = (new(), new());
        whole.1.set_learning_rate(0.1);
        (0..before).for_each(|_| step(&mut whole));
        whole.1.save(&path, &whole.0).unwrap();
        resumed.1.load(&path, &mut resumed.0).unwrap();
        (0..5).for_each(|_| [&mut whole, &mut resumed].into_iter().for_each(step));
        assert_eq!((resumed.0, resumed.1.steps()), (whole.0, before + 5));
    }
    let error = Sgd::new(0.1).load(&path, &mut mixed()).unwrap_err().to_string();
    assert!(error.ends_with("it holds the state of heavy, not of sgd"), "{error}");
}
