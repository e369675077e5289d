//! The shapes that `stack` and `concat` give.

use core::marker::PhantomData;

use super::compute::{Evaluate, Plus, Times, Value, rule, step};
use super::message::Message;
use super::outline::{Outline, product, sum};
use super::sizes::may_match;
use super::{AnyShape, Axes, AxisOf, Const, Dim, DimInfo, Dyn, Position, SameShape, Sealed, Shape};

/// `N` tensors of shape `S`.
pub struct Repeated<S, N>(PhantomData<(S, N)>);

/// The shapes of a [`TensorList`](crate::TensorList): a tuple of shapes, or [`Repeated`].
pub trait ShapeList {
    /// The number of tensors.
    type Len: Dim;
    const DIMS: &'static [Option<&'static [DimInfo]>];
    /// How often `DIMS` is repeated.
    const TIMES: Option<usize>;
}

/// The shapes of tensors that can be stacked.
pub trait Stack: ShapeList {
    /// The shape that they all have.
    type Part: Shape;
}

/// An axis along which tensors of these `Shapes` can be joined.
#[diagnostic::on_unimplemented(
    message = "cannot concat along `{Self}`: it is not one axis",
    note = "write one axis, as in `axis![0]` or `axis![-1]`"
)]
pub trait ConcatAxis<Shapes>: Sealed {
    /// The joined shape.
    type Output: Shape;

    /// The position as written.
    #[doc(hidden)]
    fn position(self) -> isize;
}

impl<L: ShapeList + StackAll> Stack for L {
    type Part = L::Part;
}

impl<P: Position<AnyShape>, L: JoinAll<Self>> ConcatAxis<L> for Axes<(P,)> {
    type Output = L::Output;

    #[inline(always)]
    fn position(self) -> isize {
        self.0.0.get()
    }
}

pub trait StackAll {
    type Part: Shape;
}

pub trait JoinAll<A> {
    type Output: Shape;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot stack shapes `{Self}` and `{Other}`: they must be the same",
        label = "the shapes differ",
        note = "`concat` joins tensors that differ along one axis"
    )]
    StacksWith<Other> for S -> Shape = <S as SameShape<Other>>::Output where S: SameShape<Other>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat shape `{Self}` along `{A}`: it has no such axis",
        note = "a shape of rank n has axes 0 to n - 1, also written -n to -1; `stack` adds a new axis"
    )]
    HasConcatAxis<A> for S -> Shape = S where A: AxisOf<S>, S: Shape
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat shapes `{Self}` and `{Other}` along `{A}`: their other axes differ",
        label = "only the joined axis may differ",
        note = "the tensors must have the same rank, and nothing is broadcast"
    )]
    OtherAxesMatch<Other, A> for S -> Shape = S
    where S: Shape, A: AxisOf<S> + AxisOf<Other>, Opened<S, A>: SameShape<Opened<Other, A>>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat shapes `{Self}` and `{Other}` along `{A}`: the joined size is generic or off the size table",
        note = "name the result with `concat_as`, which takes any size"
    )]
    JoinedSize<Other, A> for S -> Shape
        = <A as AxisOf<Common<S, Other, A>>>::With<Value<Plus<Along<S, A>, Along<Other, A>>>>
    where
        A: AxisOf<S> + AxisOf<Other> + AxisOf<Common<S, Other, A>>,
        Opened<S, A>: SameShape<Opened<Other, A>>,
        Plus<Along<S, A>, Along<Other, A>>: Evaluate,
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat `{N}` tensors of shape `{Self}` along `{A}`: the joined size is generic or off the size table",
        note = "name the result with `concat_as`, which takes any size"
    )]
    RepeatedSize<N, A> for S -> Shape = A::With<Value<Times<N, A::Dim>>>
    where A: AxisOf<S>, Times<N, <A as AxisOf<S>>::Dim>: Evaluate
}

type Along<S, A> = <A as AxisOf<S>>::Dim;
type Opened<S, A> = <A as AxisOf<S>>::With<Dyn>;
type Common<S, Other, A> = <Opened<S, A> as SameShape<Opened<Other, A>>>::Output;
type WithAxis<S, A> = <S as HasConcatAxis<A>>::Output;
type Matched<S, Other, A> = <WithAxis<S, A> as OtherAxesMatch<Other, A>>::Output;
type Joined<S, Other, A> = <S as JoinPair<Other, A>>::Output;

step!(StackPair<Other> for S = <S as StacksWith<Other>>::Output where S: StacksWith<Other>);
step!(JoinOne<A> for S = WithAxis<S, A> where S: HasConcatAxis<A>);
step! {
    JoinPair<Other, A> for S = <Matched<S, Other, A> as JoinedSize<Other, A>>::Output
    where S: HasConcatAxis<A, Output: OtherAxesMatch<Other, A, Output: JoinedSize<Other, A>>>
}
step! {
    JoinCopies<N, A> for S = <WithAxis<S, A> as RepeatedSize<N, A>>::Output
    where S: HasConcatAxis<A, Output: RepeatedSize<N, A>>
}

impl<S: Shape, N: Dim> ShapeList for Repeated<S, N> {
    type Len = N;
    const DIMS: &'static [Option<&'static [DimInfo]>] = &[S::DIMS];
    const TIMES: Option<usize> = N::SIZE;
}

impl<S: Shape, N: Dim> StackAll for Repeated<S, N> {
    type Part = S;
}

impl<S: JoinCopies<N, A>, N, A> JoinAll<A> for Repeated<S, N> {
    type Output = S::Output;
}

impl<S: Shape> StackAll for (S,) {
    type Part = S;
}

impl<S: JoinOne<A>, A> JoinAll<A> for (S,) {
    type Output = S::Output;
}

macro_rules! tuples {
    ($($len:literal: $($shape:ident)*;)*) => {$(
        impl<$($shape: Shape),*> ShapeList for ($($shape,)*) {
            type Len = Const<$len>;
            const DIMS: &'static [Option<&'static [DimInfo]>] = &[$($shape::DIMS),*];
            const TIMES: Option<usize> = Some(1);
        }

        tuples!(@fold $($shape)*);
    )*};
    (@fold $only:ident) => {};
    (@fold $first:ident $second:ident $($rest:ident)*) => {
        impl<$first: Shape, $second: Shape, $($rest: Shape),*> StackAll for ($first, $second, $($rest,)*)
        where
            $first: StackPair<$second>,
            (<$first as StackPair<$second>>::Output, $($rest,)*): StackAll,
        {
            type Part = <(<$first as StackPair<$second>>::Output, $($rest,)*) as StackAll>::Part;
        }

        impl<A, $first: Shape, $second: Shape, $($rest: Shape),*> JoinAll<A> for ($first, $second, $($rest,)*)
        where
            $first: JoinPair<$second, A>,
            (Joined<$first, $second, A>, $($rest,)*): JoinAll<A>,
        {
            type Output = <(Joined<$first, $second, A>, $($rest,)*) as JoinAll<A>>::Output;
        }
    };
}

tuples! {
    1: S0;
    2: S0 S1;
    3: S0 S1 S2;
    4: S0 S1 S2 S3;
    5: S0 S1 S2 S3 S4;
    6: S0 S1 S2 S3 S4 S5;
    7: S0 S1 S2 S3 S4 S5 S6;
    8: S0 S1 S2 S3 S4 S5 S6 S7;
}

/// Stops the build unless the shapes `L`, side by side at `position`, can make up `Whole`.
pub(crate) const fn assert_joins<L: ShapeList, Whole: Shape>(
    operation: &str,
    position: Option<isize>,
) {
    let message = Message::new(operation).text(": the whole has shape ").shape(Whole::DIMS);
    let (mut parts, mut total) = (L::DIMS, Some(0));
    while let [part, rest @ ..] = parts {
        let outline = Outline::new(*part);
        if !may_match(outline.with(position, None).dims(), Whole::DIMS) {
            message.text(", but a part differs from it in another axis: ").shape(*part).fail();
        }
        (parts, total) = (rest, sum(total, outline.size(position)));
    }
    if let (Some(total), Some(size)) =
        (product(total, L::TIMES), Outline::of::<Whole>().size(position))
        && total != size
    {
        message.text(", but along the axis its parts add up to ").number(total as i128).fail();
    }
}
