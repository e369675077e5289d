//! What an optimiser keeps between steps.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::axis_vec::AxisVec;
use crate::element::{DType, Element};
use crate::error::Result;
use crate::grad::values::Array;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Path, Structure, Visitor};
use crate::tensor::TensorBase;

/// All that an optimiser has learnt about its model: what a checkpoint holds of it.
#[derive(Clone, Debug)]
pub(in crate::nn) struct Learnt {
    #[cfg_attr(not(feature = "safetensors"), allow(dead_code))]
    pub(in crate::nn) rule: &'static str,
    /// The number of running values that the rule keeps for each element.
    pub(super) moments: usize,
    pub(in crate::nn) steps: u64,
    /// One for each float tensor of the model, in order.
    pub(in crate::nn) states: Vec<State>,
}

/// The running values for one parameter.
#[derive(Clone, Debug)]
pub(in crate::nn) struct State {
    pub(in crate::nn) path: String,
    pub(in crate::nn) moments: Moments,
}

/// Each running value in the parameter's shape, stacked on a new first axis.
#[derive(Clone, Debug)]
pub(in crate::nn) enum Moments {
    Single(Array<f32>),
    Double(Array<f64>),
}

impl Learnt {
    /// What the same rule starts `model` with.
    pub(in crate::nn) fn blank(&self, model: &impl Structure) -> Result<Self> {
        let mut zeros = Zeros { moments: self.moments, states: Vec::new() };
        model.walk(&Path::ROOT, &mut zeros);
        Ok(Self { steps: 0, states: zeros.states.into_iter().collect::<Result<_>>()?, ..*self })
    }
}

struct Zeros {
    moments: usize,
    states: Vec<Result<State>>,
}

impl Visitor for Zeros {
    fn tensor<T: Element, S: Shape, K: Storage>(
        &mut self,
        path: &Path<'_>,
        x: &TensorBase<T, S, K>,
    ) {
        if T::DTYPE.is_float() {
            self.states.push(State::new(path, T::DTYPE, x.sizes(), self.moments));
        }
    }
}

impl State {
    #[inline]
    fn new(path: &Path<'_>, dtype: DType, sizes: &[usize], moments: usize) -> Result<Self> {
        let mut sizes = AxisVec::from(sizes);
        sizes.insert(0, moments);
        let moments = match dtype {
            DType::F64 => Moments::Double(Array::filled("step", &sizes, 0.0)?),
            _ => Moments::Single(Array::filled("step", &sizes, 0.0)?),
        };
        Ok(Self { path: path.to_string(), moments })
    }

    #[inline]
    pub(super) fn suits(&self, dtype: DType, sizes: &[usize]) -> bool {
        match &self.moments {
            Moments::Single(moments) => dtype != DType::F64 && moments.sizes()[1..] == *sizes,
            Moments::Double(moments) => dtype == DType::F64 && moments.sizes()[1..] == *sizes,
        }
    }
}
