//! Showing a run on the terminal.

use std::format;
use std::io::Write;
use std::string::{String, ToString};

use super::{Callback, Run};
use crate::error::Result;

/// A [`Callback`] that prints a line for each epoch to standard output. With the `progress` feature
/// it also draws a bar for the epoch under way, if standard error is a terminal.
#[derive(Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Progress {
    #[cfg(feature = "progress")]
    bar: Option<indicatif::ProgressBar>,
}

impl Progress {
    /// The callback.
    pub fn new() -> Self {
        Self::default()
    }
}

fn title(epoch: usize, epochs: usize) -> String {
    let width = epochs.to_string().len();
    format!("epoch {epoch:width$}/{epochs}")
}

impl<M> Callback<M> for Progress {
    #[cfg(feature = "progress")]
    fn after_step(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        if !run.is_leader {
            return Ok(());
        }
        let bar = self.bar.get_or_insert_with(|| new_bar(run.batches.1));
        if !bar.is_hidden() {
            bar.set_prefix(title(run.history.epochs() + 1, run.epochs));
            bar.set_message(format!("loss {:.4}", run.loss));
            bar.set_position(run.batches.0 as u64);
        }
        Ok(())
    }

    fn after_epoch(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        if !run.is_leader {
            return Ok(());
        }
        *self = Self::new();
        let values = run.history.last_epoch().map(|(name, value)| format!("  {name} {value:.4}"));
        let line = title(run.history.epochs(), run.epochs) + &values.collect::<String>();
        // A reader that has gone away, such as `head`, is no reason to stop training.
        _ = writeln!(std::io::stdout(), "{line}");
        Ok(())
    }
}

/// A bar that clears itself when it is dropped.
#[cfg(feature = "progress")]
fn new_bar(steps: Option<usize>) -> indicatif::ProgressBar {
    use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

    let (bar, template) = match steps {
        Some(steps) => {
            (ProgressBar::new(steps as u64), "{prefix} {bar:30} {pos}/{len} {eta}  {msg}")
        }
        None => (ProgressBar::no_length(), "{prefix} {spinner} step {pos}  {msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("both templates are well formed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
