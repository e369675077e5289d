//! What can be wrong with a slice's entries.
//!
//! The walk over the entries does not fail. It gives its first fault as a type, and that is reported
//! afterwards, because an error quotes every bound on the way to the one that fails.
//!
//! A fault is a tuple of the spare entry, the index past the end, the index before the start, and the
//! axis's dim. The places that are not at fault hold `()`.

use super::RankAtMost6;
use crate::shape::Shape;

pub type Faultless = ((), (), (), ());
pub type TooMany = (SpareEntry, (), (), ());
pub type PastEnd<I, D> = ((), I, (), D);
pub type BeforeStart<I, D> = ((), (), I, D);

pub struct SpareEntry;

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: too many indices",
    label = "more entries than axes",
    note = "each entry but `None` and `...` uses up one axis"
)]
pub trait HasAxis<S> {
    /// `X`. After this fault the result has no shape, so nothing that uses it adds an error.
    type Then<X>;
}

#[diagnostic::do_not_recommend]
impl<S> HasAxis<S> for () {
    type Then<X> = X;
}

/// One trait for each sign, so that the message shows the index as a number.
macro_rules! in_range {
    ($($name:ident $message:tt;)*) => {$(
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "no such position",
            note = "an axis of size n has positions 0 to n - 1, also written -n to -1"
        )]
        pub trait $name<D, S> {}

        #[diagnostic::do_not_recommend]
        impl<D, S> $name<D, S> for () {}
    )*};
}

in_range! {
    IndexInRange "cannot slice shape `{S}`: index `{Self}` is out of range for an axis of size `{D}`";
    NegatedInRange "cannot slice shape `{S}`: index -`{Self}` is out of range for an axis of size `{D}`";
}

/// A shape whose slice has no fault, and leaves the dims `Left`.
pub trait Sliceable<Fault, Left> {
    type Output: Shape;
}

impl<S, Spare, Past, Before, D, Left> Sliceable<(Spare, Past, Before, D), Left> for S
where
    Spare: HasAxis<S, Then<Left>: RankAtMost6<S>>,
    Past: IndexInRange<D, S>,
    Before: NegatedInRange<D, S>,
{
    type Output = <Spare::Then<Left> as RankAtMost6<S>>::Shape;
}
