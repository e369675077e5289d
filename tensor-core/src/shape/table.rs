//! The size table: the bridge between `Const<N>` and typenum, in which sizes are computed.
//!
//! Stable Rust cannot compute with a const parameter in a type, so each size on the table has one
//! impl in each direction. `tensor_core_tables::sizes` lists them.

use core::ops::{Add, BitAnd, Mul};

use typenum::{And, B0, B1, Prod, Sum, U1, U63, U4096, UInt, UTerm};

use super::dim::Infer;
use super::named::Name;
use super::{AnyShape, Const, Dim, Dyn, IntoDim, Kept, Named, Sealed, Shape};

/// A static dim whose size is on the table.
#[diagnostic::on_unimplemented(
    message = "the size `{Self}` is not on the size table",
    note = "the table has 0 to 4096 and common larger sizes; the operation's `_as` form takes any size"
)]
pub trait OnTable {
    /// The size, as a typenum.
    type Unsigned;
}

/// A typenum whose value is on the table.
pub trait ToConst {
    type Const: super::StaticDim;
}

/// The way back from typenum is spread over 64 self types by the low six bits, because coherence
/// checking is quadratic in the impls for one self type.
pub trait Shelved {
    type Shelf;
}

pub trait Holds<U> {
    /// A bound here would be proved again for each size on the table, in every clean build.
    type Const;
}

impl<U> ToConst for U
where
    U: BitAnd<U63, Output: Shelved<Shelf: Holds<U, Const: super::StaticDim>>>,
{
    type Const = <<And<U, U63> as Shelved>::Shelf as Holds<U>>::Const;
}

tensor_core_macros::size_table!();

impl OnTable for Kept {
    type Unsigned = U1;
}

impl OnTable for Infer {
    type Unsigned = U1;
}

impl<N: Name<Size: OnTable>> OnTable for Named<N> {
    type Unsigned = <N::Size as OnTable>::Unsigned;
}

/// A size on the table other than 1. It keeps the rules (N, N), (N, 1) and (1, N) from overlapping.
pub trait NotOne {}

impl<const N: usize> NotOne for Const<N> where Self: OnTable<Unsigned: NotOne> {}
impl NotOne for UTerm {}
impl<U, A, B> NotOne for UInt<UInt<U, A>, B> {}

/// A literal in `dims![]` that is off the table. It carries its value in base 4096, so that a
/// reshape can still count it.
#[derive(Clone, Copy, Debug)]
pub struct Large<const N: usize, const HIGH: usize, const MIDDLE: usize, const LOW: usize>;

impl<const N: usize, const H: usize, const M: usize, const L: usize> Sealed for Large<N, H, M, L> {}

#[diagnostic::do_not_recommend]
impl<const N: usize, const H: usize, const M: usize, const L: usize> IntoDim for Large<N, H, M, L> {
    type Dim = Const<N>;

    #[inline(always)]
    fn into_dim(self) -> Const<N> {
        Const
    }
}

/// A number that the compiler knows.
pub struct Known<U>(U);

/// A number known only at run time.
pub struct Unknown;

/// The size of a dim, or the number of elements of a shape: `Known<U>` or `Unknown`.
pub trait Count {
    type Count;
}

/// The product of two counts.
pub trait Times<Rhs> {
    type Output;
}

impl<A: Mul<B>, B> Times<Known<B>> for Known<A> {
    type Output = Known<Prod<A, B>>;
}

impl<A> Times<Unknown> for Known<A> {
    type Output = Unknown;
}

impl<Rhs> Times<Rhs> for Unknown {
    type Output = Self;
}

macro_rules! counts {
    ($([$($generics:tt)*] $sizes:ty => $count:ty $(where [$($bounds:tt)*])?;)*) => {$(
        impl<$($generics)*> Count for $sizes $(where $($bounds)*)? {
            type Count = $count;
        }
    )*};
}

type Digit<const N: usize> = <Const<N> as OnTable>::Unsigned;

/// `U * 4096 + D`
pub trait Append<D> {
    type Output;
}

impl<U: Mul<U4096, Output: Add<D>>, D> Append<D> for U {
    type Output = Sum<Prod<U, U4096>, D>;
}

counts! {
    [const N: usize] Const<N> => Known<Digit<N>> where [Self: OnTable];
    [] Kept => Known<U1>;
    [] Infer => Known<U1>;
    [] Dyn => Unknown;
    [] usize => Unknown;
    [N: Name<Size: Count>] Named<N> => <N::Size as Count>::Count;
    [] () => Known<U1>;
    [] AnyShape => Unknown;
    [] &[usize] => Unknown;
    [const N: usize] [usize; N] => Unknown;
    [const N: usize, const H: usize, const M: usize, const L: usize] Large<N, H, M, L>
        => Known<<<Digit<H> as Append<Digit<M>>>::Output as Append<Digit<L>>>::Output>
        where [
            Const<H>: OnTable,
            Const<M>: OnTable,
            Const<L>: OnTable,
            Digit<H>: Append<Digit<M>, Output: Append<Digit<L>>>,
        ];
}

#[cfg(feature = "alloc")]
counts! {
    [] alloc::vec::Vec<usize> => Unknown;
    [] &alloc::vec::Vec<usize> => Unknown;
}

/// A shape with no generic dim and no size off the size table, so that `cargo check` can compute with
/// each of its static sizes.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has a size that is generic or off the size table",
    note = "such a shape gets this method from `AnySize`, which is in the prelude, if it is known at the call",
    note = "in a closure, give the parameters their types"
)]
pub trait Concrete: Shape {}

#[diagnostic::do_not_recommend]
impl Concrete for AnyShape {}
#[diagnostic::do_not_recommend]
impl Concrete for () {}

macro_rules! tuple_counts {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Count, $($rest),*> Count for ($first, $($rest,)*)
        where
            ($($rest,)*): Count,
            $first::Count: Times<<($($rest,)*) as Count>::Count>,
        {
            type Count = <$first::Count as Times<<($($rest,)*) as Count>::Count>>::Output;
        }

        #[diagnostic::do_not_recommend]
        impl<$first: Dim + Count, $($rest: Dim + Count),*> Concrete for ($first, $($rest,)*) {}

        tuple_counts!($($rest)*);
    };
}

tuple_counts!(A B C D E F);

/// A count that is not a known 0.
pub trait MayBePositive {}

impl<U: typenum::NonZero> MayBePositive for Known<U> {}
impl MayBePositive for Unknown {}
