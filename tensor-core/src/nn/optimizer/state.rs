//! What an optimiser keeps between steps.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use core::ops::Range;

use crate::element::{DType, Element};
use crate::error::Result;
use crate::kernels::AxisVec;
use crate::shape::Shape;
use crate::structure::{Mapper, Module, Path, mapped};
use crate::tensor::Tensor;

/// A tensor of state, whose shape is that of a parameter of any type.
pub(in crate::nn) type Array<T> = crate::tensor::Tensor<T, crate::shape::AnyShape>;

/// All that an optimiser has learnt about its model: what a checkpoint holds of it.
#[derive(Clone, Debug)]
pub(in crate::nn) struct Learnt {
    pub(in crate::nn) rule: &'static str,
    /// The number of running values that the rule keeps for each element.
    pub(super) moments: usize,
    pub(in crate::nn) steps: u64,
    /// The rate that was set in the place of the schedule.
    pub(in crate::nn) rate: Option<f64>,
    /// The epochs of the data that `fit` has stepped it through.
    pub(in crate::nn) epochs: Range<usize>,
    /// One for each trained float of the model, in order.
    pub(in crate::nn) states: Vec<State>,
}

/// The running values for one parameter.
#[derive(Clone, Debug)]
pub struct State {
    pub(in crate::nn) path: String,
    pub(in crate::nn) moments: Moments,
    /// A half-precision parameter before rounding, in which steps too small to move it add up.
    pub(in crate::nn) master: Option<Array<f32>>,
}

/// Each running value in the parameter's shape, stacked on a new first axis.
#[derive(Clone, Debug)]
pub(in crate::nn) enum Moments {
    Single(Array<f32>),
    Double(Array<f64>),
}

impl Learnt {
    /// What the same rule starts `model` with.
    pub(in crate::nn) fn blank(&self, model: &impl Module) -> Result<Self> {
        let mut zeros = Zeros { moments: self.moments, states: Vec::new() };
        drop(mapped(model, &mut zeros));
        let states = zeros.states.into_iter().collect::<Result<_>>()?;
        Ok(Self { steps: 0, epochs: self.epochs.clone(), states, ..*self })
    }
}

/// It is a mapper because a plain walk does not know a `Variable` that it meets again.
struct Zeros {
    moments: usize,
    states: Vec<Result<State>>,
}

impl Mapper for Zeros {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path<'_>, x: &Tensor<T, S>) -> Tensor<T, S> {
        if T::DTYPE.is_float() && path.is_trained() {
            self.states.push(State::new(path, T::DTYPE, x.sizes(), self.moments));
        }
        x.clone()
    }
}

#[inline]
fn is_half(dtype: DType) -> bool {
    matches!(dtype, DType::F16 | DType::BF16)
}

impl State {
    #[inline]
    fn new(path: &Path<'_>, dtype: DType, sizes: &[usize], moments: usize) -> Result<Self> {
        let master = is_half(dtype).then(|| Array::filled("step", sizes, 0.0)).transpose()?;
        let mut sizes = AxisVec::from(sizes);
        sizes.insert(0, moments);
        let moments = match dtype {
            DType::F64 => Moments::Double(Array::filled("step", &sizes, 0.0)?),
            _ => Moments::Single(Array::filled("step", &sizes, 0.0)?),
        };
        Ok(Self { path: path.to_string(), moments, master })
    }

    /// Those of its parameter.
    #[inline]
    pub(in crate::nn) fn sizes(&self) -> &[usize] {
        match &self.moments {
            Moments::Single(moments) => &moments.sizes()[1..],
            Moments::Double(moments) => &moments.sizes()[1..],
        }
    }

    #[inline]
    pub(super) fn suits(&self, dtype: DType, sizes: &[usize]) -> bool {
        let double = matches!(self.moments, Moments::Double(_));
        let precision = (dtype == DType::F64, is_half(dtype));
        precision == (double, self.master.is_some()) && self.sizes() == sizes
    }

    /// The moments and the master copy, which may be empty, for a parameter that is computed in `W`.
    pub(super) fn values<W: Element>(&mut self) -> [&mut [W]; 2] {
        fn typed<W: Element>(x: &mut dyn Any) -> &mut [W] {
            x.downcast_mut::<Array<W>>().expect("the state suits its parameter").make_mut()
        }

        let moments = match &mut self.moments {
            Moments::Single(moments) => typed(moments),
            Moments::Double(moments) => typed(moments),
        };
        [moments, self.master.as_mut().map(|master| typed(master)).unwrap_or_default()]
    }
}
