//! Telling tensors from everything else, by method lookup.
//!
//! Each wrapper has an inherent method for tensors. For any other type the call falls through to the
//! trait's method of the same name.

use super::input::{Input, Plain};
use crate::element::Element;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// A tensor, a `Variable`, or a reference to one.
pub trait Source {
    type Held<'a>: Holder
    where
        Self: 'a;
    type Given<'a>: Holder
    where
        Self: 'a;

    fn hold(&self) -> Self::Held<'_>;
    /// Like `hold`, for a local at its last use.
    fn give(&mut self) -> Self::Given<'_>;
}

/// A tensor for the length of one group.
pub trait Holder {
    type Element: Element;
    type Shape: Shape;
    type Storage: Storage;

    fn tensor(&self) -> &TensorBase<Self::Element, Self::Shape, Self::Storage>;

    #[inline(always)]
    fn input(&mut self) -> Input<'_, Self::Element> {
        Input::new::<Self::Shape>(self.tensor().parts())
    }
}

macro_rules! holders {
    ($($holder:ty { $($more:tt)* })*) => {$(
        impl<T: Element, S: Shape, K: Storage> Holder for $holder {
            type Element = T;
            type Shape = S;
            type Storage = K;

            #[inline(always)]
            fn tensor(&self) -> &TensorBase<T, S, K> {
                self
            }

            $($more)*
        }
    )*};
}

holders! {
    TensorBase<T, S, K> {}
    &TensorBase<T, S, K> {}
    &mut TensorBase<T, S, K> {
        #[cfg(feature = "alloc")]
        #[inline(always)]
        fn input(&mut self) -> Input<'_, T> {
            let (parts, spare) = self.with_spare(false);
            let mut input = Input::new::<S>(parts);
            input.spare = spare;
            input
        }
    }
}

impl<T: Element, S: Shape, K: Storage> Source for TensorBase<T, S, K> {
    type Held<'a>
        = &'a Self
    where
        Self: 'a;
    type Given<'a>
        = &'a mut Self
    where
        Self: 'a;

    #[inline(always)]
    fn hold(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn give(&mut self) -> &mut Self {
        self
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape> Source for crate::Variable<T, S> {
    type Held<'a> = crate::Tensor<T, S>;
    type Given<'a> = crate::Tensor<T, S>;

    fn hold(&self) -> Self::Held<'_> {
        self.read()
    }

    fn give(&mut self) -> Self::Given<'_> {
        self.read()
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<X: Source> Source for $reference {
            type Held<'a> = X::Held<'a> where Self: 'a;
            type Given<'a> = X::Held<'a> where Self: 'a;

            #[inline(always)]
            fn hold(&self) -> X::Held<'_> {
                X::hold(self)
            }

            #[inline(always)]
            fn give(&mut self) -> X::Held<'_> {
                X::hold(self)
            }
        }
    )*};
}

references!(&X, &mut X);

/// A reference to an operand of a group: exclusive for a local at its last use.
pub struct Hold<R>(pub R);

/// A tensor operand of a group.
pub struct Held<H>(pub(super) H);

impl<'a, X: Source> Hold<&'a X> {
    #[inline(always)]
    pub fn hold(self) -> Held<X::Held<'a>> {
        Held(self.0.hold())
    }
}

impl<'a, X: Source> Hold<&'a mut X> {
    #[inline(always)]
    pub fn hold(self) -> Held<X::Given<'a>> {
        Held(self.0.give())
    }
}

impl<H: Holder> Held<H> {
    #[inline(always)]
    pub fn node(&mut self) -> Input<'_, H::Element> {
        self.0.input()
    }
}

/// The other case of [`Hold`].
pub trait NotATensor {
    type Plain;

    fn hold(self) -> Self::Plain;
}

macro_rules! not_tensors {
    ($($reference:ty),*) => {$(
        impl<'a, X: ?Sized> NotATensor for Hold<$reference> {
            type Plain = Plain<'a, X>;

            #[inline(always)]
            fn hold(self) -> Plain<'a, X> {
                Plain(self.0)
            }
        }
    )*};
}

not_tensors!(&'a X, &'a mut X);

/// An operand that the user's code passes by value although it is used again, or cannot be moved.
pub struct Borrow<'a, X>(pub &'a X);

/// A tensor or a `Variable` itself, not a reference to one.
pub trait Borrowable {}

impl<T: Element, S: Shape, K: Storage> Borrowable for TensorBase<T, S, K> {}
#[cfg(feature = "alloc")]
impl<T: Element, S: Shape> Borrowable for crate::Variable<T, S> {}

impl<'a, X: Borrowable> Borrow<'a, X> {
    #[inline(always)]
    pub fn operand(self) -> &'a X {
        self.0
    }
}

/// The other case of [`Borrow`]. Without the macro, the type would have had to be `Copy`.
pub trait Reuse<X> {
    fn operand(self) -> X
    where
        X: Clone;
}

impl<X> Reuse<X> for Borrow<'_, X> {
    #[inline(always)]
    fn operand(self) -> X
    where
        X: Clone,
    {
        self.0.clone()
    }
}
