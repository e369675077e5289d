//! The training loop.

mod callback;
#[cfg(feature = "safetensors")]
mod checkpoint;
mod evaluate;
mod history;
#[cfg(feature = "std")]
mod progress;
mod ranks;
#[cfg(feature = "std")]
mod tensorboard;
mod weights;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use callback::AfterEpoch;
pub use callback::{Callback, EarlyStopping, Run};
#[cfg(feature = "safetensors")]
pub use checkpoint::Checkpoint;
pub use evaluate::{Evaluate, Scores, evaluate, predict};
use evaluate::{Judge, Tallies, rows_of};
pub use history::{History, Monitor};
use ranks::{Parcel, Team, follow_leader, shares};
use weights::{Undo, fingerprint};
#[cfg(feature = "std")]
pub use {progress::Progress, tensorboard::TensorBoard};

use super::group::Purpose;
use super::loss_sum::tally_of;
use super::{BatchLoss, Group, Measure, Mode, Optimizer, Tally, UpdateRule};
use crate::data::{Dataset, RowWise};
use crate::element::Float;
use crate::error::{Error, ErrorKind, Result};
use crate::grad::try_value_and_grad;
use crate::random::Rng;
use crate::structure::{Module, Structure};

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
pub fn fit<
    'a,
    M: Module,
    R: UpdateRule,
    X,
    Y: Structure,
    P,
    T: Float,
    L: BatchLoss<Element = T>,
>(
    model: &'a mut M,
    optimizer: &'a mut Optimizer<R>,
    data: &Dataset<(X, Y)>,
    forward: impl Fn(&M, &X, &mut Mode) -> P + 'a,
    loss: impl Fn(&P, &Y) -> L + 'a,
) -> Fit<'a, M, X, Y, P, T> {
    Fit {
        run: Run::new(model, optimizer),
        data: data.clone(),
        validation: None,
        judge: Judge::new(forward, loss),
        parcel: Parcel::default(),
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
    judge: Judge<'a, M, X, Y, P, T>,
    parcel: Parcel,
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

    /// Adds a value to measure: a [`Tally`], or a number or a scalar tensor that is its mean over one
    /// batch. Batches count by the first axis of their labels.
    pub fn metric<How, V: Measure<How>>(
        mut self,
        name: impl Into<String>,
        metric: impl Fn(&P, &Y) -> V + 'a,
    ) -> Self {
        self.judge.add_metric(name.into(), metric);
        self
    }

    /// Trains on all the ranks of `group` together, to the weights that one process would reach, but for
    /// rounding.
    ///
    /// Every rank makes this call, with the same batches, and takes its own rows of each. All start
    /// from the leader's model, optimiser and seed, and end with the same weights and history. An error
    /// on one rank is an error on all.
    pub fn distributed(mut self, group: &Group) -> Self
    where
        (X, Y): RowWise,
    {
        self.judge.team = Team::of(group);
        self.run.is_leader = group.is_leader();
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
    /// a dataset is empty, two values have one name, or a dataset, gradient, callback or rank fails.
    pub fn run(mut self) -> Result<History> {
        let outcome = self.run_epochs();
        match self.judge.group() {
            Some(group) => group.conclude(outcome)?,
            None => outcome?,
        }
        Ok(self.run.history)
    }

    fn run_epochs(&mut self) -> Result<()> {
        self.run.history = History::of("fit", self.names())?;
        self.notify(|callback, run| callback.before_run(run))?;
        if self.run.optimizer.learnt().epochs.is_empty() {
            let first = self.data.bookmark(|| fingerprint(self.run.model()));
            self.run.optimizer.learnt_mut().epochs = first..first;
        }
        if let Some(group) = self.judge.group() {
            follow_leader(group, &mut self.run, &mut self.seed)
                .map_err(|error| error.context("fit"))?;
        }
        while self.run.history.epochs() < self.run.epochs && !self.run.stopped {
            self.notify(|callback, run| callback.before_epoch(run))?;
            if self.run.stopped {
                break;
            }
            let epoch = self.run.optimizer.learnt().epochs.end;
            let tallies = self.train(epoch)?;
            self.run.optimizer.learnt_mut().epochs.end += 1;
            let Some(mut tallies) = tallies else { break };
            if let Some(data) = &self.validation {
                let validated = self.judge.pass(self.run.model(), data, epoch);
                let validated = validated.map_err(|error| error.context("fit: validation"))?;
                tallies.extend(validated.finish("fit: the validation")?);
            }
            self.run.history.push(tallies.iter().map(Tally::value).collect());
            self.notify(|callback, run| callback.after_epoch(run))?;
        }
        self.notify(|callback, run| callback.after_run(run))?;
        let next = self.run.optimizer.learnt().epochs.end;
        self.data.set_bookmark(fingerprint(self.run.model()), next);
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        let validated = self.judge.names().filter(|_| self.validation.is_some());
        self.judge
            .names()
            .map(String::from)
            .chain(validated.map(|name| format!("val_{name}")))
            .collect()
    }

    fn notify(
        &mut self,
        call: fn(&mut dyn Callback<M>, &mut Run<'_, M>) -> Result<()>,
    ) -> Result<()> {
        self.callbacks.iter_mut().try_for_each(|callback| call(&mut **callback, &mut self.run))?;
        if let Some(group) = self.judge.group() {
            let any = group.meet(Purpose::of("stop?"), self.run.stopped);
            self.run.stopped = any.map_err(|error| error.context("fit"))?;
        }
        Ok(())
    }

    /// What an epoch of the data measured, or `None` if it was stopped.
    fn train(&mut self, epoch: usize) -> Result<Option<Vec<Tally>>> {
        let (number, mut tallies) = (self.run.history.epochs() + 1, self.judge.tallies());
        self.run.batches = (0, self.data.known_len());
        for batch in self.data.epoch(epoch) {
            if self.run.stopped {
                return Ok(None);
            }
            if batch.as_ref().is_ok_and(|(_, labels)| rows_of(labels) == 0) {
                continue;
            }
            let (step, undo) = (self.run.steps() + 1, Undo::of(self.run.model()));
            batch.and_then(|batch| self.step(batch, &undo, &mut tallies)).map_err(|error| {
                undo.restore();
                error.context(format_args!("fit: step {step}, in epoch {number}"))
            })?;
            self.run.batches.0 += 1;
            self.notify(|callback, run| callback.after_step(run))?;
        }
        let tallies = tallies.pool(self.judge.group(), Purpose::of("epoch"));
        tallies.map_err(|error| error.context("fit"))?.finish("fit: the training").map(Some)
    }

    fn step(&mut self, batch: (X, Y), undo: &Undo, tallies: &mut Tallies) -> Result<()> {
        // An optimiser that takes over from another counts its steps from 0 again.
        let first_epoch = (self.run.optimizer.learnt().epochs.start as u64).reverse_bits();
        let seed = Rng::new(self.seed).bits() ^ first_epoch ^ self.run.steps();
        let mut seen = Purpose::of("step");
        let (shard, (x, y)) = match &self.judge.team {
            Some(team) => team.divide(&batch, &mut seen).map(|(shard, own)| (Some(shard), own))?,
            None => (None, batch),
        };
        let mut mode =
            shard.clone().map_or(Mode::training(seed), |shard| Mode::sharded(seed, shard));
        let counts = shard.as_ref().is_none_or(|shard| shard.counts);

        let ((objective, (parts, predictions)), mut gradient) =
            try_value_and_grad(self.run.model(), |model| {
                let predictions = (self.judge.forward)(model, &x, &mut mode);
                let parts = (self.judge.loss)(&predictions, &y, rows_of(&y) as f64);
                // Gradients cross between ranks inside a batch normalisation, so each is weighted first.
                let shares = shard.as_ref().map(|shard| shares(shard, &parts)).transpose()?;
                let terms = parts.iter().enumerate().map(|(at, part)| match &shares {
                    Some(shares) => &part.value * T::from_f64(shares[at]),
                    None => part.value.clone(),
                });
                let objective = terms.reduce(|sum, term| sum + term).expect("a loss has a part");
                Ok::<_, Error>((objective, (parts, predictions)))
            })?;
        let value = objective.item().to_f64();
        self.run.loss = value;
        if counts && !value.is_finite() {
            let message = format_args!("the loss is {value}; is the learning rate too high?");
            return Err(Error::message(ErrorKind::Value, message));
        }
        if counts {
            undo.check()?;
        }
        self.judge.measure(tally_of(&parts), &predictions, &y, counts, tallies)?;
        let count = match &parts[..] {
            [only] => Some(only.count),
            _ => None,
        };
        // Their trails share the parameters, which the step would then have to copy.
        drop((objective, parts, predictions));
        if let Some(shard) = &shard {
            let count = count.unwrap_or(shard.rows.len() as f64);
            let loss = [value * shard.total as f64, count];
            self.run.loss = self.parcel.exchange((shard, seen), loss, &mut gradient, undo)?;
            undo.check()?;
        }
        self.run.optimizer.step(self.run.model, &gradient)
    }
}
