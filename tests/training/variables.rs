//! A `Variable` is one parameter wherever it is, and a write to it is never lost.

use std::collections::BTreeMap;

use tensor_core::nn::{Adam, AdamW, Mode, Sgd, fit, mean_squared_error};
use tensor_core::prelude::*;
use tensor_core::structure::{PairVisitor, Path, VisitorMut};
use tensor_core::{custom_gradient, par_map_fn};

use crate::assert_close;
use crate::fit::{Batch, Weight, batches};

type Shared = Variable<f32, shape![]>;

#[derive(Module)]
pub struct Tied {
    pub a: Shared,
    pub b: Shared,
}

impl Tied {
    pub fn new(value: f32) -> Self {
        let a = Variable::new(value);
        Self { b: a.clone(), a }
    }

    /// Its gradient is `20 w - 180`, so it is least at 9.
    pub fn loss(&self) -> Weight {
        self.a.read().square() + (&self.b - 10.0).square() * 9.0
    }
}

#[test]
fn a_variable_in_two_fields_has_one_gradient() {
    let (_, gradient) = value_and_grad(&Tied::new(1.0), Tied::loss);
    assert_eq!((gradient.a.read().item(), gradient.b.read().item()), (-160.0, -160.0));

    let w = Variable::new(2.0_f32);
    let nested = (vec![w.clone(), w.clone()], scalar(5.0_f32), BTreeMap::from([("w", Some(w))]));
    let (_, gradient) = value_and_grad(&nested, |(list, c, map)| {
        &list[0] * &list[1] * c + map["w"].as_ref().unwrap()
    });
    assert_eq!((gradient.0[1].read().item(), gradient.1.item()), (21.0, 4.0));
}

#[test]
fn a_variable_in_two_fields_takes_one_step() {
    let (mut model, mut adam) = (Tied::new(1.0), Adam::new(0.1));
    for _ in 0..600 {
        let (_, gradient) = value_and_grad(&model, Tied::loss);
        adam.step(&mut model, &gradient);
    }
    assert_close(&model.b.read(), &[9.0], 1e-4);

    // The decay takes a quarter once, and the gradient is clipped to -4 as one number.
    let (mut model, mut sgd) = (Tied::new(1.0), Sgd::new(0.5).weight_decay(0.5).clip_norm(4.0));
    let forward = |model: &Tied, _: &Batch, _: &mut Mode| model.loss();
    fit(&mut model, &mut sgd, &batches(&[0.0]), forward, |loss, _| loss.clone()).run().unwrap();
    assert_close(&model.a.read(), &[2.75], 1e-6);
}

#[test]
fn a_visitor_of_the_callers_changes_a_shared_variable_once() {
    struct Double;

    impl VisitorMut for Double {
        fn tensor<T: Element, S: Shape>(&mut self, _: &Path<'_>, x: &mut Tensor<T, S>) {
            if let Some(x) = (x as &mut dyn std::any::Any).downcast_mut::<Weight>() {
                *x *= 2.0;
            }
        }
    }

    impl PairVisitor for Double {
        fn pair<T: Element, S: Shape>(
            &mut self,
            path: &Path<'_>,
            x: &mut Tensor<T, S>,
            _: &Tensor<T, S>,
        ) {
            self.tensor(path, x);
        }
    }

    let mut model = Tied::new(1.0);
    model.walk_mut(&Path::ROOT, &mut Double);
    model.walk_with(&Tied::new(0.0), &Path::ROOT, &mut Double).unwrap();
    assert_eq!(model.b.read().item(), 4.0);
}

#[test]
fn two_gradients_for_one_variable_are_refused() {
    let (mut model, apart) =
        (Tied::new(1.0), Tied { a: Variable::new(1.0), b: Variable::new(2.0) });
    let error = Sgd::new(1.0).try_step(&mut model, &apart).unwrap_err().to_string();
    assert!(error.contains("at `b`: one shares this `Variable`"), "{error}");
    assert_eq!(model.a.read().item(), 1.0);
}

#[test]
fn a_write_in_a_gradient_is_seen_through_every_field_and_reaches_the_model() {
    let model = Tied::new(3.0);
    let (y, gradient) = value_and_grad(&model, |model| {
        let before = model.a.read();
        model.a.assign(0.0);
        model.a.assign_add(before.square());
        model.b.read()
    });
    assert_eq!([y, gradient.a.read(), model.b.read()].map(|x| x.item()), [9.0, 6.0, 9.0]);
    // What the model was given is a constant, which the next gradient starts from.
    assert_eq!(value_and_grad(&model, Tied::loss).1.a.read().item(), 0.0);
}

#[test]
fn no_write_is_lost_among_gradients_on_several_threads_or_in_a_custom_one() {
    let model = (scalar(1.0_f32), Variable::new(0));
    let counted = |(w, calls): &(Weight, Variable<i32, shape![]>)| {
        calls.assign_add(1);
        w.clone()
    };
    let rows = Tensor::<f32, shape![200]>::zeros();
    drop(par_map_fn(&rows, |_| value_and_grad(&model, counted).0));
    drop(value_and_grad(&model, |model| {
        custom_gradient(model, |model| (counted(model), |g| (g, Variable::new(0))))
    }));
    assert_eq!(model.1.read().item(), 201);
}

/// A weight, and the running mean of its predictions.
type Tracking = (Weight, Shared);

fn tracking((w, mean): &Tracking, x: &Batch, _: &mut Mode) -> Batch {
    let y = x * w;
    mean.assign(mean * 0.5 + y.mean(..).stop_gradient() * 0.5);
    y
}

#[test]
fn running_statistics_reach_the_model_in_fit_and_do_not_decay() {
    // The weight is at its target, and only decays: 8, 4, 2.
    let (mut model, mut adam) =
        ((scalar(8.0), Variable::new(0.0)), AdamW::new(0.5).weight_decay(1.0));
    let flat = |y: &Batch, _: &Batch| y.sum(..) * 0.0;
    fit(&mut model, &mut adam, &batches(&[0.0]), tracking, flat).epochs(3).run().unwrap();
    assert_eq!((model.0.item(), model.1.read().item()), (1.0, 3.0));
}

#[test]
fn a_refused_step_takes_back_its_writes() {
    let (mut model, mut sgd) = ((scalar(8.0), Variable::new(0.0)), Sgd::new(0.25));
    let data = batches(&[0.0, 0.0, f32::NAN]);
    fit(&mut model, &mut sgd, &data, tracking, mean_squared_error).run().unwrap_err();
    assert_eq!((model.0.item(), model.1.read().item()), (4.0, 4.0));
}

#[test]
fn a_nan_written_under_a_finite_loss_is_refused() {
    let mut model = (scalar(8.0), Variable::new(1.0));
    let forward = |(w, spread): &Tracking, x: &Batch, _: &mut Mode| {
        spread.assign((spread - 2.0).sqrt());
        x * w
    };
    let run =
        fit(&mut model, &mut Sgd::new(0.25), &batches(&[0.0]), forward, mean_squared_error).run();
    assert!(run.unwrap_err().to_string().ends_with("wrote NaN to the variable `1`"));
    assert_eq!((model.0.item(), model.1.read().item()), (8.0, 1.0));
}

#[test]
fn a_custom_gradient_gives_a_shared_variable_its_whole_gradient_or_a_share_for_each_field() {
    let whole: fn(Weight) -> Tied = |g| Tied::new(g.item() * 6.0);
    let shares: fn(Weight) -> Tied = |g| Tied { a: (&g * 3.0).into(), b: (g * 3.0).into() };
    for pullback in [whole, shares] {
        let product =
            |model: &Tied| custom_gradient(model, |model| (&model.a * &model.b, pullback));
        assert_eq!(value_and_grad(&Tied::new(3.0), product).1.a.read().item(), 6.0);
    }
}

#[test]
#[cfg(feature = "safetensors")]
fn a_file_with_two_values_for_a_shared_variable_is_refused() {
    use tensor_core::io::{Archive, Bundle};

    let load = |a: f32, b: f32| {
        let bytes =
            Bundle::new().tensor("a", scalar(a)).tensor("b", scalar(b)).encode_safetensors()?;
        Archive::from_bytes(bytes)?.load_module("", &mut Tied::new(0.0))
    };
    assert!(load(f32::NAN, f32::NAN).is_ok());
    assert!(load(1.0, 2.0).unwrap_err().to_string().contains(r#"key "b" differs"#));
}
