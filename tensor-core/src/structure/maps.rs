//! Maps and sets as structures. Hashed ones are walked in sorted order too, so that the order of
//! the tensors never depends on the hasher.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::str::FromStr;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::module::{first_step, unlike, with_keys_under};
use super::sequences::{same_len, walk_items};
use super::{
    Construct, Container, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut,
};
use crate::error::{Error, Result};

pub(crate) fn by_key<K: Ord, X>(entries: impl IntoIterator<Item = (K, X)>) -> Vec<(K, X)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries
}

#[inline]
pub(crate) fn lone_key(path: &Path<'_>, key: &dyn Display) -> Error {
    unlike(path, format_args!("one has the key `{key}` and another does not"))
}

/// Calls `$each!([more parameters] [more bounds on K] Map [its last arguments])` for each map.
macro_rules! map_types {
    ($each:ident) => {
        $each!([] [] BTreeMap []);
        #[cfg(feature = "std")]
        $each!([H: BuildHasher + Default] [+ Hash] HashMap [H]);
    };
}
pub(crate) use map_types;

macro_rules! map {
    ([$($generics:tt)*] [$($bounds:tt)*] $map:ident [$($hasher:ident)?]) => {
        #[diagnostic::do_not_recommend]
        impl<K: Ord + Display $($bounds)*, X: Structure, $($generics)*> Structure
            for $map<K, X, $($hasher)?>
        {
            fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
                visitor.enter(path, Container::Map);
                for (key, value) in by_key(self) {
                    value.walk(&path.key(key), visitor);
                }
                visitor.leave();
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K: Ord + Display + Clone $($bounds)*, X: Module, $($generics)*> Module
            for $map<K, X, $($hasher)?>
        {
            fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
                path.walking(|path| {
                    for (key, value) in by_key(self) {
                        value.walk_mut(&path.key(key), visitor);
                    }
                });
            }

            fn walk_with<V: PairVisitor>(
                &mut self,
                other: &Self,
                path: &Path<'_>,
                visitor: &mut V,
            ) -> Result<()> {
                same_len(path, self.len(), other.len())?;
                path.walking(|path| {
                    by_key(self).into_iter().try_for_each(|(key, value)| {
                        let other = other.get(key).ok_or_else(|| lone_key(path, key))?;
                        value.walk_with(other, &path.key(key), visitor)
                    })
                })
            }

            fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
                path.walking(|path| {
                    by_key(self)
                        .into_iter()
                        .map(|(key, value)| (key.clone(), value.map_tensors(&path.key(key), mapper)))
                        .collect()
                })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K: Ord + Display + Clone + FromStr $($bounds)*, X: Construct, $($generics)*> Construct
            for $map<K, X, $($hasher)?>
        {
            fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
                construct_entries(path, source)?.into_iter().collect()
            }
        }
    };
}

map_types!(map);

fn construct_entries<K: FromStr, X: Construct>(
    path: &Path<'_>,
    source: &mut impl Source,
) -> Option<Vec<Option<(K, X)>>> {
    let names: BTreeSet<String> = with_keys_under(path, source, |keys| {
        keys.filter(|key| !key.is_empty())
            .map(|key| if X::IS_TENSOR { key } else { first_step(key) }.into())
            .collect()
    })?;
    let keys = names.iter().filter_map(|name| Some((name.parse().ok()?, name)));
    Some(keys.map(|(key, name)| Some((key, X::construct(&path.field(name), source)?))).collect())
}

#[diagnostic::do_not_recommend]
impl<X: Structure> Structure for BTreeSet<X> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        walk_items(Container::Set, self, path, visitor);
    }
}

#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<X: Structure + Ord, H> Structure for HashSet<X, H> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        self.iter().collect::<BTreeSet<_>>().walk(path, visitor);
    }
}
