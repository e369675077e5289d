//! Freezes timm/resnet18.a1_in1k, trains a new head on labelled images, and prints the confusion matrix.
//!
//! `cargo run --release --manifest-path examples/finetune/Cargo.toml [-- FOLDER]`

#[allow(dead_code, reason = "the other examples also draw the digits")]
#[path = "../../../tests/support/digits.rs"]
mod digits;
#[path = "../../minilm/src/hub.rs"]
mod hub;
mod images;
mod resnet;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use images::Images;
use resnet::{FEATURES, Maps, ResNet};
use tensor_core::io;
use tensor_core::nn::{
    Adam, BatchNorm, Mode, Progress, Schedule, accuracy, confusion_matrix, evaluate, fit, predict,
    sparse_cross_entropy,
};
use tensor_core::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const REPOSITORY: &str = "timm/resnet18.a1_in1k";
const WEIGHTS: &str = "model.safetensors";
const BATCH: usize = 32;
const HEAD_EPOCHS: usize = 20;

const USAGE: &str = "\
usage: finetune [FOLDER] [--size PIXELS] [--thaw EPOCHS] [--model DIR] [--save FILE]

FOLDER   has a folder of PNG or JPEG images for each class; without it, the handwritten digits
--size   the side that images are resized to: 224 for a folder, and 64 for the digits
--thaw   afterwards trains the network's last stage too, for so many epochs
--model  reads model.safetensors from DIR, and downloads nothing
--save   writes the whole classifier as safetensors";

#[derive(Module)]
struct Classifier {
    resnet: ResNet,
    norm: BatchNorm<FEATURES>,
    // The folder gives the number of classes, so the last layer has a size that `Dense` cannot.
    weight: Tensor<f32, shape![FEATURES, None]>,
    bias: Tensor<f32, shape![None]>,
}

type Logits = Tensor<f32, shape![None, None]>;

impl Classifier {
    fn head(&self, features: &Tensor<f32, shape![None, FEATURES]>, mode: &mut Mode) -> Logits {
        self.norm.forward(features, mode).matmul(&self.weight) + &self.bias
    }

    fn logits(&self, images: &Maps<3>, mode: &mut Mode) -> Logits {
        self.head(&self.resnet.features(images), mode)
    }
}

#[derive(Default)]
struct Options {
    folder: Option<PathBuf>,
    size: Option<usize>,
    thaw: usize,
    model: Option<PathBuf>,
    save: Option<PathBuf>,
}

impl Options {
    fn parse() -> Option<Self> {
        let (mut options, mut arguments) = (Self::default(), env::args_os().skip(1));
        while let Some(argument) = arguments.next() {
            match argument.to_string_lossy().as_ref() {
                "--size" => {
                    options.size =
                        Some(arguments.next()?.to_str()?.parse().ok().filter(|&size| size > 0)?)
                }
                "--thaw" => options.thaw = arguments.next()?.to_str()?.parse().ok()?,
                "--model" => options.model = Some(arguments.next()?.into()),
                "--save" => options.save = Some(arguments.next()?.into()),
                other if other.starts_with('-') || options.folder.is_some() => return None,
                _ => options.folder = Some(argument.into()),
            }
        }
        Some(options)
    }
}

fn finetune(options: Options) -> Result<()> {
    let Images { names, train, test } = match &options.folder {
        Some(folder) => Images::folder(folder, options.size.unwrap_or(224))?,
        None => Images::digits(options.size.unwrap_or(64)),
    };
    let read = |path: &Path| Ok(io::read_module(path)?);
    let mut model = Classifier {
        resnet: options
            .model
            .map_or_else(|| hub::fetch(WEIGHTS, read), |folder| read(&folder.join(WEIGHTS)))?,
        norm: BatchNorm::new().momentum(0.8),
        weight: Tensor::zeros_of(dims![FEATURES, names.len()]),
        bias: Tensor::zeros_of(dims![names.len()]),
    };
    println!("{}", model.summary().to_string().lines().last().unwrap_or_default());

    // What is frozen gives the same features in every epoch, so they are worked out once.
    let features =
        |model: &Classifier,
         (images, labels): &(Maps<3>, Tensor<i64, shape![None]>),
         _: &mut Mode| { (model.resnet.features(images), labels.clone()) };
    let (features, labels) = predict(&model, &train.batch(BATCH), features)?;
    let count = labels.len();
    let rows = Dataset::from_tensor_slices((features, labels)).shuffle(count, 0).batch(BATCH);
    let falling = |rate, epochs: usize| {
        Schedule::cosine(rate, epochs.saturating_mul(count.div_ceil(BATCH)) as u64)
    };
    fit(
        &mut model,
        &mut Adam::new(falling(0.003, HEAD_EPOCHS)),
        &rows,
        Classifier::head,
        sparse_cross_entropy,
    )
    .epochs(HEAD_EPOCHS)
    .metric("accuracy", accuracy)
    .callback(Progress::new())
    .run()?;

    model.resnet.layer4.thaw();
    let batches = train.shuffle(8 * BATCH, 0).batch(BATCH);
    fit(
        &mut model,
        &mut Adam::new(falling(3e-4, options.thaw)),
        &batches,
        Classifier::logits,
        sparse_cross_entropy,
    )
    .epochs(options.thaw)
    .metric("accuracy", accuracy)
    .callback(Progress::new())
    .run()?;
    if let Some(path) = options.save {
        io::write_module(path, &model)?;
    }

    let scores = evaluate(&model, &test.batch(BATCH), Classifier::logits, sparse_cross_entropy)
        .metric("confusion", confusion_matrix)
        .run()?;
    let confusion = scores.confusion("confusion").ok_or("no confusion matrix")?;
    println!("\nlabels down, guesses across\n{}\n", confusion.table(&names));
    println!("test accuracy {:.4}", confusion.accuracy());
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = Options::parse().ok_or(USAGE.into()).and_then(finetune) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}");
    ExitCode::FAILURE
}
