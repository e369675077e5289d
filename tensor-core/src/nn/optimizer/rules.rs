//! What sets each optimiser apart: its settings, and the descent that they give at each step.

use super::state::State;
use super::{Optimizer, Plan, passes};
use crate::error::Result;
use crate::kernels::update::{Adaptive, Descent, Velocity};
use crate::nn::Schedule;
use crate::structure::Module;

/// The part of an [`Optimizer`] that makes it an [`Sgd`], an [`Adam`] or an [`AdamW`]. It is sealed: for
/// a rule of your own, implement [`Rule`](super::Rule).
pub trait UpdateRule: Settings {}

/// The private side of [`UpdateRule`].
pub trait Settings {
    type Descent;
    /// What a checkpoint calls it.
    const NAME: &'static str;
    /// The number of running values for each element.
    const MOMENTS: usize;

    /// The descent at `step`, counted from 0, or what is wrong with a setting.
    fn at(&self, step: u64, rate: f64) -> Result<Self::Descent, &'static str>;

    /// Changes the model and the `states`, or neither.
    fn apply<M: Module>(
        &self,
        descent: Self::Descent,
        plan: &Plan<'_>,
        states: &mut [State],
        model: &mut M,
        gradient: &M,
    ) -> Result<()>;
}

/// Stochastic gradient descent: `v = momentum * v - rate * gradient`, then `parameter += v`.
pub type Sgd = Optimizer<Momentum>;

/// Adam (Kingma and Ba), with Keras's defaults: betas of 0.9 and 0.999, and an epsilon of 1e-7.
pub type Adam = Optimizer<Moments<false>>;

/// [`Adam`] with a [weight decay](Optimizer::weight_decay) of 0.004 unless it is given another.
pub type AdamW = Optimizer<Moments<true>>;

#[derive(Clone, Copy, Debug)]
pub struct Momentum(f64);

#[derive(Clone, Copy, Debug)]
pub struct Moments<const DECAYS: bool> {
    betas: [f64; 2],
    epsilon: f64,
}

impl Sgd {
    /// Descent with no momentum, at a rate that is a number or a [`Schedule`].
    pub fn new(learning_rate: impl Into<Schedule>) -> Self {
        Self::with_rule(Momentum(0.0), learning_rate.into())
    }

    /// Sets the share of each step that carries on into the next, from 0 to 1.
    #[inline]
    pub fn momentum(self, momentum: f64) -> Self {
        Self { rule: Momentum(momentum), ..self }
    }
}

impl<const DECAYS: bool> Optimizer<Moments<DECAYS>> {
    /// The optimiser at a rate that is a number or a [`Schedule`].
    pub fn new(learning_rate: impl Into<Schedule>) -> Self {
        let rule = Moments { betas: [0.9, 0.999], epsilon: 1e-7 };
        Self::with_rule(rule, learning_rate.into()).weight_decay(if DECAYS { 0.004 } else { 0.0 })
    }

    /// Sets how slowly the running means of the gradient and of its square forget, from 0 up to 1.
    pub fn betas(mut self, first: f64, second: f64) -> Self {
        self.rule.betas = [first, second];
        self
    }

    /// Sets the positive number that is added to each divisor.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.rule.epsilon = epsilon;
        self
    }
}

impl UpdateRule for Momentum {}

impl Settings for Momentum {
    type Descent = Velocity;
    const NAME: &'static str = "sgd";
    const MOMENTS: usize = Velocity::MOMENTS;

    fn apply<M: Module>(
        &self,
        descent: Velocity,
        plan: &Plan<'_>,
        states: &mut [State],
        model: &mut M,
        gradient: &M,
    ) -> Result<()> {
        passes::apply(descent, plan, states, model, gradient)
    }

    #[inline]
    fn at(&self, _: u64, rate: f64) -> Result<Velocity, &'static str> {
        match (0.0..=1.0).contains(&self.0) {
            true => Ok(Velocity { rate, momentum: self.0 }),
            false => Err("the momentum must be from 0 to 1"),
        }
    }
}

impl<const DECAYS: bool> UpdateRule for Moments<DECAYS> {}

impl<const DECAYS: bool> Settings for Moments<DECAYS> {
    type Descent = Adaptive;
    const NAME: &'static str = "adam";
    const MOMENTS: usize = Adaptive::MOMENTS;

    fn apply<M: Module>(
        &self,
        descent: Adaptive,
        plan: &Plan<'_>,
        states: &mut [State],
        model: &mut M,
        gradient: &M,
    ) -> Result<()> {
        passes::apply(descent, plan, states, model, gradient)
    }

    fn at(&self, step: u64, rate: f64) -> Result<Adaptive, &'static str> {
        let Self { betas, epsilon } = *self;
        if !betas.iter().all(|beta| (0.0..1.0).contains(beta)) {
            return Err("each beta must be at least 0 and less than 1");
        }
        if !(epsilon.is_finite() && epsilon > 0.0) {
            return Err("epsilon must be positive and finite");
        }
        let [first, second] = betas.map(|beta| 1.0 - libm::pow(beta, step as f64 + 1.0));
        Ok(Adaptive { rate: rate * libm::sqrt(second) / first, betas, epsilon })
    }
}
