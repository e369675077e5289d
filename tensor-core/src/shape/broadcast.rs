//! NumPy's broadcasting, between types and between sizes.

use super::compute::Later;
use super::dim::{Infer, NoAxis};
use super::named::Name;
use super::table::NotOne;
use super::{AnyShape, Const, Dim, Dyn, Kept, Named, SameShape, Sealed, Shape};

/// Two shapes that broadcast, as in NumPy.
#[diagnostic::on_unimplemented(
    message = "cannot broadcast shapes `{Self}` and `{Rhs}`",
    label = "the shapes do not broadcast",
    note = "axes are matched from the last, and each pair must be the same dim or include a 1",
    note = "`*` multiplies element by element; the matrix product is `a.matmul(b)`",
    note = "to keep a reduced axis as a 1, write `.keep()`, as in `x.max(axis![-1].keep())`",
    note = "to stretch a 1 to a generic dim, bound it by `Stretch`; off the size table, use `broadcast_like`"
)]
pub trait Broadcast<Rhs>: Sealed {
    /// The shape of the result.
    type Output: Shape;
}

/// Two dims that broadcast.
#[diagnostic::on_unimplemented(
    message = "cannot broadcast an axis of size `{Self}` with one of size `{Rhs}`",
    label = "the sizes do not broadcast",
    note = "off the size table, stretch a 1 or a `None` with `broadcast_like` or `broadcast_to`"
)]
pub trait BroadcastDim<Rhs>: Sealed {
    /// The dim of the result.
    type Output: Dim;
}

/// A shape that broadcasts to `Target` without making it grow, as the right side of `+=` must.
#[diagnostic::on_unimplemented(
    message = "cannot broadcast shape `{Self}` into a target of shape `{Target}`",
    label = "does not fit the target",
    note = "an assignment keeps its target's shape; write `a + b` for a result that grows"
)]
pub trait BroadcastsInto<Target>: Sealed {}

#[diagnostic::do_not_recommend]
impl<S: Sealed, Target> BroadcastsInto<Target> for S where
    Target: Broadcast<S, Output: SameShape<Target>>
{
}

/// A dim that a literal 1 can be stretched to: a size on the size table, `None` or a name.
///
/// ```
/// use tensor_core::prelude::*;
///
/// fn scale_rows<N: Stretch>(x: &Tensor<f32, shape![2, type N]>) -> Tensor<f32, shape![2, type N]> {
///     x * tensor![[1.0], [10.0]]
/// }
/// assert_eq!(scale_rows(&tensor![[1.0, 2.0], [3.0, 4.0]]), tensor![[1.0, 2.0], [30.0, 40.0]]);
/// ```
#[diagnostic::on_unimplemented(
    message = "a 1 cannot be stretched to `{Self}`",
    note = "`Stretch` holds for sizes on the size table, `None` and named dims; for any size, use `broadcast_like`"
)]
pub trait Stretch:
    Dim
    + BroadcastDim<Const<1>, Output = Self>
    + HasOne<One = Const<1>>
    + HasOne<One: BroadcastDim<Self, Output = Self>>
{
}

/// Lets a supertrait state a bound on `Const<1>`, which a where-clause would not pass on to users.
pub trait HasOne {
    type One;
}

impl<D> HasOne for D {
    type One = Const<1>;
}

#[diagnostic::do_not_recommend]
impl<D> Stretch for D
where
    D: Dim + BroadcastDim<Const<1>, Output = D>,
    Const<1>: BroadcastDim<D, Output = D>,
{
}

/// Declares `$relation` between pairs of dims.
macro_rules! dim_rules {
    ($relation:ident: $([$($generics:tt)*] $a:ty, $b:ty => $output:ty $(where [$($bounds:tt)*])?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $relation<$b> for $a $(where $($bounds)*)? {
            type Output = $output;
        }
    )*};
}
pub(super) use dim_rules;

dim_rules! { BroadcastDim:
    [D: Dim] Kept, D => D;

    [const N: usize] Const<N>, Const<N> => Self;
    [const N: usize] Const<N>, Kept => Self;
    [const N: usize] Const<N>, Const<1> => Self where [Self: NotOne];
    [const N: usize] Const<N>, Dyn => Self where [Self: NotOne];
    [const N: usize] Const<1>, Const<N> => Const<N> where [Const<N>: NotOne];
    [] Const<1>, Dyn => Dyn;
    [N: Name] Const<1>, Named<N> => Named<N>;

    [] Dyn, Dyn => Self;
    [] Dyn, Kept => Self;
    [] Dyn, Const<1> => Self;
    [const N: usize] Dyn, Const<N> => Const<N> where [Const<N>: NotOne];
    [N: Name] Dyn, Named<N> => Named<N>;

    [N: Name] Named<N>, Named<N> => Self;
    [N: Name] Named<N>, Kept => Self;
    [N: Name] Named<N>, Const<1> => Self;
    [N: Name] Named<N>, Dyn => Self;

    [] NoAxis, NoAxis => Self;
    [] NoAxis, Kept => Self;
    [] Infer, Infer => Self;
    [] Infer, Kept => Self;
}

dim_rules! { Broadcast:
    [S: Shape] (), S => S;
    [S: Shape] AnyShape, S => Self;
}

/// `$shape`, unless a pair of dims does not broadcast. Its other dims would set off a second error.
macro_rules! once_known {
    ($shape:ty;) => { $shape };
    ($shape:ty; $a:ident $b:ident $($rest:ident)*) => {
        Later<<$a as BroadcastDim<$b>>::Output, once_known!($shape; $($rest)*)>
    };
}

/// The rule for two ranks: the leading dims of the longer shape, then the pairs.
macro_rules! rule {
    ([$($left:ident)*] [$($right:ident)*] $($a:ident $b:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($left: Dim,)* $($right: Dim,)* $($a: BroadcastDim<$b>, $b,)*> Broadcast<($($right,)* $($b,)*)>
            for ($($left,)* $($a,)*)
        {
            type Output = once_known!(
                ($($left,)* $($right,)* $(<$a as BroadcastDim<$b>>::Output,)*); $($a $b)*
            );
        }
    };
}

/// The rules for every rank from that of the pairs up to 6, on either side.
macro_rules! rules {
    ([] $($pairs:ident)*) => {
        rule!([] [] $($pairs)*);
    };
    ([$first:ident $($lead:ident)*] $($pairs:ident)*) => {
        rule!([$first $($lead)*] [] $($pairs)*);
        rule!([] [$first $($lead)*] $($pairs)*);
        rules!([$($lead)*] $($pairs)*);
    };
}

rules!([P Q R S T] A0 B0);
rules!([P Q R S] A0 B0 A1 B1);
rules!([P Q R] A0 B0 A1 B1 A2 B2);
rules!([P Q] A0 B0 A1 B1 A2 B2 A3 B3);
rules!([P] A0 B0 A1 B1 A2 B2 A3 B3 A4 B4);
rules!([] A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5);

macro_rules! with_scalar_and_any {
    () => {};
    ($first:ident $($rest:ident)*) => {
        rule!([$first $($rest)*] []);
        dim_rules!(Broadcast: [$first, $($rest),*] ($first, $($rest,)*), AnyShape => AnyShape;);
        with_scalar_and_any!($($rest)*);
    };
}

with_scalar_and_any!(A B C D E F);
