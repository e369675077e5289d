//! The parts of a module that are saved but not trained.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Construct, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut};
use crate::element::Element;
use crate::error::Result;
use crate::shape::Shape;
use crate::tensor::{IntoTensor, Tensor};
use crate::variable::{Assignable, Variable};

/// What training does to a tensor of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// An optimiser moves it, if it holds floats.
    Trained,
    /// It is a [`State`], which the forward pass updates.
    State,
    /// It is inside a [`Frozen`], and stays as it is.
    Frozen,
}

/// A tensor that a forward pass updates and a file holds, but that has no gradient: a running mean,
/// or a counter.
///
/// Unlike a [`Variable`]'s, a clone is a copy that changes apart.
///
/// ```
/// use tensor_core::{nn::State, prelude::*};
///
/// let model = (tensor![2.0, 3.0], State::new(0.0f32));
/// let (_, gradient) = value_and_grad(&model, |(w, peak)| {
///     peak.assign(peak.read().maximum(w.max(..)));
///     (w * peak.read()).sum(..)
/// });
/// assert_eq!((model.1.read().item(), gradient.0), (3.0, tensor![3.0, 3.0]));
/// ```
#[doc(alias = "buffer", alias = "register_buffer", alias = "non_trainable")]
pub struct State<T: Element, S: Shape> {
    variable: Variable<T, S>,
    is_frozen: bool,
}

impl<T: Element, S: Shape> State<T, S> {
    /// A state that starts with `value`.
    #[must_use]
    pub fn new(value: impl IntoTensor<T, Shape = S>) -> Self {
        Self { variable: Variable::new(value), is_frozen: false }
    }

    /// The current value, which later assignments do not change. Nothing is copied.
    pub fn read(&self) -> Tensor<T, S> {
        self.variable.read()
    }

    /// Replaces the value with a constant, unless the state is frozen.
    ///
    /// # Panics
    ///
    /// If run-time sizes differ from the state's.
    #[fallible]
    pub fn assign<V: IntoTensor<T>>(&self, value: V)
    where
        V::Shape: Assignable<S>,
    {
        match self.is_frozen {
            true => Ok(()),
            false => self.variable.try_assign(value.into_tensor().to_tensor().stop_gradient()),
        }
    }

    /// Whether it is inside a [`Frozen`] that is not thawed.
    #[must_use]
    pub fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    fn at(path: &Path<'_>, variable: Variable<T, S>) -> Self {
        Self { variable, is_frozen: path.role() == Role::Frozen }
    }
}

impl<T: Element, S: Shape> Clone for State<T, S> {
    fn clone(&self) -> Self {
        Self { variable: Variable::new(self.read()), ..*self }
    }
}

impl<T: Element, S: Shape> PartialEq for State<T, S> {
    fn eq(&self, other: &Self) -> bool {
        let (own, other) = (self.read(), other.read());
        own.sizes() == other.sizes() && own.iter().eq(other.iter())
    }
}

impl<T: Element, S: Shape> fmt::Debug for State<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::print::debug("State", self.read().strided(), f)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Structure for State<T, S> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        self.variable.walk(&path.in_state(), visitor);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Module for State<T, S> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        match V::FREEZES {
            true => self.is_frozen = path.role() == Role::Frozen,
            false => self.variable.walk_mut(&path.in_state(), visitor),
        }
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        self.variable.walk_with(&other.variable, &path.in_state(), visitor)
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        Self::at(path, self.variable.map_tensors(&path.in_state(), mapper))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Construct for State<T, S> {
    const IS_TENSOR: bool = true;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        Some(Self::at(path, Variable::construct(&path.in_state(), source)?))
    }
}

/// A part of a model that training leaves as it is. It dereferences to the part, and adds nothing to
/// its paths.
///
/// Its tensors are constants to a gradient, so no work is recorded for them, and an optimiser keeps
/// nothing for them. Its [`State`]s ignore assignments, and its batch normalisation uses the running
/// statistics even in training, as in Keras.
///
/// ```
/// use tensor_core::nn::{Frozen, Sgd};
/// use tensor_core::prelude::*;
///
/// let mut model = (Frozen::new(scalar(2.0f32)), scalar(3.0f32));
/// let (_, gradient) = value_and_grad(&model, |(base, head)| &**base * head);
/// Sgd::new(1.0).step(&mut model, &gradient);
/// assert_eq!((model.0.item(), model.1.item()), (2.0, 1.0));
/// ```
#[doc(alias = "trainable", alias = "requires_grad")]
#[derive(Clone, Debug, PartialEq)]
pub struct Frozen<M> {
    part: M,
    is_frozen: bool,
}

impl<M: Module> Frozen<M> {
    /// Freezes `part`.
    #[must_use]
    pub fn new(part: M) -> Self {
        let mut frozen = Self { part, is_frozen: false };
        frozen.freeze();
        frozen
    }

    /// Lets the part be trained from now on, which needs a new optimiser.
    #[doc(alias = "unfreeze")]
    pub fn thaw(&mut self) {
        self.is_frozen = false;
        self.walk_mut(&Path::ROOT, &mut Freezer);
    }

    /// Undoes [`thaw`](Self::thaw).
    pub fn freeze(&mut self) {
        self.is_frozen = true;
        self.walk_mut(&Path::ROOT, &mut Freezer);
    }

    /// The part, thawed.
    #[must_use]
    pub fn into_inner(mut self) -> M {
        self.thaw();
        self.part
    }
}

/// Tells each [`State`] whether it is frozen.
struct Freezer;

impl VisitorMut for Freezer {
    const FREEZES: bool = true;

    fn tensor<T: Element, S: Shape>(&mut self, _: &Path<'_>, _: &mut Tensor<T, S>) {}
}

impl<M> Deref for Frozen<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.part
    }
}

impl<M> DerefMut for Frozen<M> {
    fn deref_mut(&mut self) -> &mut M {
        &mut self.part
    }
}

#[diagnostic::do_not_recommend]
impl<M: Structure> Structure for Frozen<M> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        self.part.walk(&path.frozen_if(self.is_frozen), visitor);
    }
}

#[diagnostic::do_not_recommend]
impl<M: Module> Module for Frozen<M> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        self.part.walk_mut(&path.frozen_if(self.is_frozen), visitor);
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        self.part.walk_with(
            &other.part,
            &path.frozen_if(self.is_frozen && other.is_frozen),
            visitor,
        )
    }

    fn map_tensors<F: Mapper>(&self, path: &Path<'_>, mapper: &mut F) -> Self {
        Self { part: self.part.map_tensors(&path.frozen_if(self.is_frozen), mapper), ..*self }
    }
}

#[diagnostic::do_not_recommend]
impl<M: Construct> Construct for Frozen<M> {
    const IS_TENSOR: bool = M::IS_TENSOR;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        Some(Self { part: M::construct(&path.frozen_if(true), source)?, is_frozen: true })
    }
}
