use tensor_core::ErrorKind;
use tensor_core::nn::{Adam, AdamW, Optimizer, Schedule, Sgd, UpdateRule};
use tensor_core::prelude::*;

use crate::assert_close;

/// `want` is where Keras 3.16, with the same settings, ends after five steps in float64. Its betas
/// were given as `np.float64`, because it rounds a Python float to float32.
#[track_caller]
fn assert_follows_keras<R: UpdateRule>(mut optimizer: Optimizer<R>, want: [f64; 3]) {
    let mut model = (tensor![f64: 1.0, -2.0], scalar(0.5f64));
    for _ in 0..5 {
        let (_, gradient) = value_and_grad(&model, |(a, b)| (a * b - 1.0).square().sum(..));
        optimizer.step(&mut model, &gradient);
    }
    assert_close(&model.0, &want[..2], 1e-6);
    assert_close(&model.1, &want[2..], 1e-6);
}

#[test]
fn sgd_follows_keras() {
    assert_follows_keras(Sgd::new(0.125).momentum(0.9), [-1.0491964, -0.8472246, -0.4153727]);
    let decaying = Sgd::new(0.125).weight_decay(0.5).clip_value(1.0);
    assert_follows_keras(decaying, [0.8487244, -1.1930587, -0.105418]);
}

#[test]
fn adam_and_adamw_follow_keras() {
    assert_follows_keras(Adam::new(0.125), [1.590686, -1.4537046, -0.0662108]);
    assert_follows_keras(AdamW::new(0.125), [1.5874404, -1.4495144, -0.0665788]);
    let tuned = Adam::new(0.125).betas(0.5, 0.75).epsilon(0.01).clip_norm(2.0);
    assert_follows_keras(tuned, [1.542955, -1.467818, -0.07379]);
}

#[test]
fn schedules_follow_keras() {
    assert_follows_keras(Sgd::new(Schedule::cosine(0.125, 4)), [0.9147568, -1.7977267, -0.1978489]);
    let halving = Schedule::exponential(0.125, 0.5, 2);
    assert_follows_keras(Sgd::new(halving), [0.899291, -1.8091846, -0.210359]);
}

#[test]
fn a_step_is_in_place_and_leaves_clones_and_integers_alone() {
    let mut model = (Tensor::<f32, shape![100]>::ones(), tensor![7], tensor![f16: 1.0]);
    let (gradient, mut sgd) = (model.clone(), Sgd::new(0.25));
    sgd.step(&mut model, &gradient);
    let address = model.0.as_slice().unwrap().as_ptr();
    sgd.step(&mut model, &gradient);
    assert_eq!(model.0.as_slice().unwrap().as_ptr(), address);
    assert_eq!(model, (Tensor::full(0.5), tensor![7], tensor![f16: 0.5]));
    assert_eq!(gradient.0, Tensor::<f32, shape![100]>::ones());
}

#[test]
fn a_parameter_large_enough_to_be_split_is_updated_throughout() {
    let mut model = Tensor::<f32, shape![300_000]>::zeros();
    let gradient = Tensor::random_uniform(&mut Rng::new(0), 1.0..2.0, model.dims());
    Adam::new(0.5).step(&mut model, &gradient);
    // Adam's first step is the learning rate, whatever the gradient's size.
    assert!((model + 0.5).abs().max(..).item() < 1e-4);
}

#[test]
fn a_gradient_too_large_to_square_in_f32_is_still_clipped() {
    let mut model = tensor![0.0, 0.0];
    Sgd::new(1.0).clip_norm(5.0).step(&mut model, &tensor![3e30, -4e30]);
    assert_close(&model, &[-3.0, 4.0], 1e-6);
}

#[test]
fn a_refused_step_changes_nothing() {
    let ones = |len: usize| vec![1.0f32; len].into_tensor();
    let (mut model, mut adam) = (vec![ones(2), ones(3)], Adam::new(0.1));
    let error = adam.try_step(&mut model, &vec![ones(2), ones(4)]).unwrap_err();
    assert_eq!(error.to_string(), "step: `1` has shape [3], but its gradient has shape [4]");
    assert!(adam.try_step(&mut model, &vec![ones(2)]).is_err());
    assert_eq!((&model, adam.steps()), (&vec![ones(2), ones(3)], 0));

    adam.step(&mut model, &vec![ones(2), ones(3)]);
    for mut other in [vec![ones(2)], vec![ones(2), ones(5)], vec![ones(2), ones(3), ones(1)]] {
        let gradient = other.clone();
        let error = adam.try_step(&mut other, &gradient).unwrap_err();
        assert!(error.to_string().contains("each model needs an optimiser of its own"));
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    let adam = || Adam::new(0.1);
    let rates = [Adam::new(-1.0), Adam::new(f64::NAN)];
    let others = [adam().betas(1.0, 0.5), adam().epsilon(0.0), adam().clip_norm(0.0)];
    for mut adam in rates.into_iter().chain(others) {
        let error = adam.try_step(&mut tensor![1.0], &tensor![1.0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Value);
    }
}

#[test]
fn a_gradient_that_is_not_finite_is_refused_by_name() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for mut adam in
            [Adam::new(0.1), Adam::new(0.1).clip_norm(1.0), Adam::new(0.1).clip_value(1.0)]
        {
            let mut model = (tensor![1.0], Tensor::<f32, shape![100]>::ones());
            let (before, mut gradient) = (model.clone(), model.clone());
            gradient.1[77] = bad;
            let error = adam.try_step(&mut model, &gradient).unwrap_err().to_string();
            assert_eq!(error, format!("step: cannot update `1`: its gradient holds {bad}"));
            assert_eq!((model, adam.steps()), (before, 0));
        }
    }
}

#[test]
fn a_step_that_would_overflow_is_refused_and_a_large_one_is_not() {
    fn stepped<T: Float, R: UpdateRule>(
        mut optimizer: Optimizer<R>,
        x: f64,
        g: f64,
    ) -> (bool, f64) {
        let mut x = scalar(T::from_f64(x));
        let outcome = optimizer.try_step(&mut x, &scalar(T::from_f64(g)));
        (outcome.is_err_and(|error| error.to_string().contains("overflows")), x.item().to_f64())
    }

    assert_eq!(stepped::<f32, _>(Sgd::new(1e10), 1.0, 1e30), (true, 1.0));
    assert_eq!(stepped::<f32, _>(Adam::new(0.1), 1.0, 1e25), (true, 1.0));
    assert_eq!(stepped::<f16, _>(Sgd::new(1.0), 64000.0, -4096.0), (true, 64000.0));
    assert_eq!(stepped::<f16, _>(Sgd::new(1.0), 64000.0, 4096.0), (false, 59904.0));
    assert_eq!(stepped::<f64, _>(Sgd::new(1.0).clip_norm(2.0), 0.0, 2f64.powi(900)), (false, -2.0));
    let infinite = f64::NEG_INFINITY;
    assert_eq!(stepped::<f32, _>(AdamW::new(0.1), infinite, 0.0), (false, infinite));
}

#[test]
fn only_a_parameter_that_the_loss_reaches_decays_or_keeps_its_momentum() {
    let ones = Tensor::<f32, shape![50]>::ones;
    let (mut model, mut adam) = ([ones(), ones(), ones()], AdamW::new(0.5).weight_decay(1.0));
    for _ in 0..3 {
        let (_, gradient) = value_and_grad(&model, |[flat, frozen, _unused]| {
            (flat * 0.0 + frozen.stop_gradient()).sum(..)
        });
        assert_eq!(gradient[1], ones() * 0.0);
        adam.step(&mut model, &gradient);
    }
    assert_eq!(model, [ones() * 0.125, ones(), ones()]);

    // Each is reached on every other step, and its velocity waits in between: -1, then -1.5.
    let (mut model, mut sgd) = ([scalar(0.0_f32), scalar(0.0)], Sgd::new(1.0).momentum(0.5));
    for step in 0..4 {
        let (_, gradient) = value_and_grad(&model, |model| model[step % 2].clone());
        sgd.step(&mut model, &gradient);
    }
    assert_eq!(model, [scalar(-2.5), scalar(-2.5)]);
}

#[test]
fn what_is_added_to_the_gradient_of_an_unreached_parameter_is_applied() {
    type Wide = Tensor<f32, shape![50]>;
    let changes: [fn(&mut Wide); 5] = [
        |g| *g += 1.0,
        |g| *g = g.clone() + 1.0,
        |g| g[0] = 1.0,
        |g| g.as_mut_slice().fill(1.0),
        |g| g.assign_slice(s![:1], 1.0),
    ];
    for change in changes {
        let mut model = (scalar(0.0_f32), Wide::zeros());
        let (_, mut gradient) = value_and_grad(&model, |model| model.0.clone());
        change(&mut gradient.1);
        Sgd::new(1.0).step(&mut model, &gradient);
        assert_eq!(model.1[0], -1.0);
    }
}

#[test]
fn half_precision_weights_keep_small_steps() {
    fn minimised<T: Float, R: UpdateRule>(mut optimizer: Optimizer<R>) -> f64 {
        let mut x = scalar(T::from_f64(1.0));
        for _ in 0..1000 {
            let (_, gradient) = value_and_grad(&x, |x| x.square());
            optimizer.step(&mut x, &gradient);
        }
        x.item().to_f64()
    }

    let wide = minimised::<f64, _>(Adam::new(0.001));
    assert!(wide < 0.3 && (minimised::<bf16, _>(Adam::new(0.001)) - wide).abs() < 2e-3);
    assert!((minimised::<f16, _>(Sgd::new(1e-4)) - 0.9998_f64.powi(1000)).abs() < 5e-4);
}

#[test]
fn a_half_precision_weight_that_is_set_between_steps_goes_on_from_there() {
    let mut x = Tensor::<bf16, shape![300_000]>::ones();
    let (gradient, mut sgd) = (x.clone(), Sgd::new(1.0 / 1024.0));
    (0..2).for_each(|_| sgd.step(&mut x, &gradient));
    x[0] = bf16::from_f32(0.5);
    (0..2).for_each(|_| sgd.step(&mut x, &gradient));
    assert_eq!([x[0], x[299_999]].map(bf16::to_f32), [0.5 - 1.0 / 512.0, 1.0 - 1.0 / 256.0]);
}

#[test]
fn an_unreached_parameter_does_not_decay_when_gradients_are_scaled_or_added_up() {
    fn check<S: Shape>(ones: Tensor<f32, S>, changes: &[fn(Tensor<f32, S>) -> Tensor<f32, S>]) {
        for (at, change) in changes.iter().enumerate() {
            let mut model = (scalar(1.0_f32), ones.clone());
            let (_, (first, second)) = value_and_grad(&model, |model| model.0.clone());
            Sgd::new(1.0).weight_decay(0.5).step(&mut model, &(first, change(second)));
            assert_eq!(model, (scalar(-0.5), ones.clone()), "change {at}");
        }
    }
    macro_rules! check {
        ($($shape:ty),*) => {$(
            check(Tensor::<f32, $shape>::ones(), &[
                |g| g * 0.5,
                |g| (&g + &g) / 2.0,
                |g| -g.clip(-1.0, 1.0),
                |g| {
                    let mut sum = Tensor::zeros();
                    sum += &g;
                    sum /= 4.0;
                    sum
                },
            ]);
        )*};
    }
    check!(shape![2], shape![500]);
}

#[test]
fn a_step_that_a_gradient_would_have_to_follow_is_refused() {
    for tracks_model in [true, false] {
        let outcome = tensor_core::try_value_and_grad(&scalar(3.0_f32), |x| {
            let (mut model, mut gradient) = (x.clone(), scalar(1.0));
            if !tracks_model {
                core::mem::swap(&mut model, &mut gradient);
            }
            Sgd::new(0.25).try_step(&mut model, &gradient).map(|()| model + x)
        });
        assert!(outcome.unwrap_err().to_string().contains("cannot follow an optimiser"));
    }
}
