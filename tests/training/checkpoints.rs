use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use tensor_core::io::{Archive, Bundle};
use tensor_core::nn::{
    AdamW, Callback, Checkpoint, Dense, Dropout, History, Mode, Monitor, Run, Schedule, Sgd,
    accuracy, fit, sparse_cross_entropy,
};
use tensor_core::prelude::*;
use tensor_workspace::digits;

use crate::fit::{Weight, constant, scratch};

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
