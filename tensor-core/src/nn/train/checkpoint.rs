//! Saving a run, and taking it up again.

use std::format;
use std::path::PathBuf;

use super::{Callback, Monitor, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::io::Archive;
use crate::nn::optimizer::file::Saved;
use crate::shape::Dyn;
use crate::structure::Module;
use crate::tensor::{IntoTensor, Tensor};

/// A [`Callback`] that saves the model, the optimiser's state and the history after each epoch.
///
/// The file is safetensors, and is replaced atomically. The model's keys start with `model`, so
/// [`Archive::load_module`] with that prefix reads it alone. In a
/// distributed run only the leader reads and writes it.
///
/// ```
/// use tensor_core::nn::{Checkpoint, Monitor};
///
/// let latest = Checkpoint::new("run.safetensors").resume();
/// let best = Checkpoint::new("best.safetensors").best(Monitor::lowest("val_loss"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checkpoint {
    path: PathBuf,
    resume: bool,
    best: Option<Monitor>,
}

impl Checkpoint {
    /// Saves to `path`, whose directory must exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), resume: false, best: None }
    }

    /// Starts the run from the file, if there is one. With the same data, settings and instruction
    /// set, it then ends with the same bits as a run that was never broken off.
    #[inline]
    pub fn resume(self) -> Self {
        Self { resume: true, ..self }
    }

    /// Saves only after an epoch that improves on all before it, those of the earlier calls of `fit`
    /// that this one goes on from too.
    #[inline]
    pub fn best(self, monitor: Monitor) -> Self {
        Self { best: Some(monitor), ..self }
    }

    fn save<M: Module>(&self, run: &Run<'_, M>) -> Result<()> {
        let mut bundle = run.optimizer.learnt().bundle(run.model());
        for (name, values) in run.history.iter() {
            bundle = bundle.tensor(format!("history.{name}"), values.into_tensor());
        }
        if let Some((epoch, best)) = &run.best {
            bundle = bundle.module("best", best).metadata("best_epoch", epoch);
        }
        bundle.write_safetensors(&self.path)
    }

    /// Whether the last epoch improves on every other, and on what an earlier call left in the file.
    fn is_best<M>(&self, monitor: &Monitor, run: &Run<'_, M>) -> Result<bool> {
        let goes_on = run.optimizer.learnt().epochs.end > run.history.epochs();
        let saved = || {
            let series: Tensor<f64, (Dyn,)> =
                Archive::open(&self.path).ok()?.read(&format!("history.{}", monitor.name)).ok()?;
            series.iter().last().copied()
        };
        let beats = |saved| {
            run.history.last(&monitor.name).is_some_and(|last| monitor.improves(last, saved))
        };
        Ok(monitor.stale_epochs(&run.history)? == 0 && (!goes_on || saved().is_none_or(beats)))
    }

    /// The model is read last, so that a file which does not fit changes nothing.
    fn load<M: Module>(&self, run: &mut Run<'_, M>) -> Result<()> {
        let (mut file, mut history) = (Saved::open(&self.path)?, run.history.clone());
        let mut series =
            |name: &str| file.archive.read::<Tensor<f64, (Dyn,)>>(&format!("history.{name}"));
        let read = (history.series.iter_mut())
            .try_for_each(|(name, values)| series(name).map(|read| *values = read.to_vec()));
        // What is wrong with the metadata explains a missing history.
        let learnt = file.learnt(run.optimizer.learnt().blank(run.model())?, history.epochs())?;
        // An optimiser's own file has no history.
        if file.archive.keys().iter().any(|key| key.starts_with("history.")) {
            let hint = "to resume with other metrics or validation, call the optimiser's `load` in the place of `resume`";
            read.map_err(|error| Error::message(error.kind(), format_args!("{error}; {hint}")))?;
        }
        if history.iter().any(|(_, values)| values.len() != history.epochs()) {
            return Err(file.refusal("the entries of its history differ in length"));
        }
        let mut best = file.count("best_epoch")?.map(|epoch| (epoch, run.model.snapshot()));
        best.iter_mut().try_for_each(|(_, best)| file.archive.load_module("best", best))?;
        file.archive.load_module("model", run.model)?;
        *run.optimizer.learnt_mut() = learnt;
        (run.history, run.best) = (history, best);
        Ok(())
    }
}

impl<M: Module> Callback<M> for Checkpoint {
    fn before_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        if !run.is_leader {
            return Ok(());
        }
        // Mistakes that would otherwise show only after a whole epoch.
        self.best.as_ref().map(|best| best.stale_epochs(&run.history)).transpose()?;
        if self.path.parent().is_some_and(|at| !at.as_os_str().is_empty() && !at.is_dir()) {
            let message = format!("{}: there is no such directory", self.path.display());
            return Err(Error::message(ErrorKind::Io, message));
        }
        // A file that cannot even be looked at is not a missing one, and `load` says why.
        match self.resume && self.path.try_exists().unwrap_or(true) {
            true => self.load(run),
            false => Ok(()),
        }
    }

    fn after_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        match &self.best {
            _ if !run.is_leader => Ok(()),
            Some(best) if !self.is_best(best, run)? => Ok(()),
            _ => self.save(run),
        }
    }
}
