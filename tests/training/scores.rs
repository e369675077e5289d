//! `evaluate`, `predict`, metrics that add up, weights, and sampling.

use tensor_core::nn::*;
use tensor_core::prelude::*;

use crate::assert_close;
use crate::fit::{Batch, Weight, batches, constant};

#[test]
fn no_metric_depends_on_the_batch_size() {
    let errors = vec![0.0f32, 0.0, 0.0, 0.0, 10.0].into_tensor();
    let targets = vec![1.0f32, 1.0, 0.0, 1.0, 1.0].into_tensor();
    for size in 1..=5 {
        let data = Dataset::from_tensor_slices((errors.clone(), targets.clone())).batch(size);
        let masked = |x: &Batch, y: &Batch| masked_mean(x, &y.greater(0.0)) * 2.0 + x.mean(..);
        let scores = evaluate(&(), &data, |_, x, _| x.clone(), masked)
            .metric("rmse", |x, _| root_mean_squared_error(x, &x.zeros_like()))
            .metric("precision", precision)
            .metric("recall", recall)
            .metric("own", |x, y| {
                Tally::new([x.sum(..).item().into(), y.sum(..).item().into()], |sums| {
                    sums[0] - sums[1]
                })
            })
            .run()
            .unwrap();
        assert_eq!(
            scores.to_string(),
            "loss 7.0000  rmse 4.4721  precision 1.0000  recall 0.2500  own 6.0000"
        );
    }
}

#[test]
fn fit_adds_up_a_tally_over_each_epoch() {
    let (w, sgd, targets) = (&mut scalar(0.0), &mut Sgd::new(0.0), [0.0, 0.0, 0.0, 0.0, 10.0]);
    let run = constant(w, sgd, &targets).validation(&batches(&targets)).epochs(2);
    let history = run.metric("rmse", root_mean_squared_error).run().unwrap();
    assert_eq!([history.get("rmse"), history.get("val_rmse")], [Some(&[20f64.sqrt(); 2][..]); 2]);
}

#[test]
fn a_confusion_matrix_adds_up_and_prints_under_its_names() {
    let rows = (tensor![[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]], tensor![0, 1, 1]);
    let data = Dataset::from_tensor_slices(rows).batch(2);
    let run = evaluate(&(), &data, |_, x, _| x.clone(), sparse_cross_entropy);
    let scores = run.metric("confusion", confusion_matrix).run().unwrap();
    assert!(scores.get("confusion") == Some(2.0 / 3.0) && scores.confusion("loss").is_none());
    let table = scores.confusion("confusion").unwrap().table(&["cat", "ox"]).to_string();
    assert_eq!(table, "     cat   ox\ncat    1    0\n ox    1    1");
}

#[test]
fn several_outputs_train_on_the_sum_of_their_losses_and_predict_together() {
    let rows = (tensor![1.0, 2.0, 3.0], (tensor![2.0, 4.0, 6.0], tensor![-1.0, -2.0, -3.0]));
    let (data, mut model) =
        (Dataset::from_tensor_slices(rows).batch(2), (scalar(0.0f32), scalar(0.0f32)));
    let forward = |(a, b): &(Weight, Weight), x: &Batch, _: &mut Mode| (x * a, x * b);
    let loss = |p: &(Batch, Batch), y: &(Batch, Batch)| {
        mean_squared_error(&p.0, &y.0) + mean_squared_error(&p.1, &y.1) * 0.5
    };
    let history = fit(&mut model, &mut Sgd::new(0.05), &data, forward, loss)
        .metric("second", |p, y| mean_squared_error(&p.1, &y.1))
        .epochs(20)
        .run()
        .unwrap();
    assert!(history.last("second") < Some(1e-8));
    let (first, second) = predict(&model, &data.map(|(x, _)| x), forward).unwrap();
    assert_close(&first, &[2.0, 4.0, 6.0], 1e-4);
    assert_close(&second, &[-1.0, -2.0, -3.0], 1e-4);
    let error = predict(&model, &data.take(0).map(|(x, _)| x), forward).unwrap_err();
    assert_eq!(error.to_string(), "predict: the data is empty");
}

#[test]
fn an_ignored_label_has_no_loss_and_no_gradient() {
    let (logits, weighted) = (Tensor::<f32, shape![2, 2]>::zeros(), Weighted::new().ignore(-100));
    let (loss, gradient) =
        value_and_grad(&logits, |x| weighted.sparse_cross_entropy(x, &tensor![-100, 1]));
    assert_eq!(
        (loss.item(), loss.count, gradient),
        (2f32.ln(), 1.0, tensor![[0.0, 0.0], [0.5, -0.5]])
    );
    let none = weighted.sparse_cross_entropy(&logits, &tensor![-100, -100]);
    assert_eq!((none.item(), none.count), (0.0, 0.0));
}

#[test]
fn weights_that_do_not_fit_are_refused() {
    let (logits, labels) = (Tensor::<f32, shape![2, 2]>::zeros(), tensor![0, 1]);
    let samples = |weights: &[f32]| Weighted::new().samples(&weights.to_vec().into_tensor());
    for (weighted, cause) in [
        (samples(&[1.0]), "shape [1], which is not the first axes of [2]"),
        (samples(&[1.0, -1.0]), "a weight is negative or not finite"),
        (samples(&[1.0; 2]).classes([1.0; 3]), "there are 2 classes, but weights for 3"),
    ] {
        let error = weighted.try_sparse_cross_entropy(&logits, &labels).unwrap_err().to_string();
        assert!(error.ends_with(cause), "{error}");
    }
    assert!(Weighted::new().ignore(5).try_sparse_cross_entropy(&logits, &tensor![0, 2]).is_err());
    assert!(Weighted::new().ignore(0).try_mean(&logits).is_err());
}

#[test]
fn early_stopping_can_restore_the_best_weights_even_if_it_never_stops() {
    // The weight halves towards 0, so its distance from 0.25 is least after the second epoch.
    for (epochs, weight) in [(1, 0.5), (2, 0.25), (3, 0.25), (9, 0.25)] {
        let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
        let run = constant(&mut w, &mut sgd, &[0.0]).validation(&batches(&[0.25])).epochs(epochs);
        run.callback(EarlyStopping::new(Monitor::lowest("val_loss"), 3).restore_best())
            .run()
            .unwrap();
        assert_eq!(w.item(), weight, "after {epochs} epochs");
    }
}

#[test]
fn a_sampler_draws_each_class_as_often_as_its_settings_say() {
    let logits = tensor![0.2f32, 0.0, 0.5, 0.3].ln().broadcast_to(dims![4000, 4]);
    for (sampler, shares) in [
        (Sampler::new(), [0.2, 0.0, 0.5, 0.3]),
        (Sampler::new().temperature(0.5), [4.0 / 38.0, 0.0, 25.0 / 38.0, 9.0 / 38.0]),
        (Sampler::new().temperature(0.0), [0.0, 0.0, 1.0, 0.0]),
        (Sampler::new().top_k(2), [0.0, 0.0, 0.625, 0.375]),
        (Sampler::new().top_p(0.6), [0.0, 0.0, 0.625, 0.375]),
        (Sampler::new().top_k(2).top_p(0.6), [0.0, 0.0, 1.0, 0.0]),
    ] {
        let drawn = sampler.sample(&logits, &mut Rng::new(0)).one_hot(Const::<4>).mean(axis![0]);
        assert_close(&drawn, &shares, 0.025);
        assert!(drawn.iter().zip(shares).all(|(&drawn, share)| (drawn == 0.0) == (share == 0.0)));
    }
    let rng = &mut Rng::new(0);
    assert_eq!(Sampler::new().sample(&tensor![0.0, f32::INFINITY], rng).item(), 1);
    assert!(
        [f32::NAN, f32::NEG_INFINITY]
            .iter()
            .all(|&x| Sampler::new().try_sample(&scalar(x).reshape(dims![1]), rng).is_err())
    );
    assert!(Sampler::new().top_k(0).try_sample(&tensor![0.0], rng).is_err());
}

#[test]
fn metrics_take_weights_and_an_ignored_label() {
    let weighted = Weighted::new().samples(&tensor![1.0, 3.0, 5.0]);
    assert_eq!(
        weighted.root_mean_squared_error(&tensor![9.0, 0.0, 0.0], &tensor![0.0; 3]).value(),
        3.0
    );
    let (weighted, labels) = (weighted.ignore(-1), tensor![0, 1, -1]);
    assert_eq!(weighted.precision(&tensor![1.0; 3], &labels.cast::<f32>()).value(), 0.75);
    assert_eq!(weighted.top_k_accuracy(&tensor![[2.0, 0.0]; 3], &labels, 1).value(), 0.25);
    assert_eq!(
        weighted.confusion_matrix(&tensor![[2.0, 0.0]; 3], &labels).counts(),
        tensor![u64: [1, 0], [3, 0]]
    );
}
