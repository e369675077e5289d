//! The size of one axis, as a type.

use core::fmt::{self, Debug};
use core::hash::{Hash, Hasher};

use super::DimInfo;
use super::same::Widens;
use super::{BroadcastDim, SameSize, Sealed, Shape, Symbol};
use crate::storage::{Borrowed, Fixed, Pointer, Storage};

/// The size of one axis: [`Const`], [`Dyn`], [`Named`](super::Named) or [`Kept`].
///
/// Every dim broadcasts with itself and with `Kept`, so generic code needs no other bound for a
/// dense layer, a residual sum or a softmax.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a dim",
    note = "in `shape![]` write a number, `None`, a constant in capitals, or a name declared with `dim!`"
)]
pub trait Dim:
    DimRepr
    + IntoDim<Dim = Self>
    + BroadcastDim<Self, Output = Self>
    + BroadcastDim<Kept, Output = Self>
    + SameSize<Self, Output = Self>
    + SameSize<Dyn, Output = Self>
{
    /// The size, if it is in the type.
    const SIZE: Option<usize> = Self::INFO.size;

    /// The size.
    #[must_use]
    #[inline]
    fn size(self) -> usize {
        self.raw()
    }
}

/// A [`Dim`] whose size is in its type.
#[diagnostic::on_unimplemented(message = "the size of `{Self}` is known only at run time")]
pub trait StaticDim: Dim + Default {}

/// One size given as an argument: a dim, or a `usize`, which gives [`Dyn`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of an axis",
    note = "a size is a `usize`, a static one such as `Const::<3>`, or a dim from `x.dims()`"
)]
pub trait IntoDim: Sealed {
    /// The dim's type.
    type Dim: Dim;

    /// The dim as a value.
    #[must_use]
    fn into_dim(self) -> Self::Dim;
}

/// The private side of [`Dim`].
pub trait DimRepr: Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// `Const<N>` or `Dyn`: this dim without its name.
    type Unnamed: Widens<Self::Unnamed> + Widens<Dyn>;
    type Array<X: Copy + Send + Sync + 'static>: Copy + Send + Sync + 'static;
    /// Whether the size is known only at run time.
    type Open: Flag;
    const INFO: DimInfo;

    /// The dim of this size, which must fit the type.
    fn from_raw(size: usize) -> Self;
    /// The size as a plain number, which a trace cannot follow.
    fn raw(self) -> usize;

    /// Exchanges the origin of the size, if it is open, with `symbol`.
    #[inline(always)]
    fn swap_symbol(&mut self, _symbol: &mut Symbol) {}
}

/// A boolean as a type.
pub trait Flag {
    type Or<R: Flag>: Flag;
    /// `A` for `Yes`, and `B` for `No`.
    type If<A, B>;
    /// The same choice between shapes.
    type IfShape<A: Shape, B: Shape>: Shape;
    /// The storage of a part of an `Inline`, where this says whether it has a run-time size.
    type InlinePart<'a>: Storage<Kind = Pointer>;

    /// Makes an `If` of `x`, with the function for this flag.
    fn choose<X, A, B>(x: X, yes: fn(X) -> A, no: fn(X) -> B) -> Self::If<A, B>;
}

pub struct Yes;
pub struct No;

impl Flag for Yes {
    type Or<R: Flag> = Self;
    type If<A, B> = A;
    type IfShape<A: Shape, B: Shape> = A;
    type InlinePart<'a> = Borrowed<'a>;

    fn choose<X, A, B>(x: X, yes: fn(X) -> A, _: fn(X) -> B) -> A {
        yes(x)
    }
}

impl Flag for No {
    type Or<R: Flag> = R;
    type If<A, B> = B;
    type IfShape<A: Shape, B: Shape> = B;
    type InlinePart<'a> = Borrowed<'a, Fixed>;

    fn choose<X, A, B>(x: X, _: fn(X) -> A, no: fn(X) -> B) -> B {
        no(x)
    }
}

/// A static size. `shape![3]` is `(Const<3>,)`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Const<const N: usize>;

/// A size known only at run time, written `None` in [`shape!`](crate::shape!).
#[derive(Clone, Copy)]
pub struct Dyn(usize, Symbol);

/// An axis of size 1 left by a reduction with `.keep()`. It broadcasts with every dim.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Kept;

/// The "last dim" of a scalar, which matches no real one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct NoAxis;

/// The place of the `-1` in the target of a reshape.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Infer;

macro_rules! static_dim {
    ([$($generics:tt)*] $dim:ty, $size:tt) => {
        impl<$($generics)*> DimRepr for $dim {
            type Unnamed = Const<$size>;
            type Array<X: Copy + Send + Sync + 'static> = [X; $size];
            type Open = No;
            const INFO: DimInfo = DimInfo { size: Some($size), name: None };

            #[inline(always)]
            fn from_raw(_: usize) -> Self {
                Self
            }

            #[inline(always)]
            fn raw(self) -> usize {
                $size
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> StaticDim for $dim {}

        dim!([$($generics)*] $dim);
    };
}

/// What follows from `DimRepr`.
macro_rules! dim {
    ([$($generics:tt)*] $dim:ty) => {
        impl<$($generics)*> Sealed for $dim {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Dim for $dim {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoDim for $dim {
            type Dim = Self;

            #[inline(always)]
            fn into_dim(self) -> Self {
                self
            }
        }

        impl<$($generics)*> Debug for $dim {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match Self::INFO.name {
                    Some(name) => write!(f, "{name}={}", self.raw()),
                    None => Debug::fmt(&self.raw(), f),
                }
            }
        }
    };
}

static_dim!([const N: usize] Const<N>, N);
static_dim!([] Kept, 1);
static_dim!([] NoAxis, 1);
static_dim!([] Infer, 1);
dim!([] Dyn);
dim!([N: super::named::Name] super::Named<N>);

impl Dyn {
    /// A dim of this size.
    #[must_use]
    #[inline]
    pub const fn new(size: usize) -> Self {
        Self(size, Symbol::NONE)
    }
}

impl PartialEq for Dyn {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw()
    }
}

impl Eq for Dyn {}

impl Hash for Dyn {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw().hash(state);
    }
}

impl DimRepr for Dyn {
    type Unnamed = Self;
    type Array<X: Copy + Send + Sync + 'static> = [X; 0];
    type Open = Yes;
    const INFO: DimInfo = DimInfo { size: None, name: None };

    #[inline(always)]
    fn from_raw(size: usize) -> Self {
        Self::new(size)
    }

    #[inline(always)]
    fn raw(self) -> usize {
        self.1.read();
        self.0
    }

    #[inline(always)]
    fn swap_symbol(&mut self, symbol: &mut Symbol) {
        core::mem::swap(&mut self.1, symbol);
    }
}

impl Sealed for usize {}

#[diagnostic::do_not_recommend]
impl IntoDim for usize {
    type Dim = Dyn;

    #[inline(always)]
    fn into_dim(self) -> Dyn {
        Dyn::new(self)
    }
}
