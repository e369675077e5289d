//! What training measured, epoch by epoch.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{Error, ErrorKind, Result};

/// The loss and each metric over each epoch, under its name: `loss`, `accuracy`, and
/// `val_loss` and so on for the validation data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub(super) series: Vec<(String, Vec<f64>)>,
}

impl History {
    /// No epochs yet of these names.
    #[inline]
    pub(super) fn of(operation: &str, names: Vec<String>) -> Result<Self> {
        if let Some(at) = (0..names.len()).find(|&at| names[..at].contains(&names[at])) {
            let message = format!("{operation}: two values are named {:?}", names[at]);
            return Err(Error::message(ErrorKind::Value, message));
        }
        Ok(Self { series: names.into_iter().map(|name| (name, Vec::new())).collect() })
    }

    /// Adds an epoch, with one value for each name.
    #[inline]
    pub(super) fn push(&mut self, values: Vec<f64>) {
        self.series.iter_mut().zip(values).for_each(|((_, series), value)| series.push(value));
    }

    /// The number of finished epochs.
    #[must_use]
    #[inline]
    pub fn epochs(&self) -> usize {
        self.series.first().map_or(0, |(_, values)| values.len())
    }

    /// The value of `name` in each epoch.
    #[must_use]
    #[inline]
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.iter().find(|(own, _)| *own == name).map(|(_, values)| values)
    }

    /// The value of `name` in the last finished epoch.
    #[must_use]
    #[inline]
    pub fn last(&self, name: &str) -> Option<f64> {
        self.get(name)?.last().copied()
    }

    /// Each name with its values.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.series.iter().map(|(name, values)| (name.as_str(), values.as_slice()))
    }

    /// Each name with its value in the last finished epoch.
    #[inline]
    pub fn last_epoch(&self) -> impl Iterator<Item = (&str, f64)> {
        self.iter().filter_map(|(name, values)| Some((name, *values.last()?)))
    }
}

/// An entry of the [`History`] to watch, and the direction in which it improves.
#[derive(Clone, Debug)]
#[must_use]
pub struct Monitor {
    pub(super) name: String,
    /// 1 if higher is better, and -1 if lower is.
    direction: f64,
    min_delta: f64,
}

impl Monitor {
    /// Watches a value that should fall, such as `val_loss`.
    pub fn lowest(name: impl Into<String>) -> Self {
        Self { name: name.into(), direction: -1.0, min_delta: 0.0 }
    }

    /// Watches a value that should rise, such as `val_accuracy`.
    pub fn highest(name: impl Into<String>) -> Self {
        Self { direction: 1.0, ..Self::lowest(name) }
    }

    /// Counts only a gain of more than `delta` as an improvement.
    #[inline]
    pub fn min_delta(self, delta: f64) -> Self {
        Self { min_delta: delta, ..self }
    }

    #[inline]
    pub(super) fn improves(&self, value: f64, best: f64) -> bool {
        value * self.direction - self.min_delta > best * self.direction
    }

    /// The number of epochs since the last improvement.
    #[inline]
    pub(super) fn stale_epochs(&self, history: &History) -> Result<usize> {
        let values = history.get(&self.name).ok_or_else(|| {
            let names: Vec<_> = history.iter().map(|(name, _)| name).collect();
            let message = format!("fit: cannot monitor {:?}; there are only {names:?}", self.name);
            Error::message(ErrorKind::Value, message)
        })?;
        let (mut best, mut stale) = (f64::NEG_INFINITY * self.direction, 0);
        for &value in values {
            (best, stale) = if self.improves(value, best) { (value, 0) } else { (best, stale + 1) };
        }
        Ok(stale)
    }
}
