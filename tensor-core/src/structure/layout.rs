//! How files hold a layer: the layout of its tensors, and its settings.

use core::marker::PhantomData;
use core::ops::Range;

use super::{Construct, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut};
use crate::error::{Error, ErrorKind, Result};

/// Whose conventions a file follows, as `#[module(pytorch)]` and `#[module(keras)]` state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Keras's, unless the file says otherwise.
    Unstated,
    /// That of the layers' own fields.
    Keras,
    /// That of a `state_dict`.
    PyTorch,
}

/// How PyTorch stores one tensor of a layer.
#[derive(Debug)]
#[cfg_attr(not(any(feature = "npz", feature = "safetensors")), allow(dead_code))]
pub struct Stored {
    pub(crate) name: &'static str,
    /// For each of its axes, those of the layer's tensor that are merged into it.
    pub(crate) axes: &'static [&'static [usize]],
    /// Whether the first two thirds change places, as a GRU's gates do.
    pub(crate) swaps_gates: bool,
}

impl Stored {
    pub(crate) const fn new(name: &'static str, axes: &'static [&'static [usize]]) -> Self {
        Self { name, axes, swaps_gates: false }
    }
}

/// What a [`Setting`] may be.
#[derive(Debug)]
pub struct Limits {
    /// In Keras and in PyTorch.
    pub(crate) defaults: Option<[f64; 2]>,
    pub(crate) range: Range<f64>,
    /// The range in words.
    pub(crate) demand: &'static str,
}

impl Limits {
    /// What the setting at `path` is if no key holds it.
    #[inline]
    pub(crate) fn default_at(&self, path: &Path<'_>) -> Option<f64> {
        Some(self.defaults?[usize::from(path.layout() == Layout::PyTorch)])
    }
}

/// A kind of [`Setting`].
pub trait Limited {
    const LIMITS: Limits;
}

/// A layer's number, such as an epsilon. It is no tensor of the module, and a file holds it only where
/// it is not the default.
pub struct Setting<L> {
    pub(crate) value: f64,
    /// Whether the program chose it, so that loading a file leaves it alone.
    is_chosen: bool,
    limits: PhantomData<L>,
}

impl<L: Limited> Setting<L> {
    /// Keras's default.
    pub(crate) fn unchosen() -> Self {
        let value =
            const { L::LIMITS.defaults.expect("only a setting with a default is left open")[0] };
        Self { value, is_chosen: false, limits: PhantomData }
    }

    pub(crate) fn chosen(operation: &'static str, value: f64) -> Result<Self> {
        match L::LIMITS.range.contains(&value) {
            true => Ok(Self { value, is_chosen: true, limits: PhantomData }),
            false => Err(Error::new(ErrorKind::Value, operation, L::LIMITS.demand)),
        }
    }
}

impl<L> Clone for Setting<L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Setting<L> {}

impl<L> PartialEq for Setting<L> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<L> core::fmt::Debug for Setting<L> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.value.fmt(f)
    }
}

#[diagnostic::do_not_recommend]
impl<L: Limited> Structure for Setting<L> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        if L::LIMITS.default_at(path) != Some(self.value) {
            visitor.setting(path, self.value);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<L: Limited> Module for Setting<L> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        let new = visitor.setting(path, &L::LIMITS, (self.value, self.is_chosen));
        self.value = new.unwrap_or(self.value);
    }

    fn walk_with<V: PairVisitor>(&mut self, other: &Self, _: &Path<'_>, _: &mut V) -> Result<()> {
        if V::COPIES && !self.is_chosen {
            self.value = other.value;
        }
        Ok(())
    }

    fn map_tensors<M: Mapper>(&self, _: &Path<'_>, _: &mut M) -> Self {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<L: Limited> Construct for Setting<L> {
    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        let value = source.setting(path, &L::LIMITS)?;
        Some(Self { value, is_chosen: L::LIMITS.defaults.is_none(), limits: PhantomData })
    }
}
