//! Optimisers, which move a module's parameters against their gradient.

mod custom;
#[cfg(feature = "safetensors")]
pub(super) mod file;
mod passes;
mod rules;
mod state;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub use custom::{Custom, Rule, Step};
use passes::Survey;
pub(super) use passes::{in_order, is_reached};
pub use rules::{Adam, AdamW, Sgd, UpdateRule};
use state::State;
pub(super) use state::{Learnt, Moments};

use super::Schedule;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::update::Common;
use crate::storage::sync::Arc;
use crate::structure::{Module, paired};

/// An [`Sgd`], an [`Adam`], an [`AdamW`] or a [`Rule`] of your own, with what it has learnt about one model.
///
/// The updates are Keras's. They are made in place. A half-precision parameter is stepped in an f32
/// copy, so that small steps add up. Integers, state and frozen parts are left alone, and so is a
/// parameter for which [`value_and_grad`](crate::value_and_grad) found no path to the loss.
///
/// ```
/// use tensor_core::nn::Adam;
/// use tensor_core::prelude::*;
///
/// let mut x = tensor![5.0, -3.0];
/// let mut adam = Adam::new(0.1).clip_norm(1.0);
/// for _ in 0..300 {
///     let (_, gradient) = value_and_grad(&x, |x| (x - 1.0).square().sum(..));
///     adam.step(&mut x, &gradient);
/// }
/// assert!((x - 1.0).abs().max(..).item() < 1e-3);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Optimizer<R> {
    rule: R,
    schedule: Schedule,
    weight_decay: f64,
    exempt: Option<Exempt>,
    clip_norm: f64,
    clip_value: f64,
    pub(super) learnt: Learnt,
}

impl<R: UpdateRule> Optimizer<R> {
    fn with_rule(rule: R, schedule: Schedule) -> Self {
        let (clip_norm, clip_value) = (f64::INFINITY, f64::INFINITY);
        let moments = R::MOMENTS;
        let learnt = Learnt {
            rule: R::NAME,
            moments,
            steps: 0,
            rate: None,
            epochs: 0..0,
            states: Vec::new(),
        };
        Self { rule, schedule, weight_decay: 0.0, exempt: None, clip_norm, clip_value, learnt }
    }

    /// Takes `decay` times the learning rate away from each parameter that a step's loss reaches,
    /// apart from its gradient.
    pub fn weight_decay(self, decay: f64) -> Self {
        Self { weight_decay: decay, ..self }
    }

    /// Leaves out of weight decay each parameter for whose path and sizes `is_exempt` is true.
    ///
    /// ```
    /// use tensor_core::nn::AdamW;
    ///
    /// let adam = AdamW::new(1e-3).exclude_from_decay(|path, sizes| sizes.len() < 2 || path.starts_with("words."));
    /// ```
    #[doc(alias = "exclude_from_weight_decay")]
    pub fn exclude_from_decay(
        self,
        is_exempt: impl Fn(&str, &[usize]) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { exempt: Some(Exempt(Arc::new(Box::new(is_exempt)))), ..self }
    }

    /// Scales the gradient down when the norm of all its tensors together is above `norm`.
    #[doc(alias = "global_clipnorm")]
    pub fn clip_norm(self, norm: f64) -> Self {
        Self { clip_norm: norm, ..self }
    }

    /// Holds each element of the gradient within `limit` of zero, after any [`clip_norm`](Self::clip_norm).
    pub fn clip_value(self, limit: f64) -> Self {
        Self { clip_value: limit, ..self }
    }

    /// The number of steps so far.
    #[must_use]
    pub fn steps(&self) -> u64 {
        self.learnt.steps
    }

    /// The learning rate of the next step.
    #[must_use]
    pub fn learning_rate(&self) -> f64 {
        self.learnt.rate.unwrap_or_else(|| self.schedule.at(self.steps()))
    }

    /// Takes `rate` from now on, in the place of the schedule. A checkpoint holds it.
    pub fn set_learning_rate(&mut self, rate: f64) {
        self.learnt.rate = Some(rate);
    }

    /// Moves `model` one step against `gradient`.
    ///
    /// # Panics
    ///
    /// If the gradient holds a NaN or an infinity, the step would overflow, a setting is out of its
    /// range, or the gradient or the model of earlier steps has other tensors or sizes than `model`.
    /// Also if either is tracked, since no gradient or trace passes through a step. The model and the
    /// optimiser then stay as they were.
    #[doc(alias = "apply_gradients")]
    #[fallible]
    pub fn step<M: Module>(&mut self, model: &mut M, gradient: &M) {
        let rate = self.learning_rate();
        let descent =
            self.descent(rate).map_err(|why| Error::new(ErrorKind::Value, "step", why))?;

        if self.steps() == 0 {
            self.learnt = self.learnt.blank(model)?;
        }
        let states = &mut self.learnt.states;
        let measures = paired(model, gradient, Survey::new(states, rate))?.finish()?;

        let scale = (self.clip_norm / measures.norm).min(1.0);
        let common = Common { scale, limit: self.clip_value, decay: self.weight_decay * rate };
        let plan =
            Plan { common, may_overflow: measures.may_overflow, exempt: self.exempt.as_ref() };
        self.rule.apply(descent, &plan, states, model, gradient)?;
        self.learnt.steps += 1;
        Ok(())
    }

    fn descent(&self, rate: f64) -> Result<R::Descent, &'static str> {
        if !(0.0..f64::INFINITY).contains(&rate) {
            return Err("the learning rate must be finite and not negative");
        }
        if !(0.0..f64::INFINITY).contains(&self.weight_decay) {
            return Err("the weight decay must be finite and not negative");
        }
        if !(self.clip_norm > 0.0 && self.clip_value > 0.0) {
            return Err("a limit for clipping must be positive");
        }
        self.rule.at(self.steps(), rate)
    }
}

/// Says by its path and sizes whether a parameter is left out of weight decay.
#[derive(Clone)]
struct Exempt(Arc<Box<dyn Fn(&str, &[usize]) -> bool + Send + Sync>>);

impl core::fmt::Debug for Exempt {
    #[inline]
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("..")
    }
}

/// What a step does to every parameter, whatever the rule.
pub struct Plan<'a> {
    common: Common,
    may_overflow: bool,
    exempt: Option<&'a Exempt>,
}

impl Plan<'_> {
    #[inline]
    fn common_for(&self, state: &State) -> Common {
        match self.exempt {
            Some(Exempt(is_exempt)) if is_exempt(&state.path, state.sizes()) => {
                Common { decay: 0.0, ..self.common }
            }
            _ => self.common,
        }
    }
}
