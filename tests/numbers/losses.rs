use tensor_core::nn;
use tensor_core::prelude::*;

use crate::{assert_relative, vector};

const INFINITY: f64 = f64::INFINITY;

#[test]
fn a_confident_binary_loss_and_its_gradient_keep_their_digits() {
    fn check<T: Float>(logit: f64, tolerance: f64) {
        for (sign, label) in [(1.0, 1.0), (-1.0, 0.0)] {
            let (loss, gradient) = value_and_grad(&vector::<T>(&[sign * logit]), |x| {
                nn::binary_cross_entropy(x, &vector(&[label]))
            });
            assert_relative(&loss, &[(-logit).exp().ln_1p()], tolerance);
            assert_relative(&gradient, &[-sign / (1.0 + logit.exp())], tolerance);
        }
    }
    check::<f32>(17.0, 3e-7);
    check::<f64>(50.0, 1e-15);
    check::<bf16>(5.0, 4e-3);
    check::<f16>(8.0, 5e-4);
}

#[test]
fn a_confident_loss_over_classes_and_its_gradient_keep_their_digits() {
    // Few classes have a kernel of their own.
    for classes in [2, 100] {
        let row = |at_label: f64, elsewhere: f64| {
            let mut row = vec![elsewhere; classes];
            row[1] = at_label;
            row
        };
        let logits = vector::<f32>(&row(24.0, 0.0));
        let (each, all) = ((-24f64).exp(), (classes - 1) as f64 * (-24f64).exp());
        let sparse = value_and_grad(&logits, |x| nn::sparse_cross_entropy(x, &scalar(1)));
        let dense = value_and_grad(&logits, |x| nn::cross_entropy(x, &vector(&row(1.0, 0.0))));
        for (loss, gradient) in [sparse, dense] {
            assert_relative(&loss, &[all], 2e-6);
            assert_relative(&gradient, &row(-all, each), 2e-6);
        }
        let columns = tensor_core::stack_along([&logits, &logits], axis![1]).log_softmax(axis![0]);
        assert_relative(&columns.slice(s![1]), &[-all; 2], 2e-6);
    }
}

#[test]
fn an_infinite_logit_is_a_certainty() {
    let binary = |logits: [f64; 2], labels: [f64; 2]| {
        value_and_grad(&vector::<f32>(&logits), |x| nn::binary_cross_entropy(x, &vector(&labels)))
    };
    for (logit, label) in [(-INFINITY, 0.0), (INFINITY, 1.0)] {
        let (loss, gradient) = binary([logit, 0.0], [label, 1.0]);
        assert_relative(&loss, &[2f64.ln() / 2.0], 2e-7);
        assert_relative(&gradient, &[0.0, -0.25], 0.0);
        assert_eq!(binary([logit, 0.0], [1.0 - label, 1.0]).0.item(), f32::INFINITY);
    }
    assert!(binary([f64::NAN, 0.0], [0.0, 1.0]).0.item().is_nan());

    let logits = tensor![[f32::INFINITY, 0.0], [0.0, 0.0]];
    let sparse = value_and_grad(&logits, |x| nn::sparse_cross_entropy(x, &tensor![0, 1]));
    let dense = value_and_grad(&logits, |x| nn::cross_entropy(x, &tensor![[1.0, 0.0], [0.0, 1.0]]));
    for (loss, gradient) in [sparse, dense] {
        assert_relative(&loss, &[2f64.ln() / 2.0], 2e-7);
        assert_relative(&gradient, &[0.0, 0.0, 0.25, -0.25], 2e-7);
    }
    assert_eq!(logits.softmax(axis![0]), tensor![[1.0, 0.5], [0.0, 0.5]]);
}

#[test]
fn a_loss_that_fits_is_given_though_its_terms_do_not() {
    fn check<T: Float>(error: f64, tolerance: f64) {
        let (loss, gradient) = value_and_grad(&vector::<T>(&[error, 0.0, 0.0, 0.0]), |x| {
            nn::mean_squared_error(x, &vector(&[0.0; 4]))
        });
        assert_relative(&loss, &[error / 4.0 * error], tolerance);
        assert_relative(&gradient, &[error / 2.0, 0.0, 0.0, 0.0], tolerance);
    }
    check::<f16>(300.0, 5e-4);
    check::<f32>(3e19, 5e-7);
    check::<f64>(2e154, 1e-15);

    let logits = tensor![f16: [40000, -40000], [0, -100]];
    assert_eq!(nn::sparse_cross_entropy(&logits, &tensor![1, 0]), scalar(f16::from_f32(40000.0)));
    let targets = tensor![f16: [0, 1], [1, 0]];
    assert_eq!(nn::cross_entropy(&logits, &targets), scalar(f16::from_f32(40000.0)));
}
