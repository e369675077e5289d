//! What a ragged tensor's shape says, and which results are dense.

use super::{Nested, Ragged};
use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::shape::{AnyShape, At, Axes, AxisOf, Dim, Dyn, Flag, Last, Position, Shape, ShapeRepr};
use crate::tensor::Tensor;

/// A shape as a [`Ragged`] reads it: an axis after the first is ragged unless its size is static.
///
/// Every concrete shape has this trait; only generic code names it.
pub trait RaggedShape: Shape {
    /// The shape of the flat values: `None`, and then the axes after the last ragged one.
    type Flat: Shape;
    /// The shape of one row.
    type Rest: RaggedShape;
    /// This shape with a `None` axis added at the end.
    type Longer: RaggedShape;
    /// This shape with its first axis cut into `Rows` rows.
    type Grouped<Rows: Dim>: RaggedShape;
    /// See [`MaybeRagged`].
    type Holder<T: Element>;

    /// Gives `nested`, which already fits this shape, its type.
    #[doc(hidden)]
    fn hold<T: Element>(nested: Nested<T>) -> Self::Holder<T>;
}

/// A [`Ragged`] if `S` has a ragged axis, and a [`Tensor`] otherwise.
///
/// For [`AnyShape`] it is a `Ragged`, whose [`ragged_rank`](Ragged::ragged_rank) may be 0.
pub type MaybeRagged<T, S> = <S as RaggedShape>::Holder<T>;

/// A result of shape `S`, after a check of its sizes.
pub(crate) fn typed<T: Element, S: RaggedShape>(
    operation: &'static str,
    nested: Nested<T>,
) -> Result<MaybeRagged<T, S>> {
    nested.fit(operation, S::DIMS).map(S::hold)
}

fn dense<T: Element, S: Shape>(nested: Nested<T>) -> Tensor<T, S> {
    or_panic(nested.values.retyped("ragged")).tracked_as(&nested.values)
}

macro_rules! open {
    ($($dim:ident)*) => { <($($dim,)*) as ShapeRepr>::Open };
}

macro_rules! flat {
    () => { (Dyn,) };
    ($first:ident $($rest:ident)*) => {
        <open!($first $($rest)*) as Flag>::IfShape<flat!($($rest)*), (Dyn, $first, $($rest,)*)>
    };
}

macro_rules! ranks {
    ($([$($dim:ident)*] $longer:ty, $grouped:ty;)*) => {$(
        impl<A: Dim, $($dim: Dim),*> RaggedShape for (A, $($dim,)*) {
            type Flat = flat!($($dim)*);
            type Rest = ($($dim,)*);
            type Longer = $longer;
            type Grouped<Rows: Dim> = $grouped;
            type Holder<T: Element> = <open!($($dim)*) as Flag>::If<Ragged<T, Self>, Tensor<T, Self>>;

            fn hold<T: Element>(nested: Nested<T>) -> Self::Holder<T> {
                <open!($($dim)*)>::choose(nested, Ragged::<T, Self>::fitted, dense::<T, Self>)
            }
        }
    )*};
}

ranks! {
    [] (A, Dyn), (Rows, Dyn);
    [B] (A, B, Dyn), (Rows, Dyn, B);
    [B C] (A, B, C, Dyn), (Rows, Dyn, B, C);
    [B C D] (A, B, C, D, Dyn), (Rows, Dyn, B, C, D);
    [B C D E] (A, B, C, D, E, Dyn), (Rows, Dyn, B, C, D, E);
    [B C D E F] AnyShape, AnyShape;
}

impl RaggedShape for () {
    type Flat = ();
    type Rest = ();
    type Longer = (Dyn,);
    type Grouped<Rows: Dim> = AnyShape;
    type Holder<T: Element> = Tensor<T, ()>;

    fn hold<T: Element>(nested: Nested<T>) -> Tensor<T, ()> {
        dense(nested)
    }
}

impl RaggedShape for AnyShape {
    type Flat = Self;
    type Rest = Self;
    type Longer = Self;
    type Grouped<Rows: Dim> = Self;
    type Holder<T: Element> = Ragged<T, Self>;

    fn hold<T: Element>(nested: Nested<T>) -> Ragged<T, Self> {
        Ragged::fitted(nested)
    }
}

/// A shape with a first axis to cut into rows, or to take a row from.
#[diagnostic::on_unimplemented(message = "a tensor of shape `{Self}` has no rows")]
pub trait HasRows {}

#[diagnostic::do_not_recommend]
impl<S: Shape> HasRows for S where At<0>: Position<S> {}

/// One axis of the shape `S`, and the axes before it.
pub trait AxesBefore<S>: AxisOf<S> {
    type Shape: RaggedShape;
}

impl<S, P: Position<S> + Prefix<S>> AxesBefore<S> for Axes<(P,)> {
    type Shape = P::Shape;
}

#[diagnostic::on_unimplemented(message = "axis `{Self}` is out of range for shape `{S}`")]
pub trait Prefix<S> {
    type Shape: RaggedShape;
}

macro_rules! prefixes {
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $dim:ident $front:literal $back:literal $($after:ident $f:literal $b:literal)*) => {
        prefixes!(@one [$($before: Dim,)* $dim, $($after),*] At<$front>, ($($before,)* $dim, $($after,)*) => ($($before,)*));
        prefixes!(@one [$($before: Dim,)* $dim, $($after),*] At<$back>, ($($before,)* $dim, $($after,)*) => ($($before,)*));
        prefixes!([$($before)* $dim] $($after $f $b)*);
    };
    (@one [$($generics:tt)*] $position:ty, $shape:ty => $prefix:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Prefix<$shape> for $position {
            type Shape = $prefix;
        }
    };
}

prefixes!(@one [S: Shape<WithoutLast: RaggedShape>] Last, S => S::WithoutLast);
prefixes!(@one [S] isize, S => AnyShape);
prefixes!(@one [const I: isize] At<I>, AnyShape => AnyShape);
prefixes!([] A 0 -1);
prefixes!([] A 0 -2 B 1 -1);
prefixes!([] A 0 -3 B 1 -2 C 2 -1);
prefixes!([] A 0 -4 B 1 -3 C 2 -2 D 3 -1);
prefixes!([] A 0 -5 B 1 -4 C 2 -3 D 3 -2 E 4 -1);
prefixes!([] A 0 -6 B 1 -5 C 2 -4 D 3 -3 E 4 -2 F 5 -1);
