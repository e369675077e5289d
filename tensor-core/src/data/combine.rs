//! Making one structure of many, part by part.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Display;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::HashMap;

use super::pad::{NoPad, Pad};
use crate::error::{Error, Result};
use crate::structure::{Path, by_key, lone_key, map_types, same_len, tuples};

/// Elements that can be batched along a new axis of dim `B`, with padding `P`.
///
/// These are numbers, strings, tensors, and `Vec`s and arrays of numbers, which count as tensors; and
/// tuples, maps and derived structs of those.
#[diagnostic::on_unimplemented(
    message = "cannot batch or window elements of type `{Self}` in this way",
    note = "an element is a number, a string or a tensor, or a tuple, map or `#[derive(Structure)]` struct of those",
    note = "a padding value has its tensor's element type, and a tuple of paddings has one for each part"
)]
pub trait Combine<B, P = NoPad>: Sized {
    /// The same structure with a batch in the place of each part.
    type Output: Send + 'static;

    #[doc(hidden)]
    fn combine(elements: Vec<Self>, path: &Path<'_>, padding: &P) -> Result<Self::Output>;
}

/// Says which part of the element an error is about.
#[inline]
pub(super) fn at(path: &Path<'_>, error: Error) -> Error {
    if path.is_root() { error } else { error.context(format_args!("part `{path}`")) }
}

/// The padding for part `I` of `N`.
pub trait Part<const I: usize, const N: usize> {
    /// The part's own padding.
    type Padding;

    /// The padding as a value.
    fn part(&self) -> &Self::Padding;
}

macro_rules! for_every_part {
    ($([$($generics:ident),*] $padding:ty;)*) => {$(
        impl<$($generics,)* const I: usize, const N: usize> Part<I, N> for $padding {
            type Padding = Self;

            fn part(&self) -> &Self {
                self
            }
        }
    )*};
}

for_every_part! {
    [] NoPad;
    [V, S] Pad<V, S>;
}

macro_rules! tuple {
    ($($item:ident $at:tt)*) => { tuple!(@all { [$($at),*].len() } [$($item),*] $($item $at)*); };
    (@all $len:tt $items:tt $($item:ident $at:tt)*) => {
        $(tuple!(@part $len $items $item $at);)*

        #[diagnostic::do_not_recommend]
        impl<Axis, P, $($item),*> Combine<Axis, P> for ($($item,)*)
        where
            $(P: Part<$at, $len>, $item: Combine<Axis, <P as Part<$at, $len>>::Padding>,)*
        {
            type Output = ($($item::Output,)*);

            fn combine(elements: Vec<Self>, path: &Path<'_>, padding: &P) -> Result<Self::Output> {
                let mut parts = ($(Vec::<$item>::with_capacity(elements.len()),)*);
                for element in elements {
                    $(parts.$at.push(element.$at);)*
                }
                Ok(($($item::combine(parts.$at, &path.index($at), Part::<$at, $len>::part(padding))?,)*))
            }
        }
    };
    (@part $len:tt [$($all:ident),*] $item:ident $at:tt) => {
        impl<$($all),*> Part<$at, $len> for ($($all,)*) {
            type Padding = $item;

            fn part(&self) -> &$item {
                &self.$at
            }
        }
    };
}

tuples!(tuple);

macro_rules! map {
    ([$($generics:tt)*] [$($bounds:tt)*] $map:ident [$($hasher:ident)?]) => {
        #[diagnostic::do_not_recommend]
        impl<B, P, K, X: Combine<B, P>, $($generics)*> Combine<B, P> for $map<K, X, $($hasher)?>
        where
            K: Ord + Display + Send + 'static $($bounds)*,
            $($hasher: Send + 'static,)?
        {
            type Output = $map<K, X::Output, $($hasher)?>;

            fn combine(elements: Vec<Self>, path: &Path<'_>, padding: &P) -> Result<Self::Output> {
                let columns = columns(elements.into_iter().map(by_key), path)?.into_iter();
                columns
                    .map(|(key, values)| {
                        X::combine(values, &path.key(&key), padding).map(|batch| (key, batch))
                    })
                    .collect()
            }
        }
    };
}

map_types!(map);

/// The values under each key of maps, given as sorted entries, that must all have the same keys.
fn columns<K: Ord + Display, X>(
    mut maps: impl Iterator<Item = Vec<(K, X)>>,
    path: &Path<'_>,
) -> Result<Vec<(K, Vec<X>)>> {
    let first = maps.next().unwrap_or_default().into_iter();
    let mut columns: Vec<_> = first.map(|(key, value)| (key, alloc::vec![value])).collect();
    for entries in maps {
        same_len(path, columns.len(), entries.len())?;
        for ((expected, values), (key, value)) in columns.iter_mut().zip(entries) {
            if key != *expected {
                return Err(lone_key(path, (&key).min(expected)));
            }
            values.push(value);
        }
    }
    Ok(columns)
}
