use std::path::{Path, PathBuf};

use tensor_core::nn::{
    Callback, EarlyStopping, Fit, Monitor, Run, Sgd, TensorBoard, fit, mean_squared_error,
};
use tensor_core::prelude::*;
use tensor_core::{ErrorKind, Result};

pub type Weight = Tensor<f32, shape![]>;
pub type Batch = Tensor<f32, shape![None]>;

/// Inputs of 1, whose targets are `targets`, in batches of 2.
pub fn batches(targets: &[f32]) -> Dataset<(Batch, Batch)> {
    let (ones, targets) = (vec![1.0; targets.len()].into_tensor(), targets.to_vec().into_tensor());
    Dataset::from_tensor_slices((ones, targets)).batch(2)
}

/// Fits the constant `w`. With the one target 0, the loss is its square and the gradient `2 * w`.
pub fn constant<'a>(
    w: &'a mut Weight,
    sgd: &'a mut Sgd,
    targets: &[f32],
) -> Fit<'a, Weight, Batch, Batch, Batch, f32> {
    fit(w, sgd, &batches(targets), |w, x, _| x * w, mean_squared_error)
}

/// An empty directory under the build's own.
pub fn scratch(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("training").join(name);
    _ = std::fs::remove_dir_all(&directory);
    std::fs::create_dir_all(&directory).unwrap();
    directory
}

#[test]
fn the_history_has_each_epochs_training_and_validation_values() {
    let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
    let history = constant(&mut w, &mut sgd, &[0.0])
        .epochs(2)
        .metric("first", |predictions, _| predictions[0])
        .validation(&batches(&[1.0]))
        .run()
        .unwrap();
    let expected: [(_, &[f64]); 4] = [
        ("loss", &[1.0, 0.25]),
        ("first", &[1.0, 0.5]),
        ("val_loss", &[0.25, 0.5625]),
        ("val_first", &[0.5, 0.25]),
    ];
    assert_eq!(history.iter().collect::<Vec<_>>(), expected);
    assert_eq!((w.item(), sgd.steps()), (0.25, 2));
}

#[test]
fn a_short_last_batch_counts_for_its_size() {
    let history = constant(&mut scalar(0.0), &mut Sgd::new(0.0), &[1.0, 1.0, 4.0]).run().unwrap();
    assert_eq!(history.last("loss"), Some(6.0));
}

#[test]
fn only_training_passes_are_random_and_each_has_new_numbers() {
    let drawn = std::cell::RefCell::new(Vec::new());
    let (mut w, mut sgd, data) = (scalar(0.0f32), Sgd::new(0.0), batches(&[0.0]));
    let forward = |w: &Weight, x: &Batch, mode: &mut tensor_core::nn::Mode| {
        drawn.borrow_mut().push(mode.rng().map(|rng| rng.uniform(0..u64::MAX)));
        x * w
    };
    fit(&mut w, &mut sgd, &data, forward, mean_squared_error)
        .validation(&data)
        .epochs(2)
        .run()
        .unwrap();
    assert!(
        matches!(drawn.borrow()[..], [Some(first), None, Some(second), None] if first != second)
    );
}

#[test]
fn a_nan_loss_stops_the_run_before_its_step_is_applied() {
    let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
    let error = constant(&mut w, &mut sgd, &[0.0, 0.0, 0.0, 0.0, f32::NAN]).run().unwrap_err();
    assert!(error.to_string().starts_with("fit: step 3, in epoch 1: the loss is NaN"), "{error}");
    assert_eq!(w.item(), 0.25);
}

#[test]
fn early_stopping_waits_for_its_patience() {
    // The weight halves towards 0, so its distance from 0.25 is least after the second epoch.
    let stopped_after = |monitor, patience| {
        let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
        let run = constant(&mut w, &mut sgd, &[0.0]).validation(&batches(&[0.25])).epochs(9);
        run.callback(EarlyStopping::new(monitor, patience)).run().map(|history| history.epochs())
    };
    assert_eq!(stopped_after(Monitor::lowest("val_loss"), 3).unwrap(), 5);
    assert_eq!(stopped_after(Monitor::highest("loss"), 0).unwrap(), 2);
    assert_eq!(stopped_after(Monitor::lowest("loss"), 1).unwrap(), 9);
    assert_eq!(stopped_after(Monitor::lowest("loss").min_delta(0.1), 1).unwrap(), 4);
    let error = stopped_after(Monitor::lowest("los"), 1).unwrap_err().to_string();
    assert_eq!(error, r#"fit: cannot monitor "los"; there are only ["loss", "val_loss"]"#);
}

#[test]
fn callbacks_see_each_point_of_a_run_and_can_stop_it_within_an_epoch() {
    struct Log(String);

    impl Callback<Weight> for Log {
        fn before_run(&mut self, _: &mut Run<'_, Weight>) -> Result<()> {
            self.0 += "run";
            Ok(())
        }

        fn after_step(&mut self, run: &mut Run<'_, Weight>) -> Result<()> {
            self.0 += &format!(" {}", run.model().item());
            if run.steps() == 3 {
                run.stop();
            }
            Ok(())
        }
    }

    let (mut w, mut sgd, mut log) = (scalar(1.0), Sgd::new(0.25), Log(String::new()));
    let run = constant(&mut w, &mut sgd, &[0.0; 4]).epochs(5).callback(&mut log);
    let history = run.after_epoch(|run| *run.model_mut() = scalar(8.0)).run().unwrap();
    assert_eq!((log.0.as_str(), history.epochs()), ("run 0.5 0.25 4", 1));
}

#[test]
fn empty_data_repeated_names_and_bad_batches_are_errors() {
    let (w, sgd) = (&mut scalar(1.0), &mut Sgd::new(0.25));
    assert_eq!(
        constant(w, sgd, &[]).run().unwrap_err().to_string(),
        "fit: the training data is empty"
    );
    let error = constant(w, sgd, &[0.0]).metric("loss", |_, _| 0.0).run().unwrap_err();
    assert_eq!(error.to_string(), r#"fit: two values are named "loss""#);
    let broken = batches(&[0.0]).shuffle(0, 0);
    let error = constant(w, sgd, &[0.0]).validation(&broken).run().unwrap_err();
    assert!(error.to_string().starts_with("fit: validation: shuffle"), "{error}");
}

/// `.ci/steps/tensorboard` reads this test's log with TensorBoard's own reader.
#[test]
fn the_tensorboard_log_has_a_record_for_its_version_and_each_epoch() {
    let directory =
        std::env::var_os("TENSORBOARD_LOG").map_or_else(|| scratch("log"), PathBuf::from);
    let (w, sgd) = (&mut scalar(1.0), &mut Sgd::new(0.25));
    let run = constant(w, sgd, &[0.0]).validation(&batches(&[1.0])).epochs(3);
    run.callback(TensorBoard::new(&directory)).run().unwrap();

    let file = std::fs::read_dir(&directory).unwrap().next().unwrap().unwrap().path();
    let (bytes, mut at, mut records) = (std::fs::read(&file).unwrap(), 0, 0);
    while let Some(length) = bytes[at..].first_chunk() {
        (at, records) = (at + 16 + u64::from_le_bytes(*length) as usize, records + 1);
    }
    assert_eq!((records, at), (4, bytes.len()));

    let error = constant(w, sgd, &[0.0]).callback(TensorBoard::new(file)).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

/// Trains for `epochs` more, and gives each step's input and a number from its generator.
fn seen(
    w: &mut Weight,
    sgd: &mut Sgd,
    data: &Dataset<(Batch, Batch)>,
    epochs: usize,
) -> Vec<(f32, u64)> {
    let seen = std::cell::RefCell::new(Vec::new());
    let forward = |w: &Weight, x: &Batch, mode: &mut tensor_core::nn::Mode| {
        seen.borrow_mut().push((x[0], mode.rng().unwrap().uniform(0..u64::MAX)));
        x * w
    };
    fit(w, sgd, data, forward, mean_squared_error).epochs(epochs).run().unwrap();
    seen.into_inner()
}

/// Inputs that are shuffled and jittered anew in each epoch.
pub fn changing() -> Dataset<(Batch, Batch)> {
    let inputs = Dataset::range(0..6).shuffle(6, 1).with_rng(2);
    inputs.map(|(n, mut rng)| (n as f32 + rng.uniform(0.0..1.0_f32), 1.0_f32)).batch(1)
}

#[test]
fn calls_of_fit_with_one_optimiser_add_up_to_one_long_call() {
    let (data, w, sgd) = (changing(), &mut scalar(1.0), &mut Sgd::new(0.01));
    let calls = [seen(w, sgd, &data, 1), seen(w, sgd, &data, 2), seen(w, sgd, &changing(), 1)];
    let whole = seen(&mut scalar(1.0), &mut Sgd::new(0.01), &data, 4);
    assert_eq!(calls.concat(), whole);
    let inputs = (0..4).flat_map(|epoch| data.epoch(epoch)).map(|batch| batch.unwrap().0[0]);
    assert!(inputs.eq(whole.iter().map(|step| step.0)));
}

#[test]
fn a_pipeline_that_is_built_again_on_one_source_goes_on_to_the_next_epoch() {
    let (source, w) = (Dataset::range(0..6), &mut scalar(1.0));
    let build = || source.shuffle(6, 1).map(|n| (n as f32, 1.0_f32)).batch(1).prefetch(1);
    for epoch in 0..3 {
        let steps = seen(w, &mut Sgd::new(0.01), &build(), 1);
        let inputs = build().epoch(epoch).map(|batch| batch.unwrap().0[0]);
        assert!(inputs.eq(steps.iter().map(|step| step.0)), "epoch {epoch}");
    }
}

#[test]
fn a_new_optimiser_goes_on_to_the_next_epoch_and_new_random_numbers() {
    let (data, w) = (changing(), &mut scalar(1.0));
    let [first, second] = [0.01, 0.001].map(|rate| seen(w, &mut Sgd::new(rate), &data, 1));
    assert!(data.epoch(1).map(|batch| batch.unwrap().0[0]).eq(second.iter().map(|step| step.0)));
    assert!(first.iter().all(|old| second.iter().all(|new| old.1 != new.1)));
}
