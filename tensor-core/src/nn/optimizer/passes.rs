//! The walks of a step: one that checks and measures, one that tries out a step that might overflow,
//! and one that changes the parameters.

use core::any::Any;
use core::slice;

use half::{bf16, f16};

use super::state::State;
use crate::element::{DType, Element, Float};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::Isa;
use crate::kernels::update::{self, Common, Descent};
use crate::primitives::Value;
use crate::primitives::record::unreached;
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

const SAME_TYPE: &str = "the dtype names the element type";

/// Calls `read` with the elements of `x`, which are `F`s, in row-major order.
pub(in crate::nn) fn with_elements<F: Float, S: Shape, X>(
    x: &dyn Any,
    read: impl FnOnce(&[F]) -> X,
) -> X {
    let x: &Tensor<F, S> = x.downcast_ref().expect(SAME_TYPE);
    match x.strided().as_slice() {
        Some(values) => read(values),
        None => read(&x.to_vec()),
    }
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

    fn measure<F: Float<Wide: Float>>(
        &mut self,
        path: &Path<'_>,
        gradient: &[F],
        room: f64,
    ) -> Result<()> {
        /// How many times the rate and the gradient a change may be, given momentum.
        const GAIN: f64 = 1e3;
        /// Adam squares the gradient.
        const MAX_NORM: f64 = 1e18;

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
        if self.outcome.is_err() || path.is_repeat() {
            return;
        }
        if x.trail().into_iter().chain(g.trail()).any(Value::is_tracked) {
            let why = format_args!(
                "a gradient or trace follows it or its gradient, and cannot follow an optimiser; \
                 write the update with tensors, or call `stop_gradient()` on both"
            );
            self.outcome = Err(refusal(path, why));
            return;
        }
        if_float!(T as F => {
            // No change below this can overflow. For wider types it is lost in the largest number.
            let room = match T::DTYPE {
                DType::F16 => f16::MAX.to_f64() - with_elements::<F, S, _>(x, |x| update::norm(Isa::best(), x)),
                _ => 1e30,
            };
            self.outcome = (self.check(path, T::DTYPE, x.sizes(), g.sizes()))
                .and_then(|()| with_elements::<F, S, _>(g, |g| self.measure(path, g, room)));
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
        fn not_finite<F: Float>(values: &[F]) -> usize {
            values.iter().filter(|x| !x.to_f64().is_finite()).count()
        }

        if self.outcome.is_err() || path.is_repeat() {
            return;
        }
        if_float!(T as F => {
            let (Some(mut state), mut x) = (self.states.next().cloned(), x.clone()) else { return };
            let count = |x: &Tensor<T, S>, state: &mut State| {
                with_elements::<F, S, _>(x, not_finite) + not_finite(values::<F>(state)[0])
            };
            let before = count(&x, &mut state);
            descend::<F, S, D>(&mut x, g, &mut state, self.settings);
            if count(&x, &mut state) > before {
                let why = format_args!("the step overflows; clip the gradient or lower the learning rate");
                self.outcome = Err(refusal(path, why));
            }
        });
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
            if !path.is_repeat() && let Some(state) = self.states.next() {
                descend::<F, S, D>(x, g, state, self.settings);
            }
        });
    }
}

fn values<F: Float<Wide: Float>>(state: &mut State) -> [&mut [F::Wide]; 2] {
    state.values()
}

/// Moves `x` against `g`, both tensors of `F`s, unless the loss did not reach it.
fn descend<F: Float<Wide: Float>, S: Shape, D: Descent>(
    x: &mut dyn Any,
    g: &dyn Any,
    state: &mut State,
    settings: (D, Common),
) {
    if g.downcast_ref::<Tensor<F, S>>().expect(SAME_TYPE).trail().is_some_and(unreached::is_mark) {
        return;
    }
    let x: &mut Tensor<F, S> = x.downcast_mut().expect(SAME_TYPE);
    x.set_trail(None);
    with_elements::<F, S, _>(g, |g| {
        update::update(Isa::best(), x.make_mut(), g, state.values(), settings)
    });
}
