//! Saving a run, and taking it up again.

use std::format;
use std::path::PathBuf;
use std::string::String;

use super::{Callback, Monitor, Run};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Archive, Bundle};
use crate::nn::optimizer::state::Array;
use crate::nn::optimizer::{Learnt, Moments};
use crate::shape::Dyn;
use crate::structure::Module;
use crate::tensor::{IntoTensor, Tensor};

/// The entry of the metadata that marks a checkpoint, and holds the version of its layout.
const MARK: &str = "tensor-core.checkpoint";
const VERSION: &str = "1";

/// A [`Callback`] that saves the model, the optimiser's state and the history after each epoch.
///
/// The file is safetensors, and is replaced atomically. The model's keys start with `model`, so
/// [`Archive::load_module`] with that prefix reads it alone.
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

    /// Saves only after an epoch that improves on all before it.
    #[inline]
    pub fn best(self, monitor: Monitor) -> Self {
        Self { best: Some(monitor), ..self }
    }

    fn save<M: Module>(&self, run: &Run<'_, M>) -> Result<()> {
        let learnt = run.optimizer.learnt();
        let mut bundle = (Bundle::new().module("model", run.model()))
            .metadata(MARK, VERSION)
            .metadata("optimizer", learnt.rule)
            .metadata("steps", learnt.steps)
            .metadata("first_epoch", learnt.epochs.start)
            .metadata("next_epoch", learnt.epochs.end);
        for state in &learnt.states {
            if let Some(master) = &state.master {
                bundle = bundle.tensor(key_of("master", &state.path), master);
            }
            let key = key_of("optimizer", &state.path);
            bundle = match &state.moments {
                Moments::Single(moments) => bundle.tensor(key, moments),
                Moments::Double(moments) => bundle.tensor(key, moments),
            };
        }
        for (name, values) in run.history.iter() {
            bundle = bundle.tensor(format!("history.{name}"), values.into_tensor());
        }
        bundle.write_safetensors(&self.path)
    }

    /// The model is read last, so that a file which does not fit changes nothing.
    fn load<M: Module>(&self, run: &mut Run<'_, M>) -> Result<()> {
        let archive = &mut Archive::open(&self.path)?;
        let mut learnt = run.optimizer.learnt().blank(run.model())?;
        learnt.steps = self.steps(archive, &learnt)?;
        for state in &mut learnt.states {
            let key = key_of("master", &state.path);
            // Without one, the next step makes it from the model's weights.
            if let Some(master) = &mut state.master
                && archive.keys().binary_search(&key).is_ok()
            {
                self.refill(archive, &key, master)?;
            }
            let key = key_of("optimizer", &state.path);
            match &mut state.moments {
                Moments::Single(moments) => self.refill(archive, &key, moments)?,
                Moments::Double(moments) => self.refill(archive, &key, moments)?,
            }
        }
        let mut history = run.history.clone();
        for (name, values) in &mut history.series {
            *values = archive.read::<Tensor<f64, (Dyn,)>>(&format!("history.{name}"))?.to_vec();
        }
        if history.iter().any(|(_, values)| values.len() != history.epochs()) {
            return Err(self.refusal("the entries of its history differ in length"));
        }
        let first = self.epoch(archive, "first_epoch", 0)?;
        learnt.epochs = first..self.epoch(archive, "next_epoch", history.epochs())?;
        archive.load_module("model", run.model)?;
        *run.optimizer.learnt_mut() = learnt;
        run.history = history;
        Ok(())
    }

    /// The number of steps in the metadata, once the rest of that is checked.
    #[inline]
    fn steps(&self, archive: &Archive, learnt: &Learnt) -> Result<u64> {
        let entry = |key| archive.metadata().get(key).map(String::as_str);
        match (entry(MARK), entry("optimizer").unwrap_or("another optimiser")) {
            (None, _) => Err(self.refusal("it is not a checkpoint")),
            (Some(VERSION), rule) if rule == learnt.rule => (entry("steps"))
                .and_then(|steps| u64::try_from(steps.parse::<i64>().ok()?).ok())
                .ok_or_else(|| self.refusal("its number of steps is missing or not a count")),
            (Some(VERSION), rule) => {
                Err(self.refusal(&format!("it holds the state of {rule}, not of {}", learnt.rule)))
            }
            (Some(version), _) => Err(self.refusal(&format!(
                "it has version {version} of the format, and this release reads version {VERSION}"
            ))),
        }
    }

    /// The number of an epoch in the metadata, which may leave it out.
    #[inline]
    fn epoch(&self, archive: &Archive, key: &str, otherwise: usize) -> Result<usize> {
        let Some(entry) = archive.metadata().get(key) else { return Ok(otherwise) };
        (entry.parse::<isize>().ok().and_then(|epoch| epoch.try_into().ok()))
            .ok_or_else(|| self.refusal(&format!("its {key} is not a count")))
    }

    fn refill<T: Element>(&self, archive: &mut Archive, key: &str, x: &mut Array<T>) -> Result<()> {
        let read: Array<T> = archive.read(key)?;
        let (found, needed) = (read.sizes(), x.sizes());
        if found != needed {
            return Err(self.refusal(&format!("{key:?} has shape {found:?}, not {needed:?}")));
        }
        *x = read;
        Ok(())
    }

    #[inline]
    fn refusal(&self, why: &str) -> Error {
        Error::message(ErrorKind::Value, format!("{}: cannot resume: {why}", self.path.display()))
    }
}

#[inline]
fn key_of(prefix: &str, path: &str) -> String {
    if path.is_empty() { prefix.into() } else { format!("{prefix}.{path}") }
}

impl<M: Module> Callback<M> for Checkpoint {
    fn before_run(&mut self, run: &mut Run<'_, M>) -> Result<()> {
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
            Some(best) if best.stale_epochs(&run.history)? > 0 => Ok(()),
            _ => self.save(run),
        }
    }
}
