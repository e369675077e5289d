//! The walks of a step: one that checks and measures, one that tries out a step that might overflow,
//! and one that changes the parameters.

use alloc::borrow::Cow;
use core::any::Any;
use core::slice;

use half::{bf16, f16};

use super::state::State;
use crate::element::{DType, Element, Float};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::update::{self, Common, Descent};
use crate::kernels::{Isa, Output, copy};

use crate::primitives::record::unreached;
use crate::primitives::{Operand, Value};
use crate::shape::Shape;
use crate::structure::{PairVisitor, Path};
use crate::tensor::Tensor;

/// Runs `$body` with `$float` as another name for `$element`, if that is a float type. The others
/// are not compiled.
macro_rules! if_float {
    ($element:ty as $float:ident => $body:block) => {
        if_float!($element, $float, $body: F16 f16, BF16 bf16, F32 f32, F64 f64)
    };
    ($element:ty, $float:ident, $body:block: $($dtype:ident $type:ty),*) => {{$(
        if const { matches!(<$element>::DTYPE, DType::$dtype) } {
            type $float = $type;
            $body
        }
    )*}};
}
pub(in crate::nn) use if_float;

/// The elements of `x`, which are `F`s, in row-major order.
#[inline(never)]
pub(in crate::nn) fn in_order<'a, F: Float>(x: &Operand<'a>) -> Cow<'a, [F]> {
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
         model needs an optimiser of its own"
    );
    Error::message(ErrorKind::Shape, message)
}

#[cold]
#[inline]
fn refusal(path: &Path<'_>, why: core::fmt::Arguments<'_>) -> Error {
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
            if self.outcome.is_ok() && !path.is_repeat() {
                self.outcome = self.measure::<F>(path, &x.operand(), &g.operand());
            }
        });
    }
}

/// Steps a copy of each parameter, and refuses if a finite number does not stay so.
pub(super) struct Trial<'a, D> {
    pub(super) states: slice::Iter<'a, State>,
    pub(super) settings: (D, Common),
    pub(super) outcome: Result<()>,
}

impl<D: Descent> PairVisitor for Trial<'_, D> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if self.outcome.is_ok() && !path.is_repeat() {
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
        fn not_finite<F: Float>(values: &[F]) -> usize {
            values.iter().filter(|x| !x.to_f64().is_finite()).count()
        }

        let Some(mut state) = self.states.next().cloned().filter(|_| is_reached(g)) else {
            return Ok(());
        };
        let mut x = in_order::<F>(x).into_owned();
        let count = |x: &[F], state: &mut State| not_finite(x) + not_finite(values::<F>(state)[0]);
        let before = count(&x, &mut state);
        descend(&mut x, g, &mut state, self.settings);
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
pub(super) struct Apply<'a, D> {
    pub(super) states: slice::IterMut<'a, State>,
    pub(super) settings: (D, Common),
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
            if !path.is_repeat() && let Some(state) = self.states.next() && is_reached(&g) {
                let x: &mut dyn Any = x;
                let x: &mut Tensor<F, S> = x.downcast_mut().expect("the dtype names the element type");
                x.set_trail(None);
                descend(x.make_mut(), &g, state, self.settings);
            }
        });
    }
}

fn values<F: Float<Wide: Float>>(state: &mut State) -> [&mut [F::Wide]; 2] {
    state.values()
}

/// A parameter that the loss did not reach is left as it is.
fn is_reached(gradient: &Operand<'_>) -> bool {
    !gradient.trail.is_some_and(unreached::is_mark)
}

#[inline(never)]
fn descend<F: Float<Wide: Float>, D: Descent>(
    x: &mut [F],
    g: &Operand<'_>,
    state: &mut State,
    settings: (D, Common),
) {
    update::update(Isa::best(), x, &in_order(g), state.values(), settings);
}
