//! Whether an axis is long enough for `narrow` and `top_k`.

use crate::shape::compute::{Minus, rule, step};
use crate::shape::table::Count;
use crate::shape::{Dim, No, Shape, Yes};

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
