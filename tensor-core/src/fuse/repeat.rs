//! Keeping a value that two groups would each compute.
//!
//! The macro has checked that no operand can be assigned in between. What it cannot see is whether
//! one changes behind a shared reference, or has methods of its own that share our names. So it writes
//! the expression's outline, in which only tensors and plain numbers are a [`Tree`], and method lookup
//! gives a [`Kept`] for such an outline and a [`NotKept`] for any other.

use core::marker::PhantomData;

use crate::element::{Element, Primitive};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// The outline of an expression whose value depends on nothing but its operands. An operation is a
/// pair, and a literal is [`Numbers`].
pub trait Tree {
    type Value: Kind;
}

/// What an expression gives.
pub trait Kind {
    /// What an operation on this and another value gives.
    type With<Other: Kind>: Kind;
}

pub struct Tensors;
pub struct Numbers;

impl Kind for Tensors {
    type With<Other: Kind> = Self;
}

impl Kind for Numbers {
    type With<Other: Kind> = Other;
}

impl Tree for Tensors {
    type Value = Self;
}

impl Tree for Numbers {
    type Value = Self;
}

impl<A: Tree, B: Tree> Tree for (A, B) {
    type Value = <A::Value as Kind>::With<B::Value>;
}

/// An operand. It borrows nothing, since only its type matters.
pub struct Leaf<X: ?Sized>(PhantomData<X>);

/// A tensor or a shared reference to one: neither a `Variable` nor a `&mut`.
pub trait Unchanging {}

impl<T: Element, S: Shape, K: Storage> Unchanging for TensorBase<T, S, K> {}
impl<X: Unchanging> Unchanging for &X {}

impl<X: ?Sized> Leaf<X> {
    #[inline(always)]
    pub fn of(_: &X) -> Self {
        Self(PhantomData)
    }
}

impl<X: Unchanging> Leaf<X> {
    #[inline(always)]
    pub fn outline(self) -> Tensors {
        Tensors
    }
}

impl<T: Primitive> Tree for Leaf<T> {
    type Value = Numbers;
}

/// A part of an outline that must be a tensor: the whole, and each receiver, since a method of a plain
/// number may be anyone's.
pub struct OfTensors<A>(pub A);

impl<A: Tree<Value = Tensors>> Tree for OfTensors<A> {
    type Value = Tensors;
}

impl<A: Tree<Value = Tensors>> OfTensors<A> {
    #[inline(always)]
    pub fn slot<R>(self) -> Kept<R> {
        Kept(None)
    }
}

/// The other case of [`Leaf`] and of [`OfTensors`].
pub trait Recomputed: Sized {
    #[inline(always)]
    fn outline(self) -> Self {
        self
    }

    #[inline(always)]
    fn slot(self) -> NotKept {
        NotKept
    }
}

impl<X: ?Sized> Recomputed for Leaf<X> {}
impl<A> Recomputed for OfTensors<A> {}

/// A tensor, from where it is first written until where it is last written.
pub struct Kept<R>(Option<R>);

impl<R: Clone> Kept<R> {
    #[inline(always)]
    pub fn keep(&mut self, value: &R) {
        self.0 = Some(value.clone());
    }

    #[inline(always)]
    pub fn again(&self) -> Option<R> {
        self.0.clone()
    }

    /// Gives the value up, so that its buffer can be reused.
    #[inline(always)]
    pub fn last(&mut self) -> Option<R> {
        self.0.take()
    }
}

/// The same for any other expression, which runs wherever it is written. It has no type parameter, so
/// it extends no borrow and ties no types together.
pub struct NotKept;

impl NotKept {
    #[inline(always)]
    pub fn keep<R>(&mut self, _: &R) {}

    #[inline(always)]
    pub fn again<R>(&self) -> Option<R> {
        None
    }

    #[inline(always)]
    pub fn last<R>(&mut self) -> Option<R> {
        None
    }
}
