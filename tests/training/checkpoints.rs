use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use tensor_core::io::{Archive, Bundle};
use tensor_core::nn::*;
use tensor_core::prelude::*;
use tensor_workspace::digits;

use crate::fit::{Batch, Weight, batches, changing, constant, scratch};
use crate::variables::Tied;

const FIXTURE: &str = "tests/data/checkpoints/version-1.safetensors";

/// Set in the process that is to be killed, to its checkpoint's path.
const VICTIM: &str = "CHECKPOINT_OF_THE_RUN_TO_KILL";

/// In the process that is to be killed, says so in the middle of the third epoch and waits.
struct AwaitKill;

impl<M> Callback<M> for AwaitKill {
    fn after_step(&mut self, run: &mut Run<'_, M>) -> tensor_core::Result<()> {
        if run.steps() == 12 && env::var_os(VICTIM).is_some() {
            println!("kill me");
            // This returns only if the parent has died.
            _ = std::io::stdin().read(&mut [0]);
            std::process::exit(1);
        }
        Ok(())
    }
}

/// A run with every kind of state: moments, a schedule, shuffling and dropout. Also gives the number
/// of epochs that this call ran.
fn train(checkpoint: &Path, seed: u64) -> (History, usize) {
    let (rng, data, mut epochs) = (&mut Rng::new(seed), digits::test(), 0);
    let mut model = (Dense::<64, 8>::new(rng), Dropout::new(0.2), Dense::<8, 10>::new(rng));
    let mut adam = AdamW::new(Schedule::cosine(0.01, 20)).clip_norm(1.0);
    let data =
        Dataset::from_tensor_slices((data.images, data.labels)).take(40).shuffle(40, 1).batch(8);
    let forward = |model: &(Dense<64, 8>, Dropout, Dense<8, 10>), x: &_, mode: &mut Mode| {
        let hidden: Tensor<f32, shape![None, 8]> = model.0.forward::<shape![None, 64], _>(x);
        model.2.forward(&model.1.forward(&hidden.relu(), mode))
    };
    let history = fit(&mut model, &mut adam, &data, forward, sparse_cross_entropy)
        .epochs(4)
        .metric("accuracy", accuracy)
        .callback(Checkpoint::new(checkpoint).resume())
        .callback(AwaitKill)
        .after_epoch(|_| epochs += 1)
        .run();
    (history.unwrap(), epochs)
}

#[test]
fn a_killed_run_resumes_to_the_same_bits() {
    if let Some(path) = env::var_os(VICTIM) {
        train(path.as_ref(), 0);
        unreachable!("the run is killed before it ends");
    }
    let directory = scratch("kill");
    let (whole, broken) = (directory.join("whole"), directory.join("broken"));
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["a_killed_run_resumes_to_the_same_bits", "--nocapture"])
        .env(VICTIM, &broken)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines();
    let asked = lines.any(|line| line.unwrap().ends_with("kill me"));
    victim.kill().unwrap();
    assert!(!victim.wait().unwrap().success() && asked);

    // Another seed shows that the weights come from the file.
    let ((expected, all), (resumed, rest)) = (train(&whole, 0), train(&broken, 99));
    assert_eq!((resumed, all, rest), (expected, 4, 2));
    assert!(fs::read(whole).unwrap() == fs::read(broken).unwrap());
}

fn resume(path: &Path, w: &mut Weight) -> tensor_core::Result<History> {
    let sgd = &mut Sgd::new(0.125).momentum(0.5);
    constant(w, sgd, &[0.0]).epochs(3).callback(Checkpoint::new(path).resume()).run()
}

#[test]
fn a_checkpoint_of_version_1_resumes() {
    // The file is from two epochs at w = 1, after which w = 7/16 and its velocity is -5/16.
    let (path, mut w) = (scratch("fixture").join("run"), scalar(0.0));
    fs::write(&path, fs::read(FIXTURE).unwrap()).unwrap();
    let history = resume(&path, &mut w).unwrap();
    assert_eq!(history.get("loss").unwrap(), [1.0, 9.0 / 16.0, 49.0 / 256.0]);
    assert_eq!(w.item(), 11.0 / 64.0);
}

/// The first release wrote both files: after two epochs of this run, and after all four.
#[test]
fn a_network_of_the_first_release_resumes_to_where_that_release_went() {
    #[derive(Module)]
    struct Tagger {
        words: Embedding<5, 2>,
        conv: Conv2d<1, 2, 2, 3>,
        norm: LayerNorm<6>,
        dropout: Dropout,
        output: Dense<6, 2>,
    }

    let (rng, path) = (&mut Rng::new(9), scratch("network").join("run"));
    let (norm, dropout) = (LayerNorm::new().epsilon(1e-2), Dropout::new(0.25));
    let mut model = Tagger {
        words: Embedding::new(rng),
        conv: Conv2d::new(rng),
        norm,
        dropout,
        output: Dense::new(rng),
    };
    let logits = |model: &Tagger, x: &Tensor<i64, shape![None, 3]>, mode: &mut Mode| {
        let x = model.conv.forward(&model.words.forward(x).reshape(dims![-1, 1, 3, 2]), VALID);
        let x = model.norm.forward(&x.reshape(dims![-1, 6]));
        model.output.forward(&model.dropout.forward(&x, mode))
    };
    let words = tensor![i64: [0, 1, 2], [3, 4, 0], [1, 1, 3], [2, 0, 4], [4, 3, 3]];
    let data =
        Dataset::from_tensor_slices((words, tensor![i64: 0, 1, 0, 1, 1])).shuffle(5, 1).batch(2);
    fs::write(&path, fs::read("tests/data/checkpoints/network-1.safetensors").unwrap()).unwrap();
    fit(&mut model, &mut AdamW::new(0.05), &data, logits, sparse_cross_entropy)
        .epochs(4)
        .validation(&data)
        .metric("accuracy", accuracy)
        .callback(Checkpoint::new(&path).resume())
        .run()
        .unwrap();
    let open =
        |path: &Path| tensor_core::io::ReadOptions::new().convert(true).open_archive(path).unwrap();
    let (mut got, mut want) =
        (open(&path), open("tests/data/checkpoints/network-1-finished.safetensors".as_ref()));
    for key in want.keys().to_vec() {
        crate::keras::agree(&key, &got.read(&key).unwrap(), &want.read(&key).unwrap());
    }
}

#[test]
fn a_resumed_run_has_the_best_weights_and_the_rate_of_an_unbroken_one() {
    let folder = scratch("restored");
    // The weight's distance from 0.25 is least after the second epoch.
    let run = |name: &str, epochs, stopping: EarlyStopping| {
        let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
        let run = constant(&mut w, &mut sgd, &[0.0]).validation(&batches(&[0.25])).epochs(epochs);
        let run = run.after_epoch(|run| {
            if run.history().epochs() == 2 {
                run.set_learning_rate(0.125);
            }
        });
        let history =
            run.callback(Checkpoint::new(folder.join(name)).resume()).callback(stopping).run()?;
        Ok::<_, tensor_core::Error>((history, w.item()))
    };
    let plain = || EarlyStopping::new(Monitor::lowest("val_loss"), 3);
    let whole = run("whole", 9, plain().restore_best()).unwrap();
    assert_eq!((whole.0.epochs(), whole.1), (5, 0.25));
    for epochs in 1..=5 {
        run(&epochs.to_string(), epochs, plain().restore_best()).unwrap();
        assert_eq!(run(&epochs.to_string(), 9, plain().restore_best()).unwrap(), whole);
    }
    run("without", 4, plain()).unwrap();
    let error = run("without", 9, plain().restore_best()).unwrap_err().to_string();
    assert!(error.starts_with("fit: cannot restore the weights of epoch 2"), "{error}");
}

#[test]
fn a_file_that_does_not_fit_is_refused_and_changes_nothing() {
    let (path, mut fixture) = (scratch("refused").join("run"), Archive::open(FIXTURE).unwrap());
    let tensors = fixture.read_all().unwrap();
    let with = |key: &str, tensor: Tensor<f32, shape![2]>| {
        let others = tensors.clone().into_iter().filter(|(own, _)| own != key);
        let bundle = others.collect::<Bundle>().tensor(key, tensor);
        fixture.metadata().iter().fold(bundle, |bundle, (key, value)| bundle.metadata(key, value))
    };
    let good = || with("extra", Tensor::zeros());
    for (bundle, reason) in [
        (Bundle::new(), "it is not a checkpoint"),
        (good().metadata("tensor-core.checkpoint", 2), "version 2 of the format"),
        (good().metadata("optimizer", "adam"), "the state of adam, not of sgd"),
        (good().metadata("steps", -1), "number of steps"),
        (good().metadata("next_epoch", -1), "next_epoch is not a count"),
        (with("optimizer", Tensor::zeros()), "has shape [2], not [1]"),
        (with("model", Tensor::zeros()), "model"),
    ] {
        bundle.write_safetensors(&path).unwrap();
        let (before, mut w) = (fs::read(&path).unwrap(), scalar(3.0));
        let error = resume(&path, &mut w).unwrap_err().to_string();
        assert!(error.contains(reason) && error.contains("run"), "{error}");
        assert!(w.item() == 3.0 && fs::read(&path).unwrap() == before);
    }
    let error = resume(&path.with_file_name("missing/run"), &mut scalar(3.0)).unwrap_err();
    assert!(error.to_string().ends_with("there is no such directory"));
}

#[test]
fn a_checkpoint_of_the_best_epoch_is_not_overwritten_by_worse_ones() {
    let (path, w, sgd) = (scratch("best").join("run"), &mut scalar(1.0), &mut Sgd::new(0.25));
    let best = Checkpoint::new(&path).best(Monitor::lowest("distance"));
    let run = constant(w, sgd, &[0.0]).metric("distance", |y, _| (y[0] - 0.5).abs()).epochs(5);
    run.callback(best).run().unwrap();
    assert_eq!(Archive::open(path).unwrap().read_module::<Weight>("model").unwrap().item(), 0.25);
}

#[test]
fn a_gradient_that_is_not_finite_leaves_the_model_and_the_file_as_they_were() {
    let (path, mut w, mut saved) =
        (scratch("infinite").join("run"), (scalar(1.0_f32),), Vec::new());
    // The first step lands on 0, where the root is finite and its slope is not.
    let root = |y: &Batch, _: &Batch| y.sum(..).sqrt();
    let error = fit(&mut w, &mut Sgd::new(2.0), &batches(&[0.0]), |w, x, _| x * &w.0, root)
        .epochs(3)
        .callback(Checkpoint::new(&path))
        .after_epoch(|_| saved.push(fs::read(&path).unwrap()))
        .run()
        .unwrap_err();
    let expected = "fit: step 2, in epoch 2: step: cannot update `0`: its gradient holds inf";
    assert_eq!((error.to_string().as_str(), w.0.item()), (expected, 0.0));
    assert!(saved == [fs::read(&path).unwrap()]);
}

type Mixed = (Tied, Tensor<bf16, shape![]>);

/// One epoch with no checkpoint, and then `epochs` with a new optimiser that resumes from `path`.
fn second_call(path: &Path, epochs: usize) -> Mixed {
    let (mut model, data) = ((Tied::new(1.0), scalar(bf16::ONE)), changing());
    let forward = |(tied, half): &Mixed, x: &Batch, mode: &mut Mode| {
        Dropout::new(0.5).forward(x, mode) * &tied.a + &tied.b + half.cast::<f32>()
    };
    if !path.exists() {
        fit(&mut model, &mut Sgd::new(1e-3), &data, forward, mean_squared_error).run().unwrap();
    }
    fit(&mut model, &mut AdamW::new(1e-3), &data, forward, mean_squared_error)
        .epochs(epochs)
        .callback(Checkpoint::new(path).resume())
        .run()
        .unwrap();
    model
}

#[test]
fn a_later_call_with_shared_and_half_precision_weights_resumes_to_the_same_bits() {
    let directory = scratch("later");
    let (whole, broken) = (directory.join("whole"), directory.join("broken"));
    _ = second_call(&whole, 4);
    _ = second_call(&broken, 1);
    let (tied, _) = second_call(&broken, 4);
    assert!(fs::read(&whole).unwrap() == fs::read(broken).unwrap());
    let keys = [
        "history.loss",
        "master.1",
        "model.0.a",
        "model.0.b",
        "model.1",
        "optimizer.0.a",
        "optimizer.1",
    ];
    assert_eq!(Archive::open(whole).unwrap().keys(), keys);
    tied.a.assign(5.0);
    assert_eq!(tied.b.read().item(), 5.0);
}

#[test]
fn a_checkpoint_with_no_master_copy_and_a_state_for_each_field_resumes() {
    let (path, velocity) = (scratch("plain").join("run"), || tensor![0.0_f32]);
    (Bundle::new().module("model", &(Tied::new(8.0), scalar(bf16::from_f32(2.0)))))
        .module(
            "optimizer",
            &(std::collections::BTreeMap::from([("a", velocity()), ("b", velocity())]), velocity()),
        )
        .tensor("history.loss", tensor![f64: 1.0])
        .metadata("tensor-core.checkpoint", 1)
        .metadata("optimizer", "sgd")
        .metadata("steps", 1)
        .write_safetensors(&path)
        .unwrap();
    let mut model = (Tied::new(0.0), scalar(bf16::ZERO));
    let forward = |(tied, half): &Mixed, _: &Batch, _: &mut Mode| tied.loss() + half.cast::<f32>();
    fit(&mut model, &mut Sgd::new(0.5), &batches(&[0.0]), forward, |loss, _| loss.clone())
        .epochs(2)
        .callback(Checkpoint::new(path).resume())
        .run()
        .unwrap();
    assert_eq!((model.0.b.read().item(), model.1.item().to_f32()), (18.0, 1.5));
}

#[test]
fn a_root_mean_square_loss_that_reaches_zero_stays_there() {
    let (path, mut w) = (scratch("root").join("run"), scalar(1.0_f32));
    let root = |y: &Batch, _: &Batch| mean_squared_error(y, &y.zeros_like()).sqrt();
    let history = fit(&mut w, &mut Sgd::new(0.5), &batches(&[0.0]), |w, x, _| x * w, root)
        .epochs(3)
        .callback(Checkpoint::new(&path))
        .run()
        .unwrap();
    assert_eq!((history.get("loss").unwrap(), w.item()), (&[1.0, 0.5, 0.0][..], 0.0));
    assert_eq!(Archive::open(path).unwrap().read_module::<Weight>("model").unwrap().item(), 0.0);
}

#[test]
fn a_later_call_keeps_the_best_checkpoint_of_an_earlier_one() {
    let (path, w, sgd) = (scratch("best twice").join("run"), &mut scalar(1.0), &mut Sgd::new(0.25));
    for _ in 0..2 {
        let best = Checkpoint::new(&path).best(Monitor::lowest("val_loss"));
        constant(w, sgd, &[0.0])
            .validation(&batches(&[0.25]))
            .epochs(3)
            .callback(best)
            .run()
            .unwrap();
    }
    assert_eq!(Archive::open(path).unwrap().read_module::<Weight>("model").unwrap().item(), 0.25);
}

#[test]
fn fit_resumes_from_an_optimisers_own_file() {
    let (path, mut w) = (scratch("own file").join("run"), scalar(1.0));
    Sgd::new(0.125).save(&path, &scalar(0.0f32)).unwrap();
    assert_eq!(resume(&path, &mut w).unwrap().get("loss").unwrap(), [0.0; 3]);
}
