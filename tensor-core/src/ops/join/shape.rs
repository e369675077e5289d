//! The shapes that `stack` and `concat` give.

use crate::shape::compute::{Evaluate, Plus, Times, Value, rule};
use crate::shape::list::{Repeated, ShapeList};
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::{Outline, product, sum};
use crate::shape::sizes::may_match;
use crate::shape::{AnyShape, AxisOf, Const, Dim, DimInfo, Dyn, SameShape, Shape};

/// The shapes of tensors that can be stacked.
pub trait Stack: ShapeList {
    /// The shape that they all have.
    type Part: Shape;
}

/// An axis along which tensors of these `Shapes` can be joined.
pub trait ConcatAxis<Shapes: ShapeList>: SealedAxis<Shapes> {
    /// The joined shape.
    type Output: Shape;

    /// The position as written.
    #[doc(hidden)]
    fn position(self) -> isize;
}

/// Seals [`ConcatAxis`]. A bound by `Sealed` would give a bare number a second error.
pub trait SealedAxis<Shapes> {}

impl<L: ShapeList<S0: HasConcatAxis<A>>, A> SealedAxis<L> for A {}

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
        label = "no such axis",
        note = "write one axis, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1",
        note = "`stack` joins tensors along a new axis"
    )]
    HasConcatAxis<A> for S -> Shape = S where A: AxisOf<S>, S: Shape
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat shapes `{Self}` and `{Other}` along `{A}`: their other axes differ",
        label = "only the joined axis may differ",
        note = "the tensors must have the same rank, and nothing is broadcast"
    )]
    OtherAxesMatch<Other, A> for S -> Shape = <A as AxisOf<Common<S, Other, A>>>::With<Along<S, A>>
    where
        A: AxisOf<S> + AxisOf<Other> + AxisOf<Common<S, Other, A>>,
        Opened<S, A>: SameShape<Opened<Other, A>>,
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot concat shapes `{Self}`, `{Second}`, .. along `{A}`: the joined size is generic or off the size table",
        label = "the result's size cannot be computed",
        note = "name the result with `concat_as`, which takes any size"
    )]
    JoinedSize<Second, L, A> for S -> Shape = <A as AxisOf<S>>::With<Value<L::Sum>>
    where A: AxisOf<S>, L: SumAlong<A, Sum: Evaluate>
}

type Along<S, A> = <A as AxisOf<S>>::Dim;
type Opened<S, A> = <A as AxisOf<S>>::With<Dyn>;
type Common<S, Other, A> = <Opened<S, A> as SameShape<Opened<Other, A>>>::Output;

/// The sum of a list's sizes along `A`, as an expression.
pub trait SumAlong<A> {
    type Sum;
}

/// Applies a rule to each slot in turn, gathering the bounds that this needs, and writes the impl.
macro_rules! fold {
    (stack $shape:ty, [$($bounds:tt)*] $slot:ident $($rest:ident)*) => {
        fold!(stack <$shape as StacksWith<L::$slot>>::Output, [$($bounds)* $shape: StacksWith<L::$slot>,] $($rest)*);
    };
    (stack $shape:ty, [$($bounds:tt)*]) => {
        impl<L: ShapeList> Stack for L where $($bounds)* {
            type Part = $shape;
        }
    };
    (concat $shape:ty, [$($bounds:tt)*] $slot:ident $($rest:ident)*) => {
        fold!(concat <$shape as OtherAxesMatch<L::$slot, A>>::Output, [$($bounds)* $shape: OtherAxesMatch<L::$slot, A>,] $($rest)*);
    };
    (concat $shape:ty, [$($bounds:tt)*]) => {
        impl<L: ShapeList, A> ConcatAxis<L> for A
        where
            $($bounds)*
            $shape: JoinedSize<L::S1, L, A, Output: Locates<A>>,
        {
            type Output = <$shape as JoinedSize<L::S1, L, A>>::Output;

            #[inline(always)]
            fn position(self) -> isize {
                <Self::Output as Locates<A>>::position(self)
            }
        }
    };
}

fold!(stack L::S0, [] S1 S2 S3 S4 S5 S6 S7);
fold!(concat <L::S0 as HasConcatAxis<A>>::Output, [L::S0: HasConcatAxis<A>,] S1 S2 S3 S4 S5 S6 S7);

/// `AxisOf`, turned round so that it too waits for the rules before it.
pub trait Locates<A> {
    fn position(axis: A) -> isize;
}

impl<S, A: AxisOf<S>> Locates<A> for S {
    #[inline(always)]
    fn position(axis: A) -> isize {
        AxisOf::<S>::position(axis)
    }
}

macro_rules! slots {
    (@fill [$($slot:ident)*]) => { $(type $slot = AnyShape;)* };
    (@fill [$slot:ident $($slots:ident)*] $shape:ty $(, $rest:ty)*) => {
        type $slot = $shape;
        slots!(@fill [$($slots)*] $($rest),*);
    };
    ($($shape:ty),*) => { slots!(@fill [S0 S1 S2 S3 S4 S5 S6 S7] $($shape),*); };
}

impl<S: Shape, N: Dim> ShapeList for Repeated<S, N> {
    type Len = N;
    slots!(S, S);
    const DIMS: &'static [Option<&'static [DimInfo]>] = &[S::DIMS];
    const TIMES: Option<usize> = N::SIZE;
}

impl<S, N, A: AxisOf<S>> SumAlong<A> for Repeated<S, N> {
    type Sum = Times<N, A::Dim>;
}

macro_rules! tuples {
    ($($len:literal: $($shape:ident)*;)*) => {$(
        impl<$($shape: Shape),*> ShapeList for ($($shape,)*) {
            type Len = Const<$len>;
            slots!($($shape),*);
            const DIMS: &'static [Option<&'static [DimInfo]>] = &[$($shape::DIMS),*];
            const TIMES: Option<usize> = Some(1);
        }

        impl<A, $($shape),*> SumAlong<A> for ($($shape,)*) where $(A: AxisOf<$shape>),* {
            type Sum = sum_along!($($shape)*);
        }
    )*};
}

macro_rules! sum_along {
    ($last:ident) => { Along<$last, A> };
    ($first:ident $($rest:ident)*) => { Plus<Along<$first, A>, sum_along!($($rest)*)> };
}

tuples! {
    1: T0;
    2: T0 T1;
    3: T0 T1 T2;
    4: T0 T1 T2 T3;
    5: T0 T1 T2 T3 T4;
    6: T0 T1 T2 T3 T4 T5;
    7: T0 T1 T2 T3 T4 T5 T6;
    8: T0 T1 T2 T3 T4 T5 T6 T7;
}

/// Stops the build unless the shapes `L`, side by side along `A`, can make up `Whole`.
#[track_caller]
pub(crate) const fn assert_joins<L: ShapeList, Whole: Shape, A: AxisOf<Whole>>(
    operation: &str,
) -> Asserted<A> {
    let position = A::STATIC;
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
    Asserted::HOLDS
}
