//! A model and its optimiser in one file: the part of a checkpoint that needs no `fit`.

use std::format;
use std::path::Path;
use std::string::String;

use super::state::{Array, Learnt, Moments};
use super::{Optimizer, UpdateRule};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Archive, Bundle};
use crate::structure::Module;

/// The entry of the metadata that marks a checkpoint, and holds the version of its layout.
const MARK: &str = "tensor-core.checkpoint";
const VERSION: &str = "1";

impl<R: UpdateRule> Optimizer<R> {
    /// Writes `model` and all that this optimiser has learnt about it to one safetensors file,
    /// atomically. Its settings and schedule are the program's, and are not saved.
    ///
    /// # Errors
    ///
    /// As for [`Bundle::write_safetensors`].
    #[doc(alias = "state_dict")]
    pub fn save(&self, path: impl AsRef<Path>, model: &impl Module) -> Result<()> {
        self.learnt.bundle(model).write_safetensors(path)
    }

    /// Reads back into this optimiser and `model` what [`save`](Self::save) or a
    /// [`Checkpoint`](crate::nn::Checkpoint) wrote.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is of another rule or model. One that does not fit changes nothing.
    #[doc(alias = "load_state_dict")]
    pub fn load(&mut self, path: impl AsRef<Path>, model: &mut impl Module) -> Result<()> {
        let mut file = Saved::open(path.as_ref())?;
        let learnt = file.learnt(self.learnt.blank(model)?, 0)?;
        file.archive.load_module("model", model)?;
        self.learnt = learnt;
        Ok(())
    }
}

#[inline]
fn key_of(prefix: &str, path: &str) -> String {
    if path.is_empty() { prefix.into() } else { format!("{prefix}.{path}") }
}

impl Learnt {
    pub(in crate::nn) fn bundle(&self, model: &impl Module) -> Bundle {
        let mut bundle = (Bundle::new().module("model", model))
            .metadata(MARK, VERSION)
            .metadata("optimizer", self.rule)
            .metadata("steps", self.steps)
            .metadata("first_epoch", self.epochs.start)
            .metadata("next_epoch", self.epochs.end);
        if let Some(rate) = self.rate {
            bundle = bundle.metadata("learning_rate", rate);
        }
        for state in &self.states {
            if let Some(master) = &state.master {
                bundle = bundle.tensor(key_of("master", &state.path), master);
            }
            let key = key_of("optimizer", &state.path);
            bundle = match &state.moments {
                Moments::Single(moments) => bundle.tensor(key, moments),
                Moments::Double(moments) => bundle.tensor(key, moments),
            };
        }
        bundle
    }
}

/// An open checkpoint.
pub(in crate::nn) struct Saved<'a> {
    pub(in crate::nn) archive: Archive,
    path: &'a Path,
}

impl<'a> Saved<'a> {
    #[inline]
    pub(in crate::nn) fn open(path: &'a Path) -> Result<Self> {
        Ok(Self { archive: Archive::open(path)?, path })
    }

    /// Fills a blank `learnt` from the file. `epochs` is the next epoch if the file does not say.
    #[inline]
    pub(in crate::nn) fn learnt(&mut self, mut learnt: Learnt, epochs: usize) -> Result<Learnt> {
        learnt.steps = self.steps(learnt.rule)?;
        learnt.epochs =
            self.count("first_epoch")?.unwrap_or(0)..self.count("next_epoch")?.unwrap_or(epochs);
        let rate =
            self.archive.metadata().get("learning_rate").map(|rate| rate.parse()).transpose();
        learnt.rate = rate.map_err(|_| self.refusal("its learning_rate is not a number"))?;
        // An optimiser has no running values until its first step.
        let has_states = learnt.steps > 0;
        for state in learnt.states.iter_mut().filter(|_| has_states) {
            let key = key_of("master", &state.path);
            // Without one, the next step makes it from the model's weights.
            if let Some(master) = &mut state.master
                && self.archive.keys().binary_search(&key).is_ok()
            {
                self.refill(&key, master)?;
            }
            let key = key_of("optimizer", &state.path);
            match &mut state.moments {
                Moments::Single(moments) => self.refill(&key, moments)?,
                Moments::Double(moments) => self.refill(&key, moments)?,
            }
        }
        Ok(learnt)
    }

    /// The number of steps in the metadata, once the format and the `rule` are checked.
    #[inline]
    fn steps(&self, rule: &str) -> Result<u64> {
        let entry = |key| self.archive.metadata().get(key).map(String::as_str);
        match (entry(MARK), entry("optimizer").unwrap_or("another optimiser")) {
            (None, _) => Err(self.refusal("it is not a checkpoint")),
            (Some(VERSION), held) if held == rule => (entry("steps"))
                .and_then(|steps| u64::try_from(steps.parse::<i64>().ok()?).ok())
                .ok_or_else(|| self.refusal("its number of steps is missing or not a count")),
            (Some(VERSION), held) => {
                Err(self.refusal(&format!("it holds the state of {held}, not of {rule}")))
            }
            (Some(version), _) => Err(self.refusal(&format!(
                "it has version {version} of the format, and this release reads version {VERSION}"
            ))),
        }
    }

    /// A number in the metadata, which may leave it out.
    #[inline]
    pub(in crate::nn) fn count(&self, key: &str) -> Result<Option<usize>> {
        let Some(entry) = self.archive.metadata().get(key) else { return Ok(None) };
        let count = entry.parse::<isize>().ok().and_then(|count| count.try_into().ok());
        count.map(Some).ok_or_else(|| self.refusal(&format!("its {key} is not a count")))
    }

    fn refill<T: Element>(&mut self, key: &str, x: &mut Array<T>) -> Result<()> {
        let read: Array<T> = self.archive.read(key)?;
        let (found, needed) = (read.sizes(), x.sizes());
        if found != needed {
            return Err(self.refusal(&format!("{key:?} has shape {found:?}, not {needed:?}")));
        }
        *x = read;
        Ok(())
    }

    #[inline]
    pub(in crate::nn) fn refusal(&self, why: &str) -> Error {
        Error::message(ErrorKind::Value, format!("{}: cannot resume: {why}", self.path.display()))
    }
}
