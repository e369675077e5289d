//! Code that runs at points of a training run.

use super::{History, Monitor};
use crate::error::{Error, ErrorKind, Result};
use crate::nn::optimizer::{Learnt, Optimizer, UpdateRule};
use crate::structure::Module;

/// Something that [`fit`](super::fit) tells of its progress. An error from any method ends the run
/// with that error. In a distributed run it is called on every rank: see [`Run::is_leader`].
///
/// ```
/// use tensor_core::nn::{Callback, Run};
///
/// struct StepLimit(u64);
///
/// impl<M> Callback<M> for StepLimit {
///     fn after_step(&mut self, run: &mut Run<'_, M>) -> tensor_core::Result<()> {
///         if run.steps() >= self.0 {
///             run.stop();
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Callback<M> {
    /// Called once, first.
    fn before_run(&mut self, _run: &mut Run<'_, M>) -> Result<()> {
        Ok(())
    }

    /// Called before each epoch. A [`stop`](Run::stop) here means that the epoch does not begin.
    fn before_epoch(&mut self, _run: &mut Run<'_, M>) -> Result<()> {
        Ok(())
    }

    /// Called after each update of the model.
    fn after_step(&mut self, _run: &mut Run<'_, M>) -> Result<()> {
        Ok(())
    }

    /// Called after each epoch, once it is validated and in the history.
    fn after_epoch(&mut self, _run: &mut Run<'_, M>) -> Result<()> {
        Ok(())
    }

    /// Called once, last, unless the run has failed.
    fn after_run(&mut self, _run: &mut Run<'_, M>) -> Result<()> {
        Ok(())
    }
}

impl<M, C: Callback<M> + ?Sized> Callback<M> for &mut C {
    fn before_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        C::before_run(self, run)
    }

    fn before_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        C::before_epoch(self, run)
    }

    fn after_step(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        C::after_step(self, run)
    }

    fn after_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        C::after_epoch(self, run)
    }

    fn after_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        C::after_run(self, run)
    }
}

/// A training run, as a [`Callback`] sees it.
pub struct Run<'a, M> {
    pub(super) model: &'a mut M,
    pub(super) optimizer: &'a mut dyn Steps<M>,
    pub(super) history: History,
    pub(super) epochs: usize,
    /// The steps taken in this epoch, and the number that its dataset expects to give.
    pub(super) batches: (usize, Option<usize>),
    pub(super) loss: f64,
    pub(super) stopped: bool,
    pub(super) is_leader: bool,
    /// The model after its best epoch, counted from 1. It is here so that a checkpoint holds it.
    pub(super) best: Option<(usize, M)>,
}

impl<M> core::fmt::Debug for Run<'_, M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Run")
            .field("epochs", &self.epochs)
            .field("loss", &self.loss)
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}

/// An optimiser of any rule.
pub(super) trait Steps<M> {
    fn step(&mut self, model: &mut M, gradient: &M) -> Result<()>;
    fn learning_rate(&self) -> f64;
    fn learnt(&self) -> &Learnt;
    fn learnt_mut(&mut self) -> &mut Learnt;
}

impl<M: Module, R: UpdateRule> Steps<M> for Optimizer<R> {
    fn step(&mut self, model: &mut M, gradient: &M) -> Result<()> {
        self.try_step(model, gradient)
    }

    fn learning_rate(&self) -> f64 {
        Optimizer::learning_rate(self)
    }

    fn learnt(&self) -> &Learnt {
        &self.learnt
    }

    fn learnt_mut(&mut self) -> &mut Learnt {
        &mut self.learnt
    }
}

impl<'a, M> Run<'a, M> {
    pub(super) fn new(model: &'a mut M, optimizer: &'a mut dyn Steps<M>) -> Self {
        let (history, batches) = (History::default(), (0, None));
        Self {
            model,
            optimizer,
            history,
            epochs: 1,
            batches,
            loss: f64::NAN,
            stopped: false,
            is_leader: true,
            best: None,
        }
    }

    /// The model as it is now.
    #[must_use]
    pub fn model(&self) -> &M {
        self.model
    }

    /// The model, to change.
    #[must_use]
    pub fn model_mut(&mut self) -> &mut M {
        self.model
    }

    /// The epochs that have finished.
    #[must_use]
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The number of epochs that the run is to have.
    #[must_use]
    pub fn planned_epochs(&self) -> usize {
        self.epochs
    }

    /// The number of steps that the optimiser has taken.
    #[must_use]
    pub fn steps(&self) -> u64 {
        self.optimizer.learnt().steps
    }

    /// The learning rate of the next step.
    #[must_use]
    pub fn learning_rate(&self) -> f64 {
        self.optimizer.learning_rate()
    }

    /// Takes `rate` from the next step on, in the place of the optimiser's schedule.
    pub fn set_learning_rate(&mut self, rate: f64) {
        self.optimizer.learnt_mut().rate = Some(rate);
    }

    /// Whether this process should print and save: it is rank 0, or the run is not distributed. A change
    /// to the model or the rate must be made on every rank alike.
    #[must_use]
    pub fn is_leader(&self) -> bool {
        self.is_leader
    }

    /// The loss of the last step, or NaN before the first.
    #[must_use]
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Ends the run, on every rank, without another step. An epoch that this cuts short is not in the history.
    pub fn stop(&mut self) {
        self.stopped = true;
    }
}

/// A [`Callback`] that stops the run once a value has stopped improving.
///
/// ```
/// use tensor_core::nn::{EarlyStopping, Monitor};
///
/// let after_three_stale_epochs = EarlyStopping::new(Monitor::lowest("val_loss").min_delta(1e-4), 3);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EarlyStopping {
    monitor: Monitor,
    patience: usize,
    restores: bool,
}

impl EarlyStopping {
    /// Stops after `patience` epochs in a row with no improvement, and after one if that is 0.
    #[inline]
    pub fn new(monitor: Monitor, patience: usize) -> Self {
        Self { monitor, patience, restores: false }
    }

    /// Ends the run with the weights and state of the best epoch, whether or not it stops early. The
    /// optimiser stays as the last step left it.
    #[doc(alias = "restore_best_weights")]
    #[inline]
    pub fn restore_best(self) -> Self {
        Self { restores: true, ..self }
    }
}

/// It decides from the history alone, so a resumed run stops where an unbroken one would.
impl<M: Module> Callback<M> for EarlyStopping {
    fn before_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        let (epochs, stale) = (run.history.epochs(), self.monitor.stale_epochs(&run.history)?);
        // Until now the model itself was the best, and so a checkpoint has it either way.
        if self.restores && epochs > 0 && stale == 0 {
            run.best = Some((epochs, run.model.snapshot()));
        }
        if stale >= self.patience.max(1) {
            run.stop();
        }
        Ok(())
    }

    fn after_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        let stale = self.monitor.stale_epochs(&run.history)?;
        match (&run.best, run.history.epochs() - stale) {
            _ if !self.restores => Ok(()),
            (Some((held, best)), epoch) if *held == epoch => run.model.copy_from(best),
            (_, epoch) if epoch == 0 || stale == 0 => Ok(()),
            (_, epoch) => {
                let why = "cannot restore the weights of epoch {}: the run resumed from a checkpoint \
                    that was written without `restore_best`";
                Err(Error::new(ErrorKind::Value, "fit", why).number(epoch))
            }
        }
    }
}

/// The callback of [`Fit::after_epoch`](super::Fit::after_epoch).
pub(super) struct AfterEpoch<F>(pub(super) F);

impl<M, F: FnMut(&mut Run<'_, M>)> Callback<M> for AfterEpoch<F> {
    fn after_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        self.0(run);
        Ok(())
    }
}
