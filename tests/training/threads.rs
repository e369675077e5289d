use std::sync::Barrier;
use std::thread;

use tensor_core::nn::{Dense, Sgd};
use tensor_core::par_map_fn;
use tensor_core::prelude::*;

#[test]
fn one_thread_trains_a_models_variables_while_another_infers_with_them() {
    let weights = Variable::new(Tensor::<f32, shape![40]>::zeros());
    let turn = Barrier::new(2);
    let seen = thread::scope(|scope| {
        scope.spawn(|| {
            let (mut shared, mut sgd) = (weights.clone(), Sgd::new(1.0));
            for _ in 0..200 {
                turn.wait();
                let (_, gradient) = value_and_grad(&shared, |w| -w.read().sum(..));
                sgd.step(&mut shared, &gradient);
            }
        });
        let infer = |_| {
            turn.wait();
            (&weights * 1.0).to_vec()
        };
        (0..200).map(infer).collect::<Vec<_>>()
    });
    // Each step adds 1 to every weight, so a half-made one would show as a difference.
    for (round, seen) in seen.iter().enumerate() {
        assert!([round, round + 1].iter().any(|&steps| *seen == [steps as f32; 40]), "{seen:?}");
    }
    assert_eq!(weights.read(), Tensor::<f32, shape![40]>::full(200.0));
}

#[test]
fn two_threads_take_gradients_of_one_model_at_once() {
    let layer = &Dense::<8, 8>::new(&mut Rng::new(0));
    thread::scope(|scope| {
        for input in [1.0, 2.0] {
            scope.spawn(move || {
                let x = Tensor::<f32, shape![3, 8]>::full(input);
                for _ in 0..200 {
                    let (_, gradient) = value_and_grad(layer, |layer| layer.forward(&x).sum(..));
                    assert_eq!(gradient.weight, Tensor::<f32, shape![8, 8]>::full(3.0 * input));
                }
            });
        }
    });
}

#[test]
fn a_gradient_has_the_same_bits_in_whatever_order_its_rows_were_computed() {
    let x = Tensor::<f32, _>::random_normal(&mut Rng::new(0), dims![200, 4]);
    let term = |row: Tensor<f32, shape![4]>, w: &Tensor<f32, shape![4]>| (row * w).sin().sum(..);
    let w = tensor![0.1, 0.2, 0.3, 0.4];
    let (_, parallel) = value_and_grad(&w, |w| par_map_fn(&x, |row| term(row, w)).sum(..));
    let (_, backwards) = value_and_grad(&w, |w| {
        let mut terms: Vec<_> = x.axis_iter(axis![0]).rev().map(|row| term(row, w)).collect();
        terms.reverse();
        stack(terms).sum(..)
    });
    assert_eq!(parallel, backwards);
}
