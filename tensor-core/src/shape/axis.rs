//! One axis of a shape, chosen by position.

use super::compute::{Decoy, Never};
use super::message::Message;
use super::table::{Count, MayBePositive};
use super::{AnyShape, Axes, Dim, Dyn, Kept, Sealed, Shape};
use crate::error::{Error, ErrorKind, Result};

/// The axis at position `I`, counted from the end if negative. Written `axis![I]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct At<const I: isize>;

/// The last axis, written `axis![-1]`. It has a type of its own because every shape has a rule for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Last;

/// One axis of the shape `S`, written as `axis![0]`, `axis![-1]` or `axis![k]`.
///
/// An axis chosen at run time gives a result of shape [`AnyShape`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one axis of shape `{S}`",
    label = "no such axis",
    note = "write one axis, as in `axis![0]`; a shape of rank n has axes 0 to n - 1, also written -n to -1"
)]
pub trait AxisOf<S>: Sealed + Copy {
    /// The axis's dim.
    type Dim: Dim;
    /// The shape without the axis.
    type Without: Shape;
    /// The shape with `D` at the axis.
    type With<D: Dim>: Shape;

    /// The position, if it is in the type.
    #[doc(hidden)]
    const STATIC: Option<isize>;

    /// The position as written.
    #[doc(hidden)]
    fn position(self) -> isize;
}

#[diagnostic::do_not_recommend]
impl<S, P: Position<S>> AxisOf<S> for Axes<(P,)> {
    type Dim = P::Dim;
    type Without = P::Without;
    type With<D: Dim> = P::With<D>;
    const STATIC: Option<isize> = P::STATIC;

    #[inline(always)]
    fn position(self) -> isize {
        self.0.0.get()
    }
}

#[diagnostic::on_unimplemented(
    message = "axis `{Self}` is out of range for shape `{S}`",
    label = "no such axis",
    note = "a shape of rank n has axes 0 to n - 1, also written -n to -1"
)]
pub trait Position<S>: Copy {
    type Dim: Dim;
    type Without: Shape;
    type With<D: Dim>: Shape;
    /// `With<Kept>`, under a name whose bounds hold in generic code.
    type Kept: Shape;
    const STATIC: Option<isize>;

    fn get(self) -> isize;
}

/// The axis of shape `S` whose dim is `D`. Generic code may name the last axis of any shape, so only a
/// build can refuse that of a scalar.
pub struct Exists<S, D>(S, D);

impl<S: Shape, D: Dim> Exists<S, D> {
    /// The error names the caller of the first function to use this, so an operation starts with it.
    pub const CHECKED: () = assert_exists::<S, D>();
}

#[track_caller]
const fn assert_exists<S: Shape, D: Dim>() {
    if matches!((S::RANK, D::SIZE), (Some(0), Some(_))) {
        Message::new("axis -1 is out of range for shape []: a scalar has no axes").fail();
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape> Position<S> for Last {
    type Dim = S::Last;
    type Without = S::WithoutLast;
    type With<D: Dim> = S::WithLast<D>;
    type Kept = S::LastKept;
    const STATIC: Option<isize> = Some(-1);

    #[inline(always)]
    fn get(self) -> isize {
        let () = Exists::<S, S::Last>::CHECKED;
        -1
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shape> Position<S> for isize {
    type Dim = Dyn;
    type Without = AnyShape;
    type With<D: Dim> = AnyShape;
    type Kept = AnyShape;
    const STATIC: Option<isize> = None;

    #[inline(always)]
    fn get(self) -> isize {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<const I: isize> Position<AnyShape> for At<I> {
    type Dim = Dyn;
    type Without = AnyShape;
    type With<D: Dim> = AnyShape;
    type Kept = AnyShape;
    const STATIC: Option<isize> = Some(I);

    #[inline(always)]
    fn get(self) -> isize {
        I
    }
}

/// Walks the axis from the front of a tuple to its back, giving each place its two positions.
macro_rules! positions {
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $dim:ident $front:literal $back:literal $($after:ident $f:literal $b:literal)*) => {
        positions!(@one $front [$($before)*] $dim [$($after)*]);
        positions!(@one $back [$($before)*] $dim [$($after)*]);
        positions!([$($before)* $dim] $($after $f $b)*);
    };
    (@one $at:literal [$($before:ident)*] $dim:ident [$($after:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($before: Dim,)* $dim: Dim, $($after: Dim),*> Position<($($before,)* $dim, $($after,)*)> for At<$at> {
            type Dim = $dim;
            type Without = ($($before,)* $($after,)*);
            type With<New: Dim> = ($($before,)* New, $($after,)*);
            type Kept = ($($before,)* Kept, $($after,)*);
            const STATIC: Option<isize> = Some($at);

            #[inline(always)]
            fn get(self) -> isize {
                $at
            }
        }
    };
}

positions!([] A 0 -1);
positions!([] A 0 -2 B 1 -1);
positions!([] A 0 -3 B 1 -2 C 2 -1);
positions!([] A 0 -4 B 1 -3 C 2 -2 D 3 -1);
positions!([] A 0 -5 B 1 -4 C 2 -3 D 3 -2 E 4 -1);
positions!([] A 0 -6 B 1 -5 C 2 -4 D 3 -3 E 4 -2 F 5 -1);

/// Declares, for each operation, an [`AxisOf`] whose error names it.
macro_rules! axis_rules {
    ($($name:ident $message:tt -> $output:ty;)*) => {$(
        $crate::shape::compute::rule! {
            #[diagnostic::on_unimplemented(
                message = $message,
                label = "not one axis of this shape",
                note = "write one axis, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1"
            )]
            $name<S>: [AxisOf<S>] for A -> Shape = $output where A: AxisOf<S>, S: Shape
        }
    )*};
}

pub(crate) use axis_rules;

axis_rules! {
    ArgmaxAxis "cannot take an argmax or argmin of shape `{S}` along `{Self}`" -> <A as AxisOf<S>>::Without;
    CumsumAxis "cannot take a cumsum of shape `{S}` along `{Self}`" -> S;
    SoftmaxAxis "cannot take a softmax of shape `{S}` along `{Self}`" -> S;
}

/// The same for operations whose signatures need the axis's types. These are repeated under other
/// names, since each use of `AxisOf`'s own would add its error. [`rule!`] explains the second impl.
macro_rules! cutting_rules {
    ($($name:ident $message:tt;)*) => {$(
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "not one axis of this shape",
            note = "write one axis, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1"
        )]
        pub trait $name<S>: AxisOf<S> {
            type Size: Dim;
            type Entry: Shape;
            type Part<D: Dim>: Shape;
        }

        #[diagnostic::do_not_recommend]
        impl<A: AxisOf<S>, S: Shape> $name<S> for A {
            type Size = A::Dim;
            type Entry = A::Without;
            type Part<D: Dim> = A::With<D>;
        }

        #[diagnostic::do_not_recommend]
        impl<A: AxisOf<S>, S> $name<S> for A
        where
            Decoy<A>: Never,
        {
            type Size = Dyn;
            type Entry = ();
            type Part<D: Dim> = ();
        }
    )*};
}

cutting_rules! {
    NarrowAxis "cannot narrow shape `{S}` along `{Self}`";
    SplitAxis "cannot split shape `{S}` along `{Self}`";
    UnstackAxis "cannot unstack shape `{S}` along `{Self}`";
}

/// What is left of shape `S` without the axis `A`, which is not a static 0.
#[diagnostic::on_unimplemented(
    message = "cannot take an argmax or argmin of shape `{S}` along `{A}`: the axis is empty",
    label = "this axis has size 0",
    note = "an empty axis has no index to give; `max` and `min` give the type's lowest and highest value"
)]
pub trait NonEmpty<A, S> {}

#[diagnostic::do_not_recommend]
impl<Left: Shape, A: AxisOf<S, Dim: Count<Count: MayBePositive>>, S> NonEmpty<A, S> for Left {}

/// The index of the axis at `position` of a tensor with these sizes.
#[inline(always)]
pub(crate) fn resolve_axis(
    operation: &'static str,
    position: isize,
    sizes: &[usize],
) -> Result<usize> {
    let axis =
        if position < 0 { sizes.len().wrapping_add_signed(position) } else { position as usize };
    if axis < sizes.len() { Ok(axis) } else { Err(out_of_range(operation, position, sizes)) }
}

#[cold]
fn out_of_range(operation: &'static str, position: isize, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Axis, operation, "axis {} is out of range for shape []")
        .number(position)
        .shape(sizes)
}
