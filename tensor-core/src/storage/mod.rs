//! Where a tensor's elements live.
//!
//! Programs name a storage only through the aliases [`Tensor`](crate::Tensor),
//! [`Inline`](crate::Inline) and [`View`](crate::View), or as the bound [`Storage`].
#![allow(unsafe_code)]

mod borrowed;
mod fixed;
#[cfg(feature = "alloc")]
mod in_place;
mod kind;
mod layout;
#[cfg(feature = "alloc")]
mod shared;
#[cfg(feature = "alloc")]
pub(crate) mod sync;

use core::marker::PhantomData;

use crate::shape::{Flag, Shape};

#[cfg(feature = "alloc")]
pub(crate) use crate::kernels::Buffer;
#[cfg(feature = "alloc")]
pub(crate) use in_place::InPlace;
pub(crate) use kind::{InlineLen, InlineLenOf, Kind, Owner, Parts, Pointer, is_in_place, is_small};

/// The storage of a [`Tensor`](crate::Tensor).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shared;

/// The storage of an [`Inline`](crate::Inline).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fixed;

/// The storage of a [`View`](crate::View), or with `Fixed` that of an
/// [`InlineView`](crate::InlineView). `K` is the storage of what is computed from it.
#[derive(Clone, Copy, Debug)]
pub struct Borrowed<'a, K = Shared>(PhantomData<(&'a (), K)>);

/// Any storage: the bound for code that takes a `Tensor`, an `Inline` or a `View` alike.
///
/// ```
/// use tensor_core::prelude::*;
///
/// fn twice<S: Shape, K: Storage>(x: &TensorBase<f32, S, K>) -> TensorBase<f32, S, K::Owned> {
///     x + x
/// }
/// assert_eq!(twice(&inline![1.0, 2.0]), twice(&tensor![1.0, 2.0]));
/// ```
pub trait Storage:
    StorageRules<
        With<Self> = <Self as StorageRules>::Owned,
        With<Fixed> = <Self as StorageRules>::Owned,
        With<<Self as StorageRules>::Owned> = <Self as StorageRules>::Owned,
        With<Shared> = Shared,
    >
{
}

/// The storages of the results of operations. It is sealed, since a view's safety rests on it.
///
/// ```compile_fail,E0277
/// use tensor_core::storage::{Shared, StorageRules};
///
/// struct Mine;
/// impl StorageRules for Mine {
///     type Owned = Shared;
///     type With<K: StorageRules> = Shared;
///     type Viewed<'s> = Shared;
///     type Part<'s, R: tensor_core::Shape> = Shared;
///     type Kind = Shared;
/// }
/// ```
pub trait StorageRules: kind::Sealed + Sized + Send + Sync {
    /// That of a computed result: `Inline` for an `Inline` or a view of one, otherwise `Tensor`.
    type Owned: OwnedStorage<With<Self> = Self::Owned>;
    /// That of a result computed with an operand of storage `K`: `Inline` only if both give one.
    type With<K: StorageRules>: OwnedStorage;
    /// That of a transpose, block or row: an `InlineView` for an `Inline`, otherwise unchanged.
    type Viewed<'s>: Storage<Owned = Self::Owned>;
    /// That of a slice or broadcast of shape `R`. It is `Viewed`, except that an `InlineView` with a
    /// run-time size is a `View`, so that there is somewhere to put what is computed from it.
    type Part<'s, R: Shape>: Storage<Kind = <Self::Viewed<'s> as StorageRules>::Kind>;
    /// This storage without its lifetime.
    #[doc(hidden)]
    type Kind: Kind;
}

/// A storage that owns its elements: that of a `Tensor` or an `Inline`.
#[diagnostic::on_unimplemented(
    message = "a `View` only borrows its elements",
    note = "copy them first with `to_tensor()` or `to_inline()`, or write through `slice_mut`"
)]
pub trait OwnedStorage: Storage<Owned = Self, Kind = Self> + Owner {}

impl StorageRules for Shared {
    type Owned = Self;
    type With<K: StorageRules> = Self;
    type Viewed<'s> = Self;
    type Part<'s, R: Shape> = Self;
    type Kind = Self;
}

impl StorageRules for Fixed {
    type Owned = Self;
    type With<K: StorageRules> = K::Owned;
    type Viewed<'s> = Borrowed<'s, Self>;
    type Part<'s, R: Shape> = <R::Open as Flag>::InlinePart<'s>;
    type Kind = Self;
}

impl StorageRules for Borrowed<'_> {
    type Owned = Shared;
    type With<K: StorageRules> = Shared;
    type Viewed<'s> = Self;
    type Part<'s, R: Shape> = Self;
    type Kind = Pointer;
}

impl<'a> StorageRules for Borrowed<'a, Fixed> {
    type Owned = Fixed;
    type With<K: StorageRules> = K::Owned;
    type Viewed<'s> = Self;
    type Part<'s, R: Shape> = <R::Open as Flag>::InlinePart<'a>;
    type Kind = Pointer;
}

impl Storage for Shared {}
impl Storage for Fixed {}
impl Storage for Borrowed<'_> {}
impl Storage for Borrowed<'_, Fixed> {}
#[diagnostic::do_not_recommend]
impl OwnedStorage for Shared {}
#[diagnostic::do_not_recommend]
impl OwnedStorage for Fixed {}

/// A storage that can hold shape `S`: a `Tensor`'s holds any, and an `Inline`'s only a static one.
#[diagnostic::on_unimplemented(
    message = "an `Inline` cannot have shape `{S}`, which has a size that is known only at run time",
    note = "use a `Tensor` for a shape with a `None` axis"
)]
pub trait Holds<S>: OwnedStorage {}

#[diagnostic::do_not_recommend]
impl<S> Holds<S> for Shared {}
#[diagnostic::do_not_recommend]
impl<S: crate::shape::StaticShape> Holds<S> for Fixed {}
