//! The shape of a matrix product.

use crate::shape::compute::{Later, rule};
use crate::shape::{AnyShape, Broadcast, Dim, Dyn, SameSize, Sealed, Shape};

/// Two shapes that can be multiplied as matrices, with vectors taken as NumPy does.
pub trait MatMul<Rhs>: Sealed {
    /// The shape of the product.
    type Output: Shape;
}

// One blanket impl, because an error lists the impls of a trait that has several.
impl<S: Shape + Factors<R>, R> MatMul<R> for S
where
    S::Rows: InnerSize<S::Last, S, R>,
    S::Left: BatchAxes<S::Right, S, R, Output: Batch>,
{
    type Output = Later<
        <S::Rows as InnerSize<S::Last, S, R>>::Output,
        S::Product<<S::Left as BatchAxes<S::Right, S, R>>::Output>,
    >;
}

/// Two shapes taken apart for a product, before any size is compared.
#[diagnostic::on_unimplemented(
    message = "cannot matmul shapes `{Self}` and `{Rhs}`",
    label = "needs at least one axis on each side",
    note = "a scalar has no matrix product; scale with `*`"
)]
pub trait Factors<Rhs> {
    /// The right's dim that the left's last must match.
    type Rows;
    /// The batch axes of each side, where both have some to broadcast.
    type Left;
    type Right;
    type Product<B: Batch>: Shape;
}

#[diagnostic::on_unimplemented(
    message = "cannot matmul shapes `{Lhs}` and `{Rhs}`: the inner sizes `{Columns}` and `{Self}` differ",
    label = "the inner sizes differ",
    note = "the left's last axis must match the right's rows; is a `.transpose()` missing?"
)]
pub trait InnerSize<Columns, Lhs, Rhs> {
    /// It stays unknown if they differ, and so then does the product, which adds no second error.
    type Output;
}

#[diagnostic::do_not_recommend]
impl<Rows, Columns: SameSize<Rows>, Lhs, Rhs> InnerSize<Columns, Lhs, Rhs> for Rows {
    type Output = Columns::Output;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot matmul shapes `{Lhs}` and `{Rhs}`: their batch axes do not broadcast",
        label = "the batch axes differ",
        note = "the axes before the last two are matched from the right, and each pair must be the same dim or include a 1"
    )]
    BatchAxes<Other, Lhs, Rhs> for B -> Shape = <B as Broadcast<Other>>::Output where B: Broadcast<Other>
}

/// Batch axes, to which a matrix's two can be added.
pub trait Batch {
    type Of<M: Dim, N: Dim>: Shape;
}

impl Batch for () {
    type Of<M: Dim, N: Dim> = (M, N);
}

macro_rules! factors {
    ($([$($generics:tt)*] $lhs:ty, $rhs:ty => $rows:ty, $left:ty, $right:ty, $product:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Factors<$rhs> for $lhs {
            type Rows = $rows;
            type Left = $left;
            type Right = $right;
            type Product<B: Batch> = $product;
        }
    )*};
}

factors! {
    [S] S, AnyShape => Dyn, (), (), AnyShape;
    [S: Shape, K] S, (K,) => K, (), (), S::WithoutLast;
    [S: Shape, K, N: Dim] S, (K, N) => K, (), (), S::WithLast<N>;
}

macro_rules! batched {
    ($([$($b:ident)*])*) => {$(
        impl<$($b: Dim),*> Batch for ($($b,)*) {
            type Of<M: Dim, N: Dim> = ($($b,)* M, N);
        }

        factors! {
            [$($b,)* K, N] AnyShape, ($($b,)* K, N) => K, (), (), AnyShape;
            [$($b: Dim,)* J, K, N: Dim] (J,), ($($b,)* K, N) => K, (), (), ($($b,)* N);
        }

        batched!(@left [] [$($b)*]);
        batched!(@left [A0] [$($b)*]);
        batched!(@left [A0 A1] [$($b)*]);
        batched!(@left [A0 A1 A2] [$($b)*]);
        batched!(@left [A0 A1 A2 A3] [$($b)*]);
    )*};
    (@left [$($a:ident)*] [$($b:ident)*]) => {
        factors! {
            [$($a,)* $($b,)* M: Dim, J, K, N: Dim] ($($a,)* M, J), ($($b,)* K, N)
                => K, ($($a,)*), ($($b,)*), B::Of<M, N>;
        }
    };
}

batched!([B0] [B0 B1] [B0 B1 B2] [B0 B1 B2 B3]);
