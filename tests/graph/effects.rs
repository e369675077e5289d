//! A graph cannot draw numbers or write to a `Variable` again, so a trace refuses both.

use std::panic::catch_unwind;
use std::thread;

use tensor_core::nn::{Dropout, Mode, Sgd};
use tensor_core::prelude::*;
use tensor_core::{ErrorKind, par_map_fn, trace};

type Four = Tensor<f32, shape![4]>;

#[track_caller]
fn assert_refused(expected: &str, function: impl FnOnce(&Four) -> Four) {
    let error = trace(&Four::ones(), function).expect_err("the trace is refused");
    assert_eq!(error.kind(), ErrorKind::Record);
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn every_way_to_draw_random_numbers_is_refused() {
    let rng = &mut Rng::new(0);
    assert_refused("`random_normal` drew", |x| x + Four::random_normal(rng, dims![4]));
    assert_refused("`random_uniform` drew", |x| x + Four::random_uniform(rng, 0.0..1.0, dims![4]));
    assert_refused("`uniform` drew", |x| x * Rng::new(1).uniform(0.0..1.0_f32));
    assert_refused("`shuffle` drew", |x| {
        let mut order = [0, 1, 2, 3];
        rng.shuffle(&mut order);
        x.gather(order, axis![0])
    });
    assert_refused("`uniform` drew", |x| {
        par_map_fn(x, |entry| entry * Rng::new(1).uniform(0.0..1.0_f32))
    });
    #[cfg(feature = "rand")]
    {
        use rand::{RngExt, distr::StandardUniform};
        assert_refused("`Rng` drew", |x| x * rng.random::<f32>());
        assert_refused("`random_from` drew", |x| {
            x + Four::random_from(rng, StandardUniform, dims![4])
        });
    }
}

#[test]
fn dropout_in_training_is_refused_on_an_input_or_a_weight() {
    let (dropout, mode) = (Dropout::new(0.5), &mut Mode::training(1));
    assert_refused("`Dropout` drew", |x| dropout.forward(x, mode));
    assert_refused("`Dropout` drew", |x| x * dropout.forward(&Four::ones(), mode));
}

#[test]
fn a_write_to_an_outside_variable_is_refused() {
    let count = Variable::new(0.0_f32);
    let writes: [(_, &dyn Fn()); 3] = [
        ("`assign_add` wrote to an outside", &|| count.assign_add(1.0)),
        ("`assign` wrote to an outside", &|| count.assign(1.0)),
        ("wrote to an outside", &|| Sgd::new(0.1).step(&mut count.clone(), &Variable::new(1.0))),
    ];
    for (expected, write) in writes {
        assert_refused(expected, |x| {
            write();
            x * &count
        });
    }
    let error = trace(&count, |input| {
        input.assign_add(1.0);
        input.read()
    });
    assert!(error.unwrap_err().to_string().contains("wrote to an outside"));
}

#[test]
fn a_variable_of_the_functions_own_may_be_written() {
    let graph = trace(&Four::ones(), |x| {
        let scale = Variable::new(1.0_f32);
        scale.assign_add(2.0);
        x * scale
    });
    assert!(graph.unwrap().to_string().contains("mul(input, 3.0)"));
}

#[test]
fn other_threads_and_earlier_traces_do_not_spoil_a_trace() {
    let count = Variable::new(0);
    let work = || count.assign_add(Rng::new(0).uniform(1..2));
    assert!(catch_unwind(|| trace(&Four::ones(), |_| -> Four { panic!("{:?}", work()) })).is_err());
    let graph = trace(&Four::ones(), |x| {
        thread::scope(|scope| scope.spawn(work).join().unwrap());
        x * 2.0
    });
    assert!(graph.is_ok() && count.read().item() == 2);
}
