//! The two walks of a step: one that checks and measures, and one that changes the parameters.

use core::any::Any;
use core::slice;

use half::{bf16, f16};

use super::state::{Moments, State};
use crate::element::{DType, Element, Float};
use crate::error::{Error, ErrorKind, Result};
use crate::grad::values::Array;
use crate::kernels::Isa;
use crate::kernels::update::{self, Common, Descent};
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

const SAME_TYPE: &str = "the dtype names the element type";

/// Calls `read` with the elements of `x`, which are `F`s, in row-major order.
fn with_elements<F: Float, S: Shape, X>(x: &dyn Any, read: impl FnOnce(&[F]) -> X) -> X {
    let x: &Tensor<F, S> = x.downcast_ref().expect(SAME_TYPE);
    match x.strided().as_slice() {
        Some(values) => read(values),
        None => read(&x.to_vec()),
    }
}

/// Checks a model against its gradient and the optimiser's states, and takes the gradient's norm.
pub(super) struct Survey<'a> {
    states: slice::Iter<'a, State>,
    squares: Option<f64>,
    outcome: Result<()>,
}

impl<'a> Survey<'a> {
    #[inline]
    pub(super) fn new(states: &'a [State], measures: bool) -> Self {
        Self { states: states.iter(), squares: measures.then_some(0.0), outcome: Ok(()) }
    }

    /// The norm, or 0 if it was not asked for.
    #[inline]
    pub(super) fn finish(mut self) -> Result<f64> {
        self.outcome?;
        match self.states.next() {
            Some(state) => Err(another_model(&state.path)),
            None => Ok(libm::sqrt(self.squares.unwrap_or(0.0))),
        }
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

impl PairVisitor for Survey<'_> {
    fn pair<T: Element, S: Shape>(
        &mut self,
        path: &Path<'_>,
        x: &mut Tensor<T, S>,
        g: &Tensor<T, S>,
    ) {
        if_float!(T as F => {
            if self.outcome.is_ok() {
                self.outcome = self.check(path, T::DTYPE, x.sizes(), g.sizes());
            }
            if let Some(squares) = &mut self.squares {
                *squares += with_elements::<F, S, _>(g, |g| update::sum_of_squares(Isa::best(), g));
            }
        });
    }
}

/// Updates each parameter, once a [`Survey`] has passed them.
pub(super) struct Apply<'a, D> {
    pub(super) states: slice::IterMut<'a, State>,
    pub(super) settings: (D, Common),
}

impl<D: Descent> PairVisitor for Apply<'_, D> {
    fn pair<T: Element, S: Shape>(&mut self, _: &Path<'_>, x: &mut Tensor<T, S>, g: &Tensor<T, S>) {
        if_float!(T as F => {
            let moments: &mut dyn Any = match self.states.next().map(|state| &mut state.moments) {
                Some(Moments::Single(moments)) => moments,
                Some(Moments::Double(moments)) => moments,
                None => return,
            };
            let moments: &mut Array<_> = moments.downcast_mut().expect(SAME_TYPE);
            let x: &mut Tensor<F, S> = (x as &mut dyn Any).downcast_mut().expect(SAME_TYPE);
            x.set_trail(None);
            with_elements::<F, S, _>(g, |g| {
                update::update(Isa::best(), x.make_mut(), g, moments.make_mut(), self.settings)
            });
        });
    }
}
