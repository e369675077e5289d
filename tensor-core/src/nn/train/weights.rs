//! What `fit` notes of a model's weights.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::element::{Element, Real, cast};
use crate::error::{Error, ErrorKind, Result};
use crate::nn::optimizer::in_order;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Path, Structure, Visitor, aliased, if_among, if_float};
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

    /// Whether each variable has been written to since.
    #[inline]
    pub(super) fn written(&self) -> impl Iterator<Item = bool> {
        self.0.iter().map(|(_, saved)| saved.is_written())
    }

    /// Adds the numbers in the `chosen` variables, times `share`, to the end of `values`.
    #[inline]
    pub(super) fn pack(
        &self,
        chosen: impl Iterator<Item = bool>,
        share: f64,
        values: &mut Vec<f64>,
    ) {
        for ((_, saved), _) in self.0.iter().zip(chosen).filter(|(_, is_chosen)| *is_chosen) {
            saved.pack(&mut |value| values.push(if share == 0.0 { 0.0 } else { value * share }));
        }
    }

    /// The reverse, for the sums of what the ranks packed.
    #[inline]
    pub(super) fn unpack(&self, chosen: impl Iterator<Item = bool>, mut values: &[f64]) {
        for ((_, saved), _) in self.0.iter().zip(chosen).filter(|(_, is_chosen)| *is_chosen) {
            saved.unpack(&mut values);
        }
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
    fn is_written(&self) -> bool;
    fn gained_nan(&self) -> bool;
    fn pack(&self, push: &mut dyn FnMut(f64));
    fn unpack(&self, values: &mut &[f64]);
    fn restore(&self);
}

struct Before<T: Element, S: Shape> {
    variable: Variable<T, S>,
    writes: u64,
    value: Tensor<T, S>,
}

/// As `if_float`, for integers too.
macro_rules! if_real {
    ($element:ty as $alias:ident => $body:block) => {
        if_float!($element as $alias => $body);
        if_among!($element, $alias, $body; I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64);
    };
}

impl<T: Element, S: Shape> Saved for Before<T, S> {
    fn is_written(&self) -> bool {
        self.variable.writes() != self.writes
    }

    fn pack(&self, push: &mut dyn FnMut(f64)) {
        if_real!(T as R => {
            aliased::<R, S>(&mut self.variable.read()).iter().for_each(|&x| push(cast(x)));
        });
    }

    fn unpack(&self, values: &mut &[f64]) {
        if_real!(T as R => {
            let mut new = self.variable.read();
            let places = aliased::<R, S>(&mut new).make_mut();
            let means = values.split_off(..places.len()).unwrap_or_default();
            for (place, &mean) in places.iter_mut().zip(means) {
                *place = cast(if T::DTYPE.is_float() { mean } else { libm::round(mean) });
            }
            self.variable.assign(new);
        });
    }

    fn gained_nan(&self) -> bool {
        let nans = |x: &Tensor<T, S>| x.iter().filter(|x| T::ne(x, x)).count();
        self.is_written() && nans(&self.variable.read()) > nans(&self.value)
    }

    fn restore(&self) {
        self.variable.assign(&self.value);
    }
}

/// A hash of a structure's numbers, by which a dataset knows a model that it has trained, and ranks
/// know that they have the same batch.
pub(super) fn fingerprint(model: &impl Structure) -> u64 {
    let mut hash = Hash(0);
    model.walk(&Path::ROOT, &mut hash);
    hash.0
}

struct Hash(u64);

impl Visitor for Hash {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, _: &Path<'_>, x: &TensorBase<T, S, K>) {
        if_real!(T as R => { self.mix::<R>(&x.operand()) });
    }
}

impl Hash {
    #[inline(never)]
    fn mix<R: Real>(&mut self, x: &crate::primitives::Operand<'_>) {
        /// Odd, so that each round is one to one.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        for &x in &*in_order::<R>(x) {
            self.0 = (self.0 ^ cast::<R, f64>(x).to_bits()).wrapping_mul(MIXER).rotate_left(29);
        }
    }
}
