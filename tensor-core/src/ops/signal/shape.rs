//! The sizes of spectra and frames.

use typenum::{U1, U2};

use crate::shape::compute::{Evaluate, Minus, Over, Plus, Value, rule};
use crate::shape::listed::Listed;
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::Outline;
use crate::shape::table::{Count, Known, MayBePositive};
use crate::shape::{Dim, IntoDim, Shape, ShapeParts, ShapeRepr};

type Half<Length> = Plus<Over<Length, Known<U2>>, Known<U1>>;

rule! {
    /// The length of a real signal, with the number of its frequencies.
    #[diagnostic::on_unimplemented(
        message = "cannot count the frequencies of a real signal of length `{Self}`: a size is generic or off the size table",
        label = "needs a length that is on the size table, or `None`",
        note = "there are `length / 2 + 1`; name the result with the `_as` form, such as `rfft_as`, which takes any size"
    )]
    Bins<> for Length -> Dim = Value<Half<Length>> where Half<Length>: Evaluate
}

rule! {
    /// Axes of the shape `S` to transform along.
    #[diagnostic::on_unimplemented(
        message = "cannot transform shape `{S}` along `{Self}`",
        label = "not distinct axes of this shape",
        note = "write `..` for all axes, or list them as in `axis![0, -1]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    FourierAxes<S>: [Listed<S>] for A -> Shape = S where A: Listed<S>, S: Shape
}

rule! {
    /// The same, with the shape that has `Length` at the last of them.
    #[diagnostic::on_unimplemented(
        message = "cannot transform shape `{S}` along `{Self}`",
        label = "not distinct axes of this shape",
        note = "write `..` for all axes, or list them as in `axis![0, -1]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    SignalAxes<S, Length>: [Listed<S>] for A -> Shape = A::WithFinal<Length> where A: Listed<S>, Length: Dim
}

type Final<A, S> = <<A as Listed<S>>::Picked as ShapeParts>::Last;

rule! {
    /// The same, with the shape of a real signal's spectrum.
    #[diagnostic::on_unimplemented(
        message = "cannot transform the real shape `{S}` along `{Self}`: no such axes, or a size is generic or off the size table",
        label = "not distinct axes of this shape, of which the last has a size on the size table",
        note = "list them as in `axis![0, -1]`; for a generic or large size, name the result with `rfftn_as`"
    )]
    SpectrumAxes<S>: [Listed<S>] for A -> Shape = A::WithFinal<<Final<A, S> as Bins>::Output>
    where A: Listed<S>, Final<A, S>: Bins
}

/// The shape `S` with a new last axis.
pub(super) type Then<S, D> =
    <<<S as ShapeParts>::Reversed as ShapeRepr>::After<D> as ShapeParts>::Reversed;

type Steps<S, Length, Step> = Plus<Over<Minus<<S as ShapeParts>::Last, Length>, Step>, Known<U1>>;

rule! {
    /// A step between frames of this `Length`, with the shape `S` whose last axis counts them.
    #[diagnostic::on_unimplemented(
        message = "cannot cut shape `{S}` into frames of `{Length}` at steps of `{Self}`: none fits, or a size is generic or off the size table",
        label = "a frame must fit in the last axis, and a step must be at least 1",
        note = "for any size, name the result with `frame_as` or `stft_as`"
    )]
    Frames<S, Length> for Step -> Shape = S::WithLast<Value<Steps<S, Length, Step>>>
    where S: Shape, Step: Count<Count: MayBePositive>, Steps<S, Length, Step>: Evaluate
}

pub(super) const fn bins(length: Option<usize>) -> Option<usize> {
    if let Some(length) = length { Some(length / 2 + 1) } else { None }
}

/// The number of whole frames in a signal of `size`. The step is not 0.
#[inline]
pub(super) const fn frames(size: usize, length: usize, step: usize) -> usize {
    if size < length { 0 } else { (size - length) / step + 1 }
}

/// Stops the build unless a real signal `S` of this `length` can have the spectrum `R`.
#[track_caller]
pub(super) const fn assert_spectrum<S: Shape, R: Shape>(operation: &str, length: Option<usize>) {
    Outline::of::<S>().assert_has(Some(-1), operation);
    Outline::of::<S>().with(Some(-1), bins(length)).assert_fits::<R>(operation);
}

/// The same for a transform along the axes `A`.
#[track_caller]
pub(super) const fn assert_spectra<S: Shape, A: Listed<S>, R: Shape>() -> Asserted<A> {
    let signal = Outline::of::<S>();
    signal.with(A::FINAL, bins(signal.size(A::FINAL))).assert_fits::<R>("rfftn");
    Asserted::HOLDS
}

/// Stops the build unless `R` can count the frames of `S`, and then has an axis of the size `last`.
#[track_caller]
pub(super) const fn assert_frames<S: Shape, Length: IntoDim, Step: IntoDim, R: Shape>(
    operation: &str,
    last: Option<usize>,
) -> Asserted<(Length, Step, R)> {
    let signal = Outline::of::<S>();
    signal.assert_has(Some(-1), operation);
    let count = match (signal.size(Some(-1)), Length::Dim::SIZE, Step::Dim::SIZE) {
        (_, _, Some(0)) => Message::new(operation).text(": the step between frames is 0").fail(),
        (Some(size), Some(length), Some(step)) => Some(frames(size, length, step)),
        _ => None,
    };
    let framed = Outline::of::<Then<S, crate::shape::Dyn>>();
    framed.with(Some(-2), count).with(Some(-1), last).assert_fits::<R>(operation);
    Asserted::HOLDS
}
