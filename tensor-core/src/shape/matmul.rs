//! The shape of a matrix product.

use super::{AnyShape, Broadcast, Dim, SameSize, Sealed, Shape};

/// Two shapes that can be multiplied as matrices, with vectors taken as NumPy does.
#[diagnostic::on_unimplemented(
    message = "cannot matmul shapes `{Self}` and `{Rhs}`",
    note = "a scalar has no matrix product; scale with `*`"
)]
pub trait MatMul<Rhs>: Sealed {
    /// The shape of the product.
    type Output: Shape;
}

#[diagnostic::on_unimplemented(
    message = "cannot matmul shapes `{Lhs}` and `{Rhs}`: the inner sizes `{Self}` and `{Rows}` differ",
    label = "the inner sizes differ",
    note = "the left's last axis must match the right's rows; is a `.transpose()` missing?"
)]
pub trait InnerSize<Rows, Lhs, Rhs> {}

#[diagnostic::do_not_recommend]
impl<K: SameSize<Rows>, Rows, Lhs, Rhs> InnerSize<Rows, Lhs, Rhs> for K {}

#[diagnostic::on_unimplemented(
    message = "cannot matmul shapes `{Lhs}` and `{Rhs}`: their batch axes do not broadcast",
    note = "the axes before the last two are matched from the right, and each pair must be the same dim or include a 1"
)]
pub trait BatchAxes<Other, Lhs, Rhs> {
    type Output;
}

#[diagnostic::do_not_recommend]
impl<B: Broadcast<Other>, Other, Lhs, Rhs> BatchAxes<Other, Lhs, Rhs> for B {
    type Output = B::Output;
}

/// Batch axes, to which a matrix's two can be added.
pub trait Batch {
    type Of<M: Dim, N: Dim>: Shape;
}

impl<S: Shape> MatMul<AnyShape> for S {
    type Output = AnyShape;
}

impl<S: Shape, K> MatMul<(K,)> for S
where
    S::Last: InnerSize<K, S, (K,)>,
{
    type Output = S::WithoutLast;
}

impl<S: Shape, K, N: Dim> MatMul<(K, N)> for S
where
    S::Last: InnerSize<K, S, (K, N)>,
{
    type Output = S::WithLast<N>;
}

macro_rules! batched {
    ($([$($b:ident)*])*) => {$(
        impl<$($b: Dim),*> Batch for ($($b,)*) {
            type Of<M: Dim, N: Dim> = ($($b,)* M, N);
        }

        impl<$($b,)* K, N> MatMul<($($b,)* K, N)> for AnyShape {
            type Output = Self;
        }

        impl<$($b: Dim,)* J, K, N: Dim> MatMul<($($b,)* K, N)> for (J,)
        where
            J: InnerSize<K, Self, ($($b,)* K, N)>,
        {
            type Output = ($($b,)* N);
        }

        batched!(@left [] [$($b)*]);
        batched!(@left [A0] [$($b)*]);
        batched!(@left [A0 A1] [$($b)*]);
        batched!(@left [A0 A1 A2] [$($b)*]);
        batched!(@left [A0 A1 A2 A3] [$($b)*]);
    )*};
    (@left [$($a:ident)*] [$($b:ident)*]) => {
        impl<$($a,)* $($b,)* M: Dim, J, K, N: Dim> MatMul<($($b,)* K, N)> for ($($a,)* M, J)
        where
            J: InnerSize<K, Self, ($($b,)* K, N)>,
            ($($a,)*): BatchAxes<($($b,)*), Self, ($($b,)* K, N), Output: Batch>,
        {
            type Output =
                <<($($a,)*) as BatchAxes<($($b,)*), Self, ($($b,)* K, N)>>::Output as Batch>::Of<M, N>;
        }
    };
}

batched!([B0] [B0 B1] [B0 B1 B2] [B0 B1 B2 B3]);
