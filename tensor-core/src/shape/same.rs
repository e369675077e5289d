//! Dims and shapes that must be equal, with no broadcasting.

use super::broadcast::dim_rules;
use super::dim::{Infer, NoAxis};
use super::named::Name;
use super::{AnyShape, Const, Dim, Dyn, Kept, Named, Sealed, Shape};

/// Two dims that can have the same size. With a `None`, that is checked at run time.
#[diagnostic::on_unimplemented(message = "the sizes `{Self}` and `{Rhs}` must be the same")]
pub trait SameSize<Rhs>: Sealed {
    /// The one that says more.
    type Output: Dim;
}

dim_rules! { SameSize:
    [D: Dim] Dyn, D => D;
    [const N: usize] Const<N>, Const<N> => Self;
    [const N: usize] Const<N>, Dyn => Self;
    [] Const<1>, Kept => Self;
    [] Kept, Const<1> => Const<1>;
    [] Kept, Kept => Self;
    [] Kept, Dyn => Self;
    [N: Name] Named<N>, Named<N> => Self;
    [N: Name] Named<N>, Dyn => Self;
    [] NoAxis, NoAxis => Self;
    [] NoAxis, Dyn => Self;
    [] Infer, Infer => Self;
    [] Infer, Dyn => Self;
}

/// Two shapes that can be the same. With a `None` or [`AnyShape`], that is checked at run time.
#[diagnostic::on_unimplemented(
    message = "the shapes `{Self}` and `{Rhs}` must be the same",
    label = "nothing is broadcast here"
)]
pub trait SameShape<Rhs>: Sealed {
    /// For each axis, the dim that says more.
    type Output: Shape;
}

/// A shape whose every tensor also has shape `Target`.
#[diagnostic::on_unimplemented(
    message = "a tensor of shape `{Self}` does not always have shape `{Target}`",
    note = "`try_into_shape` checks sizes at run time, and `reshape` changes them"
)]
pub trait AlwaysFits<Target>: Sealed {}

/// The same between two dims without their names.
pub trait Widens<Target> {}

impl<const N: usize> Widens<Const<N>> for Const<N> {}
impl<const N: usize> Widens<Dyn> for Const<N> {}
impl Widens<Dyn> for Dyn {}

#[diagnostic::do_not_recommend]
impl<S: Shape> AlwaysFits<AnyShape> for S {}

dim_rules!(SameShape: [S: Shape] AnyShape, S => S;);

macro_rules! ranks {
    ($([$($a:ident $b:ident)*])*) => {$(
        dim_rules! { SameShape:
            [$($a: SameSize<$b>, $b),*] ($($a,)*), ($($b,)*) => ($(<$a as SameSize<$b>>::Output,)*);
            [$($a: Dim),*] ($($a,)*), AnyShape => Self;
        }

        #[diagnostic::do_not_recommend]
        impl<$($a: Dim<Unnamed: Widens<$b::Unnamed>>, $b: Dim),*> AlwaysFits<($($b,)*)> for ($($a,)*) {}
    )*};
}

ranks! {
    []
    [A0 B0]
    [A0 B0 A1 B1]
    [A0 B0 A1 B1 A2 B2]
    [A0 B0 A1 B1 A2 B2 A3 B3]
    [A0 B0 A1 B1 A2 B2 A3 B3 A4 B4]
    [A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5]
}
