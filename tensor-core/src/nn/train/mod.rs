//! The training loop.

mod callback;
#[cfg(feature = "safetensors")]
mod checkpoint;
mod history;
#[cfg(feature = "std")]
mod progress;
#[cfg(feature = "std")]
mod tensorboard;
mod weights;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use callback::AfterEpoch;
pub use callback::{Callback, EarlyStopping, Run};
#[cfg(feature = "safetensors")]
pub use checkpoint::Checkpoint;
pub use history::{History, Monitor};
use weights::{Undo, fingerprint};
#[cfg(feature = "std")]
pub use {progress::Progress, tensorboard::TensorBoard};

use super::{Mode, Optimizer, UpdateRule};
use crate::data::Dataset;
use crate::element::{Element, Float, Real, cast};
use crate::error::{Error, ErrorKind, Result};
use crate::grad::try_value_and_grad;
use crate::random::Rng;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Module, Path, Structure, Visitor};
use crate::tensor::{IntoTensor, Tensor, TensorBase};

/// Sets up the training of `model` on `data`, whose elements are batches of inputs and labels.
///
/// `forward` gives the predictions for a batch of inputs, and `loss` compares them with its labels.
/// Nothing happens until [`Fit::run`].
///
/// A later call goes on to the data's next [`epoch`](Dataset::epoch), with new shuffles and random
/// numbers, if it has the same optimiser, or the same dataset and the weights that a call left.
///
/// ```
/// use tensor_core::nn::{Dense, Sgd, fit, mean_squared_error};
/// use tensor_core::prelude::*;
///
/// let (x, y) = (tensor![[0.0], [1.0], [2.0]], tensor![[1.0], [3.0], [5.0]]);
/// let data = Dataset::from_tensor_slices((x, y)).batch(3);
/// let (mut line, mut sgd) = (Dense::<1, 1>::new(&mut Rng::new(0)), Sgd::new(0.2));
/// let history = fit(&mut line, &mut sgd, &data, |line, x, _| line.forward(x), mean_squared_error)
///     .epochs(200)
///     .run()?;
/// assert!(history.last("loss") < Some(1e-6) && (line.weight.item() - 2.0).abs() < 1e-2);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[doc(alias = "train")]
pub fn fit<'a, M: Module, R: UpdateRule, X, Y: Structure, P, T: Float>(
    model: &'a mut M,
    optimizer: &'a mut Optimizer<R>,
    data: &Dataset<(X, Y)>,
    forward: impl Fn(&M, &X, &mut Mode) -> P + 'a,
    loss: impl Fn(&P, &Y) -> Tensor<T, ()> + 'a,
) -> Fit<'a, M, X, Y, P, T> {
    Fit {
        run: Run::new(model, optimizer),
        data: data.clone(),
        validation: None,
        forward: Box::new(forward),
        loss: Box::new(loss),
        metrics: Vec::new(),
        callbacks: Vec::new(),
        seed: 0,
    }
}

/// A training run that [`fit`] has set up: of a model `M`, on inputs `X` and labels `Y`, with
/// predictions `P` and a loss in `T`.
#[must_use = "nothing is trained until `run` is called"]
pub struct Fit<'a, M, X, Y, P, T: Float> {
    run: Run<'a, M>,
    data: Dataset<(X, Y)>,
    validation: Option<Dataset<(X, Y)>>,
    forward: Box<dyn Fn(&M, &X, &mut Mode) -> P + 'a>,
    loss: Box<dyn Fn(&P, &Y) -> Tensor<T, ()> + 'a>,
    metrics: Vec<(String, Box<dyn Fn(&P, &Y) -> f64 + 'a>)>,
    callbacks: Vec<Box<dyn Callback<M> + 'a>>,
    seed: u64,
}

impl<M, X, Y, P, T: Float> core::fmt::Debug for Fit<'_, M, X, Y, P, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Fit")
            .field("run", &self.run)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl<'a, M: Module, X, Y: Structure, P, T: Float> Fit<'a, M, X, Y, P, T> {
    /// Sets the number of passes over the data, which is 1 otherwise. Those that a checkpoint
    /// resumes count.
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.run.epochs = epochs;
        self
    }

    /// Measures the loss and the metrics on `data` too after each epoch, as `val_loss` and so on.
    pub fn validation(mut self, data: &Dataset<(X, Y)>) -> Self {
        self.validation = Some(data.clone());
        self
    }

    /// Adds a value to measure: a number or a scalar tensor, which is its mean over one batch.
    /// Batches count by the first axis of their labels.
    pub fn metric<U: Real, V: IntoTensor<U, Shape = ()>>(
        mut self,
        name: impl Into<String>,
        metric: impl Fn(&P, &Y) -> V + 'a,
    ) -> Self {
        let measure = move |predictions: &P, labels: &Y| {
            cast::<U, f64>(metric(predictions, labels).into_tensor().item())
        };
        self.metrics.push((name.into(), Box::new(measure)));
        self
    }

    /// Adds a callback. They are called in the order in which they were added.
    pub fn callback(mut self, callback: impl Callback<M> + 'a) -> Self {
        self.callbacks.push(Box::new(callback));
        self
    }

    /// Adds a closure as a callback for the end of each epoch.
    pub fn after_epoch(self, callback: impl FnMut(&mut Run<'_, M>) + 'a) -> Self {
        self.callback(AfterEpoch(callback))
    }

    /// Seeds the generators of the [`Mode`]s, which depend on this and on how far training has come.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Trains, and gives what was measured.
    ///
    /// # Errors
    ///
    /// If a loss is NaN or infinite, a NaN is written to a `Variable` of the model, or the optimiser
    /// refuses a step, with the step's number; the model is then as it was before that step. Also if
    /// a dataset is empty, two values have one name, or a dataset, gradient or callback fails.
    pub fn run(mut self) -> Result<History> {
        self.run.history = History::of(self.names())?;
        self.notify(|callback, run| callback.before_run(run))?;
        if self.run.optimizer.learnt().epochs.is_empty() {
            let first = self.data.bookmark(|| fingerprint(self.run.model()));
            self.run.optimizer.learnt_mut().epochs = first..first;
        }
        while self.run.history.epochs() < self.run.epochs && !self.run.stopped {
            self.notify(|callback, run| callback.before_epoch(run))?;
            if self.run.stopped {
                break;
            }
            let epoch = self.run.optimizer.learnt().epochs.end;
            let values = self.train(epoch)?;
            self.run.optimizer.learnt_mut().epochs.end += 1;
            let Some(mut values) = values else { break };
            values.extend(self.validate(epoch)?);
            self.run.history.push(values);
            self.notify(|callback, run| callback.after_epoch(run))?;
        }
        let next = self.run.optimizer.learnt().epochs.end;
        self.data.set_bookmark(fingerprint(self.run.model()), next);
        Ok(self.run.history)
    }

    fn names(&self) -> Vec<String> {
        let own = ["loss"].into_iter().chain(self.metrics.iter().map(|(name, _)| name.as_str()));
        let validated = own.clone().filter(|_| self.validation.is_some());
        own.map(String::from).chain(validated.map(|name| format!("val_{name}"))).collect()
    }

    fn notify(
        &mut self,
        call: fn(&mut dyn Callback<M>, &mut Run<'_, M>) -> Result<()>,
    ) -> Result<()> {
        self.callbacks.iter_mut().try_for_each(|callback| call(&mut **callback, &mut self.run))
    }

    /// The means over an epoch of the data, or `None` if it was stopped.
    fn train(&mut self, epoch: usize) -> Result<Option<Vec<f64>>> {
        let (number, mut means) = (self.run.history.epochs() + 1, Means::new(self.metrics.len()));
        self.run.batches = (0, self.data.known_len());
        for batch in self.data.epoch(epoch) {
            if self.run.stopped {
                return Ok(None);
            }
            let (step, undo) = (self.run.steps() + 1, Undo::of(self.run.model()));
            batch.and_then(|(x, y)| self.step(&x, &y, &undo, &mut means)).map_err(|error| {
                undo.restore();
                error.context(format_args!("fit: step {step}, in epoch {number}"))
            })?;
            self.run.batches.0 += 1;
            self.notify(|callback, run| callback.after_step(run))?;
        }
        means.finish("training").map(Some)
    }

    fn step(&mut self, x: &X, y: &Y, undo: &Undo, means: &mut Means) -> Result<()> {
        // An optimiser that takes over from another counts its steps from 0 again.
        let first_epoch = (self.run.optimizer.learnt().epochs.start as u64).reverse_bits();
        let mut mode = Mode::training(Rng::new(self.seed).bits() ^ first_epoch ^ self.run.steps());
        let ((loss, predictions), gradient) = try_value_and_grad(self.run.model(), |model| {
            let predictions = (self.forward)(model, x, &mut mode);
            ((self.loss)(&predictions, y), predictions)
        })?;
        self.run.loss = loss.item().to_f64();
        if !self.run.loss.is_finite() {
            let message =
                format_args!("the loss is {}; is the learning rate too high?", self.run.loss);
            return Err(Error::message(ErrorKind::Value, message));
        }
        undo.check()?;
        self.measure(self.run.loss, &predictions, y, means);
        // Their trail shares the parameters, which the step would then have to copy.
        drop(predictions);
        self.run.optimizer.step(self.run.model, &gradient)
    }

    fn validate(&self, epoch: usize) -> Result<Vec<f64>> {
        let Some(data) = &self.validation else { return Ok(Vec::new()) };
        let mut means = Means::new(self.metrics.len());
        for batch in data.epoch(epoch) {
            let (x, y) = batch.map_err(|error| error.context("fit: validation"))?;
            let predictions = (self.forward)(self.run.model(), &x, &mut Mode::inference());
            self.measure(
                (self.loss)(&predictions, &y).item().to_f64(),
                &predictions,
                &y,
                &mut means,
            );
        }
        means.finish("validation")
    }

    fn measure(&self, loss: f64, predictions: &P, labels: &Y, means: &mut Means) {
        let mut examples = Examples(None);
        labels.walk(&Path::ROOT, &mut examples);
        let metrics = self.metrics.iter().map(|(_, metric)| metric(predictions, labels));
        means.add(examples.0.unwrap_or(1) as f64, [loss].into_iter().chain(metrics));
    }
}

/// The size of the first axis of a structure's first tensor that has one.
struct Examples(Option<usize>);

impl Visitor for Examples {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path<'_>, x: &TensorBase<T, S, K>) {
        self.0 = self.0.or(x.sizes().first().copied());
    }
}

/// The loss and each metric, summed over the examples so far.
struct Means {
    sums: Vec<f64>,
    examples: f64,
}

impl Means {
    #[inline]
    fn new(metrics: usize) -> Self {
        Self { sums: vec![0.0; 1 + metrics], examples: 0.0 }
    }

    fn add(&mut self, examples: f64, values: impl Iterator<Item = f64>) {
        self.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += examples * value);
        self.examples += examples;
    }

    #[inline]
    fn finish(self, data: &str) -> Result<Vec<f64>> {
        match self.examples > 0.0 {
            true => Ok(self.sums.iter().map(|sum| sum / self.examples).collect()),
            false => {
                Err(Error::message(ErrorKind::Value, format!("fit: the {data} data is empty")))
            }
        }
    }
}
