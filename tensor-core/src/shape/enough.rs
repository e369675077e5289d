//! Whether a shape has the elements that an operation takes from it.

use super::compute::{Minus, rule, step};
use super::same::Widens;
use super::table::Count;
use super::{AnyShape, Const, Dim, No, Shape, Yes};

/// A shape that may have exactly one element.
#[diagnostic::on_unimplemented(
    message = "cannot take the `item` of shape `{Self}`: it does not have exactly one element",
    label = "not a single element",
    note = "reduce it first, as in `x.sum(..).item()`, index it, as in `x[[0, 1]]`, or take all with `to_vec()`"
)]
pub trait Single {}

#[diagnostic::do_not_recommend]
impl Single for AnyShape {}

macro_rules! singles {
    ($([$($dim:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Single for ($($dim,)*) where $(Const<1>: Widens<$dim::Unnamed>),* {}
    )*};
}

singles!([] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E F]);

/// Whether a dim is open, in which case `Len` need not be counted.
pub trait Counts<Len> {}

impl<Len> Counts<Len> for Yes {}
impl<Len: Count> Counts<Len> for No {}

/// Declares that a dim of shape `S` has `Len` positions, with the messages of one operation.
macro_rules! lengths {
    ($($name:ident: $counted:ident $uncounted:tt $note:tt, $fits:ident $too_long:tt;)*) => {$(
        rule! {
            #[diagnostic::on_unimplemented(message = $uncounted, note = $note)]
            $counted<Len, S> for D -> Dim = D where D: Dim<Open: Counts<Len>>
        }

        rule! {
            #[diagnostic::on_unimplemented(message = $too_long, label = "more than the axis has")]
            $fits<Len, S> for D -> Shape = S where S: Shape, Minus<D, Len>: Count
        }

        step! {
            $name<D, S> for Len = <<D as $counted<Len, S>>::Output as $fits<Len, S>>::Output
            where D: $counted<Len, S, Output: $fits<Len, S>>
        }
    )*};
}

lengths! {
    NarrowLength:
        CountedLength "cannot narrow shape `{S}` to the length `{Len}`: it is generic or off the size table"
        "`AnySize::narrow(&x, start, len, axis)` takes any length",
        HasLength "cannot narrow an axis of size `{Self}` of shape `{S}` to the length `{Len}`";
    TopCount:
        CountedTop "cannot take the top_k of shape `{S}`: the count `{Len}` is generic or off the size table"
        "`AnySize::top_k(&x, k)` takes any count",
        HasTop "cannot take the top_k of shape `{S}`: its last axis has fewer than `{Len}` elements";
}
