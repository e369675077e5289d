//! The walks of a step: one that checks and measures, one that tries out a step that might overflow,
//! and one that changes the parameters.

use alloc::borrow::Cow;
use core::slice;

use half::f16;

use super::Plan;
use super::state::State;
use crate::element::{DType, Element, Float, Real};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::update::{self, Descent};
use crate::kernels::{Isa, Output, copy};

use crate::primitives::record::unreached;
use crate::primitives::{Operand, Value};
use crate::shape::Shape;
use crate::structure::{Module, PairVisitor, Path, aliased, if_float, paired};
use crate::tensor::Tensor;

/// The elements of `x`, which are `F`s, in row-major order.
#[inline(never)]
pub(in crate::nn) fn in_order<'a, F: Real>(x: &Operand<'a>) -> Cow<'a, [F]> {
    let x = x.strided::<F>();
    x.as_slice().map_or_else(
        || Output::into_vec(x.len(), |out| copy::copy(Isa::best(), out, x)).into(),
        Cow::Borrowed,
    )
}

/// Checks a model against its gradient and the optimiser's states, and measures the gradient.
pub(super) struct Survey<'a> {
    states: slice::Iter<'a, State>,
    /// The learning rate.
    rate: f64,
    measures: Measures,
    outcome: Result<()>,
}

pub(super) struct Measures {
    /// Of the whole gradient.
    pub(super) norm: f64,
    /// Whether the step is large enough to need a [`Trial`].
    pub(super) may_overflow: bool,
}

impl<'a> Survey<'a> {
    #[inline]
    pub(super) fn new(states: &'a [State], rate: f64) -> Self {
        let measures = Measures { norm: 0.0, may_overflow: false };
        Self { states: states.iter(), rate, measures, outcome: Ok(()) }
    }

    #[inline]
    pub(super) fn finish(mut self) -> Result<Measures> {
        self.outcome?;
        match self.states.next() {
            Some(state) => Err(another_model(&state.path)),
            None => Ok(self.measures),
        }
    }

    #[inline(never)]
    fn measure<F: Float<Wide: Float>>(
        &mut self,
        path: &Path<'_>,
        x: &Operand<'_>,
        g: &Operand<'_>,
    ) -> Result<()> {
        /// How many times the rate and the gradient a change may be, given momentum.
        const GAIN: f64 = 1e3;
        /// Adam squares the gradient.
        const MAX_NORM: f64 = 1e18;

        if x.trail.into_iter().chain(g.trail).any(Value::is_tracked) {
            let why = format_args!(
                "a gradient or trace follows it or its gradient, and cannot follow an optimiser; \
                 write the update with tensors, or call `stop_gradient()` on both"
            );
            return Err(refusal(path, why));
        }
        self.check(path, F::DTYPE, x.sizes, g.sizes)?;
        // No change below this can overflow. For wider types it is lost in the largest number.
        let room = match const { matches!(F::DTYPE, DType::F16) } {
            true => f16::MAX.to_f64() - update::norm(Isa::best(), &in_order::<F>(x)),
            false => 1e30,
        };
        let gradient = &*in_order::<F>(g);
        let norm = update::norm(Isa::best(), gradient);
        if !norm.is_finite()
            && let Some(bad) = gradient.iter().map(|g| g.to_f64()).find(|g| !g.is_finite())
        {
            return Err(refusal(path, format_args!("its gradient holds {bad}")));
        }
        self.measures.norm = libm::hypot(self.measures.norm, norm).min(f64::MAX);
        self.measures.may_overflow |= norm > MAX_NORM || GAIN * self.rate * norm.max(1.0) > room;
        Ok(())
    }

    #[inline]
    fn check(
        &mut self,
        path: &Path<'_>,
        dtype: DType,
        own: &[usize],
        other: &[usize],
    ) -> Result<()> {
        if own != other {
            let message = format_args!(
                "step: `{path}` has shape {own:?}, but its gradient has shape {other:?}"
            );
            return Err(Error::message(ErrorKind::Shape, message));
        }
        match self.states.next() {
            Some(state) if state.suits(dtype, own) => Ok(()),
            _ => Err(another_model(path)),
        }
    }
}

#[inline]
fn another_model(path: &dyn core::fmt::Display) -> Error {
    let message = format_args!(
        "step: the model differs at `{path}` from the one that this optimiser stepped before; each \
         model needs an optimiser of its own, and a new one once a part is frozen or thawed"
    );
    Error::message(ErrorKind::Shape, message)
}

#[cold]
#[inline]
pub(super) fn refusal(path: &Path<'_>, why: core::fmt::Arguments<'_>) -> Error {
    let name = if path.is_root() { "the parameter".into() } else { alloc::format!("`{path}`") };
    Error::message(ErrorKind::Value, format_args!("step: cannot update {name}: {why}"))
}

impl PairVisitor for Survey<'_> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if self.outcome.is_ok() && path.is_trained() {
                self.outcome = self.measure::<F>(path, &x.operand(), &g.operand());
            }
        });
    }
}

/// Takes a step by one of the library's own rules.
pub(super) fn apply<M: Module>(
    descent: impl Descent,
    plan: &Plan<'_>,
    states: &mut [State],
    model: &mut M,
    gradient: &M,
) -> Result<()> {
    if plan.may_overflow || plan.common.decay > 1.0 {
        paired(model, gradient, Trial { states: states.iter(), descent, plan, outcome: Ok(()) })?
            .outcome?;
    }
    paired(model, gradient, Apply { states: states.iter_mut(), descent, plan }).map(drop)
}

pub(super) fn not_finite<F: Float>(values: &[F]) -> usize {
    values.iter().filter(|x| !x.to_f64().is_finite()).count()
}

/// Steps a copy of each parameter, and refuses if a finite number does not stay so.
struct Trial<'a, D> {
    states: slice::Iter<'a, State>,
    descent: D,
    plan: &'a Plan<'a>,
    outcome: Result<()>,
}

impl<D: Descent> PairVisitor for Trial<'_, D> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if self.outcome.is_ok() && path.is_trained() {
                self.outcome = self.attempt::<F>(path, &x.operand(), &g.operand());
            }
        });
    }
}

impl<D: Descent> Trial<'_, D> {
    #[inline(never)]
    fn attempt<F: Float<Wide: Float>>(
        &mut self,
        path: &Path<'_>,
        x: &Operand<'_>,
        g: &Operand<'_>,
    ) -> Result<()> {
        let Some(mut state) = self.states.next().cloned().filter(|_| is_reached(g)) else {
            return Ok(());
        };
        let mut x = in_order::<F>(x).into_owned();
        let count = |x: &[F], state: &mut State| not_finite(x) + not_finite(values::<F>(state)[0]);
        let before = count(&x, &mut state);
        descend(&mut x, g, &mut state, self.descent, self.plan);
        match count(&x, &mut state) > before {
            true => Err(refusal(
                path,
                format_args!("the step overflows; clip the gradient or lower the learning rate"),
            )),
            false => Ok(()),
        }
    }
}

/// Updates each parameter, once the other walks have passed them.
struct Apply<'a, D> {
    states: slice::IterMut<'a, State>,
    descent: D,
    plan: &'a Plan<'a>,
}

impl<D: Descent> PairVisitor for Apply<'_, D> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            let g = g.operand();
            if path.is_trained() && let Some(state) = self.states.next() && is_reached(&g) {
                x.set_trail(None);
                descend(aliased::<F, S>(x).make_mut(), &g, state, self.descent, self.plan);
            }
        });
    }
}

fn values<F: Float<Wide: Float>>(state: &mut State) -> [&mut [F::Wide]; 2] {
    state.values()
}

/// A parameter that the loss did not reach is left as it is.
pub(in crate::nn) fn is_reached(gradient: &Operand<'_>) -> bool {
    !gradient.trail.is_some_and(unreached::is_mark)
}

#[inline(never)]
fn descend<F: Float<Wide: Float>, D: Descent>(
    x: &mut [F],
    g: &Operand<'_>,
    state: &mut State,
    descent: D,
    plan: &Plan<'_>,
) {
    let settings = (descent, plan.common_for(state));
    update::update(Isa::best(), x, &in_order(g), state.values(), settings);
}
