//! What `fit` notes of a model's weights.

use alloc::boxed::Box;
use alloc::vec::Vec;

use half::{bf16, f16};

use crate::element::{DType, Element};
use crate::nn::optimizer::{if_float, with_elements};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Path, Structure, Visitor};
use crate::tensor::TensorBase;
use crate::variable::Variable;

/// The values of a model's `Variable`s, which a forward pass may write to before its step is refused.
pub(super) struct Undo(Vec<Box<dyn FnOnce()>>);

impl Undo {
    pub(super) fn of(model: &impl Structure) -> Self {
        let mut undo = Self(Vec::new());
        model.walk(&Path::ROOT, &mut undo);
        undo
    }

    #[inline]
    pub(super) fn restore(self) {
        self.0.into_iter().for_each(|restore| restore());
    }
}

impl Visitor for Undo {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path<'_>, _: &TensorBase<T, S, K>) {}

    fn variable<T: Element, S: Shape>(&mut self, _: &Path<'_>, variable: &Variable<T, S>) {
        let (variable, value) = (variable.clone(), variable.read());
        self.0.push(Box::new(move || variable.assign(value)));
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
        /// Odd, so that each round is one to one.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        if_float!(T as F => {
            self.0 = with_elements::<F, S, _>(&x.to_tensor(), |values| {
                let bits = values.iter().map(|&x| f64::from(x).to_bits());
                bits.fold(self.0, |hash, bits| (hash ^ bits).wrapping_mul(MIXER).rotate_left(29))
            });
        });
    }
}
