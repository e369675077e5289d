//! The shapes that reordering axes gives.

use crate::kernels::AxisVec;
use crate::shape::axes::DistinctAxes;
use crate::shape::compute::rule;
use crate::shape::{AnyShape, Axes, AxisOf, Dim, Dyn, NewAxis, Position, Sealed, Shape};

rule! {
    /// Every axis of shape `S` once, in a new order, as in `axis![2, 0, 1]`.
    #[diagnostic::on_unimplemented(
        message = "cannot permute shape `{S}` by `{Self}`: each axis must be listed exactly once",
        label = "not an order of the axes",
        note = "write them as in `axis![2, 0, 1]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    Permutation<S>: [Sealed + Listing] for A -> Shape = <A::List as Order<S>>::Ordered
    where A: Listing<List: Order<S>>
}

rule! {
    /// The position that the axis `From` of shape `S` moves to.
    #[diagnostic::on_unimplemented(
        message = "cannot move the axis `{From}` of shape `{S}` to `{Self}`",
        label = "no such axis",
        note = "write one axis for each, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    MoveAxis<S, From>: [AxisOf<AnyShape>] for To -> Shape = <To as NewAxis<From::Without>>::With<From::Dim>
    where From: AxisOf<S>, To: AxisOf<AnyShape> + NewAxis<From::Without>
}

/// Axes in the order in which they were listed.
pub trait Listing: Sealed + Copy {
    type List: Positions;

    fn list(self) -> Self::List;
}

impl<L: Positions + Copy> Listing for Axes<L> {
    type List = L;

    #[inline(always)]
    fn list(self) -> L {
        self.0
    }
}

pub trait Order<S> {
    type Ordered: Shape;
}

/// What stands inside `axis![]`, as values.
pub trait Positions {
    fn positions(self) -> AxisVec<isize>;
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<S, $($generics)*> Order<S> for $list {
            type Ordered = AnyShape;
        }

        impl<$($generics)*> Positions for $list {
            #[inline]
            fn positions(self) -> AxisVec<isize> {
                self[..].into()
            }
        }
    )*};
}

lists! {
    [] &[isize];
    [const N: usize] [isize; N];
}

macro_rules! tuples {
    ($([$($p:ident $d:ident $at:tt)*] $(where $distinct:ident)?;)*) => {$(
        impl<$($p: Position<AnyShape>),*> Positions for ($($p,)*) {
            #[inline(always)]
            fn positions(self) -> AxisVec<isize> {
                [$(self.$at.get()),*].into_iter().collect()
            }
        }

        impl<$($p),*> Order<AnyShape> for ($($p,)*) {
            type Ordered = AnyShape;
        }

        tuples!(@order ($($d,)*) [$($d)*] [$($p)*] $($distinct)?);
    )*};
    (@order $shape:ty [$($d:ident)*] [$($p:ident)*] $($distinct:ident)?) => {
        impl<$($d: Dim,)* $($p: Position<$shape>),*> Order<$shape> for ($($p,)*)
        $(where Self: $distinct<$shape>)?
        {
            type Ordered = ($($p::Dim,)*);
        }
    };
}

tuples! {
    [];
    [P A 0];
    [P A 0 Q B 1] where DistinctAxes;
    [P A 0 Q B 1 R C 2] where DistinctAxes;
    [P A 0 Q B 1 R C 2 T D 3] where DistinctAxes;
    [P A 0 Q B 1 R C 2 T D 3 U E 4] where DistinctAxes;
    [P A 0 Q B 1 R C 2 T D 3 U E 4 V F 5] where DistinctAxes;
}

/// A shape of rank 2 or more: a matrix, or a batch of them.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not a matrix or a batch of matrices",
    label = "needs at least two axes"
)]
pub trait Matrices: Shape {
    /// The dim before the last.
    type Rows: Dim;
    /// The axes before the last two.
    type Batch: Shape;
    /// This shape with its last two axes exchanged.
    type Transposed: Shape;
    /// This shape with `R` as the dim before the last.
    type WithRows<R: Dim>: Shape;
}

#[diagnostic::do_not_recommend]
impl Matrices for AnyShape {
    type Rows = Dyn;
    type Batch = Self;
    type Transposed = Self;
    type WithRows<R: Dim> = Self;
}

macro_rules! matrices {
    ($([$($batch:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($batch: Dim,)* M: Dim, N: Dim> Matrices for ($($batch,)* M, N) {
            type Rows = M;
            type Batch = ($($batch,)*);
            type Transposed = ($($batch,)* N, M);
            type WithRows<R: Dim> = ($($batch,)* R, N);
        }
    )*};
}

matrices!([] [A] [A B] [A B C] [A B C D]);
