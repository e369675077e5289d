//! Taking a structure apart along its first axis.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::collections::HashMap;

use super::lengths::{Length, Lengths, Split};
use crate::element::{ByteString, Element};
use crate::error::Result;
use crate::shape::{Const, Dim, Dyn, Shape};
use crate::storage::Storage;
use crate::structure::{Path, by_key, map_types, tuples};
use crate::tensor::{IntoTensor, Tensor, TensorBase, escape};

/// What [`from_tensor_slices`](super::Dataset::from_tensor_slices) and
/// [`unbatch`](super::Dataset::unbatch) can take apart. `How` is always inferred.
#[diagnostic::on_unimplemented(
    message = "cannot slice `{Self}` into the elements of a dataset",
    note = "give anything that converts to a tensor, a list of tensors, or a tuple, map or `#[derive(Structure)]` struct of those"
)]
pub trait Slices<How>: Sized {
    /// The same structure without its first axis.
    type Slice: Send + 'static;
    #[doc(hidden)]
    type Lengths;

    #[doc(hidden)]
    fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>>;
}

/// Gives the slice at any index below the common length.
pub struct Slicer<E>(Box<dyn Fn(usize) -> Result<E> + Send + Sync>);

impl<E> Slicer<E> {
    /// Wraps the function from an index to its slice.
    pub fn new(slice: impl Fn(usize) -> Result<E> + Send + Sync + 'static) -> Self {
        Self(Box::new(slice))
    }

    /// The slice at `index`.
    #[inline]
    pub fn at(&self, index: usize) -> Result<E> {
        (self.0)(index)
    }

    pub(super) fn of_list(items: Vec<E>) -> Self
    where
        E: Clone + Send + Sync + 'static,
    {
        Self::new(move |index| Ok(items[index].clone()))
    }
}

/// The value is one tensor of elements `T`.
pub struct Whole<T>(PhantomData<T>);

/// The value is a list of tensors of elements `T`, whose `None` sizes may differ.
pub struct Listed<T>(PhantomData<T>);

/// The value is a map of values that are sliced as `How` says.
pub struct Keyed<How>(PhantomData<How>);

#[diagnostic::do_not_recommend]
impl<T: Element, X: IntoTensor<T, Shape: Split>> Slices<Whole<T>> for X {
    type Slice = Tensor<T, <X::Shape as Split>::Rest>;
    type Lengths = <X::Shape as Split>::First;

    fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
        let whole = self.into_tensor().to_tensor();
        escape!(whole, Untracked);
        lengths.add(path, whole.sizes().first().copied())?;
        Ok(Slicer::new(move |index| {
            let x = whole.strided();
            let step = if x.sizes.contains(&0) { 0 } else { x.strides[0] };
            let offset = x.offset.wrapping_add_signed(index as isize * step);
            whole.restrided("slice", offset, &x.sizes[1..], &x.strides[1..])
        }))
    }
}

/// The shape of a list's item, unless the list is itself one tensor.
pub trait HasAxes {}

impl<S: Split<First = Length<D>>, D: Dim> HasAxes for S {}

fn listed<T: Element, X: IntoTensor<T>>(
    items: impl IntoIterator<Item = X>,
    path: &Path<'_>,
    lengths: &mut Lengths,
) -> Result<Slicer<Tensor<T, X::Shape>>> {
    let items: Vec<_> = items.into_iter().map(|item| item.into_tensor().to_tensor()).collect();
    lengths.add(path, Some(items.len()))?;
    Ok(Slicer::of_list(items))
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty => $shape:ty, $len:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, $($generics)*> Slices<Listed<T>> for $list {
            type Slice = Tensor<T, $shape>;
            type Lengths = Length<$len>;

            fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
                listed(self, path, lengths)
            }
        }
    )*};
}

lists! {
    [X: IntoTensor<T, Shape: HasAxes>] Vec<X> => X::Shape, Dyn;
    [S: Shape, K: Storage] &Vec<TensorBase<T, S, K>> => S, Dyn;
    [S: Shape, K: Storage] &[TensorBase<T, S, K>] => S, Dyn;
    [S: Shape, K: Storage, const N: usize] [TensorBase<T, S, K>; N] => S, Const<N>;
    [S: Shape, K: Storage, const N: usize] [&TensorBase<T, S, K>; N] => S, Const<N>;
}

/// The value is a list of Rust's strings.
pub struct Strings;

macro_rules! strings {
    ($([$($generics:tt)*] $list:ty => $len:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Slices<Strings> for $list {
            type Slice = Tensor<ByteString, ()>;
            type Lengths = Length<$len>;

            #[inline]
            fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
                listed(self.into_iter().map(ByteString::from), path, lengths)
            }
        }
    )*};
}

strings! {
    [] Vec<String> => Dyn;
    [] Vec<&str> => Dyn;
    [const N: usize] [String; N] => Const<N>;
    [const N: usize] [&str; N] => Const<N>;
}

/// Nested pairs of these types, ending in `()`.
macro_rules! pairs {
    () => { () };
    ($first:ty, $($rest:ty,)*) => { ($first, pairs!($($rest,)*)) };
}

macro_rules! tuple {
    ($($item:ident $at:tt)*) => { tuple!(@named [] [$($item $at)*] [A0 A1 A2 A3 A4 A5 A6 A7]); };
    (@named [$($done:tt)*] [$item:ident $at:tt $($rest:tt)*] [$how:ident $($hows:ident)*]) => {
        tuple!(@named [$($done)* $item $at $how] [$($rest)*] [$($hows)*]);
    };
    (@named [$($item:ident $at:tt $how:ident)*] [] [$($unused:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: Slices<$how>, $how),*> Slices<($($how,)*)> for ($($item,)*) {
            type Slice = ($($item::Slice,)*);
            type Lengths = pairs!($($item::Lengths,)*);

            fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
                let parts = ($(self.$at.slicer(&path.index($at), lengths)?,)*);
                Ok(Slicer::new(move |index| Ok(($(parts.$at.at(index)?,)*))))
            }
        }
    };
}

tuples!(tuple);

macro_rules! map {
    ([$($generics:tt)*] [$($bounds:tt)*] $map:ident [$($hasher:ident)?]) => {
        #[diagnostic::do_not_recommend]
        impl<K, X: Slices<How>, How, $($generics)*> Slices<Keyed<How>> for $map<K, X, $($hasher)?>
        where
            K: Ord + Display + Clone + Send + Sync + 'static $($bounds)*,
            $($hasher: Send + 'static,)?
        {
            type Slice = $map<K, X::Slice, $($hasher)?>;
            type Lengths = X::Lengths;

            fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
                let mut parts = Vec::new();
                for (key, value) in by_key(self) {
                    parts.push((value.slicer(&path.key(&key), lengths)?, key));
                }
                Ok(Slicer::new(move |index| {
                    parts.iter().map(|(part, key)| Ok((key.clone(), part.at(index)?))).collect()
                }))
            }
        }
    };
}

map_types!(map);
