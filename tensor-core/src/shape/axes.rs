//! Sets of axes, as reductions take them.

use core::ops::RangeFull;

use super::compute::rule;
use super::tuple::kept;
use super::{AnyShape, Dim, Dyn, Kept, Position, Sealed, Shape, ShapeRepr, resolve_axis};
use crate::error::{Error, ErrorKind, Result};

/// The axes that [`axis!`](crate::axis!) lists.
#[derive(Clone, Copy, Debug)]
pub struct Axes<L>(#[doc(hidden)] pub L);

/// Axes that a reduction leaves in place with size 1, from [`Axes::keep`].
#[derive(Clone, Copy, Debug)]
pub struct Keep<L>(L);

impl<'a> Axes<&'a [isize]> {
    /// A list of axes known only at run time. The result has shape [`AnyShape`].
    #[must_use]
    pub const fn new(positions: &'a [isize]) -> Self {
        Self(positions)
    }
}

impl<L> Axes<L> {
    /// Keeps each reduced axis as a [`Kept`] dim, so that the result broadcasts with the input.
    #[doc(alias = "keepdims")]
    #[must_use]
    #[inline(always)]
    pub fn keep(self) -> Keep<L> {
        Keep(self.0)
    }
}

/// Distinct axes of the shape `S`: `..` for all of them, `axis![0, -1]`, or `axis![-1].keep()`.
#[diagnostic::on_unimplemented(
    message = "cannot reduce shape `{S}` over `{Self}`, which is not a list of axes",
    label = "not a list of axes",
    note = "write `..` for all axes, or list them as in `axis![0]` or `axis![0, -1].keep()`"
)]
pub trait AxesOf<S>: Sealed + Copy {
    /// The shape of a reduction over these axes.
    type Reduced: Shape;

    /// The dim of the axis if just one is listed, and otherwise `Dyn`.
    #[doc(hidden)]
    type Only: Dim;

    /// Whether the axes stay, with size 1.
    #[doc(hidden)]
    const KEEP: bool;

    /// The same axes with `.keep()`.
    #[doc(hidden)]
    fn keeping(self) -> impl AxesOf<S>;

    /// Sets the flag of each listed axis.
    #[doc(hidden)]
    fn mark(self, operation: &'static str, sizes: &[usize], flags: &mut [bool]) -> Result<()>;
}

impl Sealed for RangeFull {}
impl<L> Sealed for Axes<L> {}
impl<L> Sealed for Keep<L> {}

macro_rules! axes_of {
    ($([$($generics:tt)*] $axes:ty, $list:ty, $reduced:ident, $keep:literal, |$this:ident| $get:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Shape, $($generics)*> AxesOf<S> for $axes {
            type Reduced = <$list as AxisList<S>>::$reduced;
            type Only = <$list as AxisList<S>>::Only;
            const KEEP: bool = $keep;

            #[inline(always)]
            fn keeping($this) -> impl AxesOf<S> {
                Keep($get)
            }

            #[inline(always)]
            fn mark($this, operation: &'static str, sizes: &[usize], flags: &mut [bool]) -> Result<()> {
                AxisList::<S>::mark($get, operation, sizes, flags)
            }
        }
    )*};
}

axes_of! {
    [L: AxisList<S>] Axes<L>, L, Without, false, |self| self.0;
    [L: AxisList<S>] Keep<L>, L, Kept, true, |self| self.0;
    [] RangeFull, RangeFull, Without, false, |self| self;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot reverse shape `{S}` along `{Self}`",
        label = "not distinct axes of this shape",
        note = "write `..` for all axes, or list them as in `axis![0, -1]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    ReverseAxes<S>: [AxesOf<S>] for A -> Shape = S where A: AxesOf<S>, S: Shape
}

/// What stands inside `axis![]`.
#[diagnostic::on_unimplemented(
    message = "cannot reduce shape `{S}` over the axes `{Self}`: an axis is out of range",
    label = "no such axis",
    note = "a shape of rank n has axes 0 to n - 1, also written -n to -1"
)]
pub trait AxisList<S>: Copy {
    type Without: Shape;
    type Kept: Shape;
    type Only: Dim;

    fn mark(self, operation: &'static str, sizes: &[usize], flags: &mut [bool]) -> Result<()>;
}

#[inline(always)]
fn mark_each(
    positions: &[isize],
    operation: &'static str,
    sizes: &[usize],
    flags: &mut [bool],
) -> Result<()> {
    for &position in positions {
        let axis = resolve_axis(operation, position, sizes)?;
        if core::mem::replace(&mut flags[axis], true) {
            return Err(repeated(operation, axis, sizes));
        }
    }
    Ok(())
}

#[cold]
fn repeated(operation: &'static str, axis: usize, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Axis, operation, "axis {} of shape [] is listed twice")
        .number(axis)
        .shape(sizes)
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty => $without:ty, $kept:ty, $only:ty, |$this:ident| $positions:expr $(, where [$($bounds:tt)*])?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Shape, $($generics)*> AxisList<S> for $list $(where $($bounds)*)? {
            type Without = $without;
            type Kept = $kept;
            type Only = $only;

            #[inline(always)]
            fn mark($this, operation: &'static str, sizes: &[usize], flags: &mut [bool]) -> Result<()> {
                mark_each($positions, operation, sizes, flags)
            }
        }
    )*};
}

lists! {
    [] () => S, S, Dyn, |self| &[];
    [P: Position<S>] (P,) => P::Without, P::Kept, P::Dim, |self| &[self.0.get()];
    [] &[isize] => AnyShape, AnyShape, Dyn, |self| self;
    [const N: usize] [isize; N] => AnyShape, AnyShape, Dyn, |self| &self;
}

#[diagnostic::do_not_recommend]
impl<S: Shape> AxisList<S> for RangeFull {
    type Without = ();
    type Kept = S::AllKept;
    type Only = Dyn;

    #[inline(always)]
    fn mark(self, _: &'static str, _: &[usize], flags: &mut [bool]) -> Result<()> {
        flags.fill(true);
        Ok(())
    }
}

/// Marks positions in a mask: a shape of `Kept`s, in which a marked axis becomes `Dyn`.
pub trait Mark<Mask> {
    type Marked;
}

/// A place in a mask that has not been marked.
pub trait Unmarked {}

impl Unmarked for Kept {}

impl<Mask> Mark<Mask> for () {
    type Marked = Mask;
}

/// Positions that each name another axis of `S`.
#[diagnostic::on_unimplemented(
    message = "cannot reduce shape `{S}` over the axes `{Self}`: an axis is repeated or out of range",
    label = "not distinct axes of this shape",
    note = "a shape of rank n has axes 0 to n - 1, also written -n to -1, and each may be listed once"
)]
pub trait DistinctAxes<S> {
    type Without: Shape;
    type Kept: Shape;
}

/// Applies a marked mask to a shape.
pub trait Apply<S> {
    type Without: Shape;
    type Kept: Shape;
}

/// What one place of a mask does to the dim under it.
pub trait Place {
    type Without<D: Dim, Rest: Shape>: Shape;
    type Kept<D: Dim>: Dim;
}

impl Place for Kept {
    type Without<D: Dim, Rest: Shape> = Rest::After<D>;
    type Kept<D: Dim> = D;
}

impl Place for Dyn {
    type Without<D: Dim, Rest: Shape> = Rest;
    type Kept<D: Dim> = Kept;
}

impl Apply<()> for () {
    type Without = ();
    type Kept = ();
}

#[diagnostic::do_not_recommend]
impl<L> DistinctAxes<AnyShape> for L {
    type Without = AnyShape;
    type Kept = AnyShape;
}

macro_rules! ranks {
    () => {};
    ($p:ident $d:ident $($ps:ident $ds:ident)*) => {
        impl<Mask, $p, $($ps),*> Mark<Mask> for ($p, $($ps,)*)
        where
            $p: Position<Mask, Dim: Unmarked>,
            ($($ps,)*): Mark<$p::With<Dyn>>,
        {
            type Marked = <($($ps,)*) as Mark<$p::With<Dyn>>>::Marked;
        }

        impl<$p: Place, $d: Dim, $($ps, $ds),*> Apply<($d, $($ds,)*)> for ($p, $($ps,)*)
        where
            ($($ps,)*): Apply<($($ds,)*)>,
        {
            type Without = $p::Without<$d, <($($ps,)*) as Apply<($($ds,)*)>>::Without>;
            type Kept = <<($($ps,)*) as Apply<($($ds,)*)>>::Kept as ShapeRepr>::After<$p::Kept<$d>>;
        }

        #[diagnostic::do_not_recommend]
        impl<L, $d: Dim, $($ds: Dim),*> DistinctAxes<($d, $($ds,)*)> for L
        where
            L: Mark<(Kept, $(kept!($ds),)*), Marked: Apply<($d, $($ds,)*)>>,
        {
            type Without = <L::Marked as Apply<($d, $($ds,)*)>>::Without;
            type Kept = <L::Marked as Apply<($d, $($ds,)*)>>::Kept;
        }

        ranks!($($ps $ds)*);
    };
}

ranks!(P0 A P1 B P2 C P3 D P4 E P5 F);

macro_rules! several {
    ($([$($p:ident $at:tt)*])*) => {$(
        lists! {
            [$($p: Position<AnyShape>),*] ($($p,)*)
                => <Self as DistinctAxes<S>>::Without, <Self as DistinctAxes<S>>::Kept, Dyn,
                |self| &[$(self.$at.get()),*], where [Self: DistinctAxes<S>];
        }
    )*};
}

several!([P 0 Q 1] [P 0 Q 1 R 2] [P 0 Q 1 R 2 T 3] [P 0 Q 1 R 2 T 3 U 4] [P 0 Q 1 R 2 T 3 U 4 V 5]);
