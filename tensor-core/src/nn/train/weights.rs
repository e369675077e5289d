//! What `fit` notes of a model's weights.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use half::{bf16, f16};

use crate::element::{DType, Element, Float};
use crate::error::{Error, ErrorKind, Result};
use crate::nn::optimizer::{if_float, in_order};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Path, Structure, Visitor};
use crate::tensor::{Tensor, TensorBase};
use crate::variable::Variable;

/// The values of a model's `Variable`s, which a forward pass may write to before its step is refused.
pub(super) struct Undo(Vec<(String, Box<dyn Saved>)>);

impl Undo {
    pub(super) fn of(model: &impl Structure) -> Self {
        let mut undo = Self(Vec::new());
        model.walk(&Path::ROOT, &mut undo);
        undo
    }

    /// Refuses a NaN that has been written since, which no loss or gradient need show.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let Some((path, _)) = self.0.iter().find(|(_, saved)| saved.gained_nan()) else {
            return Ok(());
        };
        let message = format_args!("the forward pass wrote NaN to the variable `{path}`");
        Err(Error::message(ErrorKind::Value, message))
    }

    #[inline]
    pub(super) fn restore(self) {
        self.0.iter().for_each(|(_, saved)| saved.restore());
    }
}

impl Visitor for Undo {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path<'_>, _: &TensorBase<T, S, K>) {}

    fn variable<T: Element, S: Shape>(&mut self, path: &Path<'_>, variable: &Variable<T, S>) {
        let (writes, value) = (variable.writes(), variable.read());
        self.0.push((
            path.to_string(),
            Box::new(Before { variable: variable.clone(), writes, value }),
        ));
    }
}

/// A [`Before`] of any type.
trait Saved {
    fn gained_nan(&self) -> bool;
    fn restore(&self);
}

struct Before<T: Element, S: Shape> {
    variable: Variable<T, S>,
    writes: u64,
    value: Tensor<T, S>,
}

impl<T: Element, S: Shape> Saved for Before<T, S> {
    fn gained_nan(&self) -> bool {
        let nans = |x: &Tensor<T, S>| x.iter().filter(|x| T::ne(x, x)).count();
        self.variable.writes() != self.writes && nans(&self.variable.read()) > nans(&self.value)
    }

    fn restore(&self) {
        self.variable.assign(&self.value);
    }
}

/// A hash of a model's floats, by which a dataset knows a model that it has trained.
pub(super) fn fingerprint(model: &impl Structure) -> u64 {
    let mut hash = Hash(0);
    model.walk(&Path::ROOT, &mut hash);
    hash.0
}

struct Hash(u64);

impl Visitor for Hash {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path<'_>, x: &TensorBase<T, S, K>) {
        if_float!(T as F => { self.mix::<F>(&x.operand()) });
    }
}

impl Hash {
    #[inline(never)]
    fn mix<F: Float>(&mut self, x: &crate::primitives::Operand<'_>) {
        /// Odd, so that each round is one to one.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        for &x in &*in_order::<F>(x) {
            self.0 = (self.0 ^ Float::to_f64(x).to_bits()).wrapping_mul(MIXER).rotate_left(29);
        }
    }
}
