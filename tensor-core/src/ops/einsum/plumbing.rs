//! What the output of `einsum!` names.

use core::marker::PhantomData;

use super::product;
use crate::element::{Element, needs, op};
use crate::error::Result;
pub use crate::error::or_panic;
use crate::shape::compute::{Decoy, Never};
use crate::shape::{AnyShape, Dim, Dyn, SameSize, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// A shape with `RANK` axes.
#[diagnostic::on_unimplemented(
    message = "cannot take the einsum: shape `{Self}` does not have {RANK} axes, as its term does",
    label = "needs one axis for each letter of its term"
)]
pub trait Lettered<const RANK: usize> {
    /// A `PhantomData` of each.
    type Dims: Default;
}

macro_rules! open {
    ($dim:ident) => {
        Dyn
    };
}

macro_rules! lettered {
    ($($rank:literal [$($dim:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim),*> Lettered<$rank> for ($($dim,)*) {
            type Dims = ($(PhantomData<$dim>,)*);
        }

        #[diagnostic::do_not_recommend]
        impl Lettered<$rank> for AnyShape {
            type Dims = ($(PhantomData<open!($dim)>,)*);
        }
    )*};
}

lettered!(0 [] 1 [A] 2 [A B] 3 [A B C] 4 [A B C D] 5 [A B C D E] 6 [A B C D E F]);

/// A dim that can be the same as the `Earlier` one of its index.
#[diagnostic::on_unimplemented(
    message = "cannot take the einsum: the index {INDEX} has the sizes `{Earlier}` and `{Self}`",
    label = "the index {INDEX} is `{Self}` here",
    note = "the axes that share a letter must have the same dim"
)]
pub trait IndexSize<const INDEX: char, Earlier> {
    /// The one that says more.
    type Output;
}

#[diagnostic::do_not_recommend]
impl<const INDEX: char, Earlier: SameSize<D>, D> IndexSize<INDEX, Earlier> for D {
    type Output = Earlier::Output;
}

// As in `rule!`, this makes the compiler report the trait alone.
#[diagnostic::do_not_recommend]
impl<const INDEX: char, Earlier, D> IndexSize<INDEX, Earlier> for D
where
    Decoy<D>: Never,
{
    type Output = <Decoy<D> as Never>::Dim;
}

/// The shape to put dims [`before`].
pub const SCALAR: PhantomData<()> = PhantomData;

/// Takes any number of references to a tensor.
#[inline(always)]
pub fn operand<T: Element, S: Shape, K: Storage>(x: &TensorBase<T, S, K>) -> &TensorBase<T, S, K> {
    x
}

/// The dims of an operand.
#[inline(always)]
pub fn axes<const RANK: usize, S: Shape + Lettered<RANK, Dims = D>, D: Default>(
    _: &TensorBase<impl Element, S, impl Storage>,
) -> D {
    D::default()
}

/// The dim of an index that has these two.
#[inline(always)]
pub fn same<const INDEX: char, A, B: IndexSize<INDEX, A, Output = D>, D>(
    _: PhantomData<A>,
    _: PhantomData<B>,
) -> PhantomData<D> {
    PhantomData
}

/// A shape with a new first axis.
#[inline(always)]
pub fn before<D: Dim, S: Shape>(_: PhantomData<D>, _: PhantomData<S>) -> PhantomData<S::After<D>> {
    PhantomData
}

/// One operand's diagonals, sums and transpose.
#[inline]
pub fn single<T: needs::Number<op::einsum>, S: Shape, K: Storage, R: Shape>(
    x: (&TensorBase<T, S, K>, &[u8]),
    (_, kept): (PhantomData<R>, &[u8]),
) -> Result<TensorBase<T, R, K::Owned>> {
    product("einsum", x, None::<(&TensorBase<T, S, K>, _)>, kept)
}

/// The product of two operands.
#[inline]
pub fn pair<T: needs::Number<op::einsum>, K: Storage, L: Storage, R: Shape>(
    a: (&TensorBase<T, impl Shape, K>, &[u8]),
    b: (&TensorBase<T, impl Shape, L>, &[u8]),
    (_, kept): (PhantomData<R>, &[u8]),
) -> Result<TensorBase<T, R, K::With<L>>> {
    product("einsum", a, Some(b), kept)
}
