//! Tuples, lists, options and pointers as structures.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::module::{first_step, unlike, with_keys_under};
use super::{
    Construct, Container, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut,
};
use crate::error::Result;

/// How many items of a loaded `Vec` may have no tensor. A key's index alone must not set its length.
const MAX_EMPTY_ITEMS: usize = 1024;

pub(super) fn walk_items<'a, X: Structure + 'a>(
    container: Container,
    items: impl IntoIterator<Item = &'a X>,
    path: &Path<'_>,
    visitor: &mut impl Visitor,
) {
    visitor.enter(path, container);
    for (index, item) in items.into_iter().enumerate() {
        item.walk(&path.index(index), visitor);
    }
    visitor.leave();
}

fn construct_items<X: Construct>(
    len: usize,
    path: &Path<'_>,
    source: &mut impl Source,
) -> Option<Vec<X>> {
    let items: Vec<X> = (0..len).filter_map(|at| X::construct(&path.index(at), source)).collect();
    (items.len() == len).then_some(items)
}

#[diagnostic::do_not_recommend]
impl<X: Structure> Structure for [X] {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        walk_items(Container::List, self, path, visitor);
    }
}

macro_rules! list {
    ([$($generics:tt)*] $list:ty, $from_fn:expr) => {
        #[diagnostic::do_not_recommend]
        impl<X: Structure, $($generics)*> Structure for $list {
            fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
                self[..].walk(path, visitor);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<X: Module, $($generics)*> Module for $list {
            fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
                path.walking(|path| {
                    for (index, item) in self.iter_mut().enumerate() {
                        item.walk_mut(&path.index(index), visitor);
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
                    self.iter_mut().zip(other).enumerate().try_for_each(|(index, (item, other))| {
                        item.walk_with(other, &path.index(index), visitor)
                    })
                })
            }

            fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
                path.walking(|path| {
                    $from_fn(self.len(), |at: usize| self[at].map_tensors(&path.index(at), mapper))
                })
            }
        }
    };
}

list!([] Vec<X>, |len, item| (0..len).map(item).collect());
list!([const N: usize] [X; N], |_, item| core::array::from_fn(item));

#[inline]
pub(crate) fn same_len(path: &Path<'_>, a: usize, b: usize) -> Result<()> {
    if a == b {
        return Ok(());
    }
    Err(unlike(path, format_args!("one has {a} entries and another has {b}")))
}

#[diagnostic::do_not_recommend]
impl<X: Construct> Construct for Vec<X> {
    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        let indices: BTreeSet<usize> = with_keys_under(path, source, |keys| {
            keys.filter_map(|key| first_step(key).parse().ok()).collect()
        })?;
        let len = indices.last().map_or(0, |last| last.saturating_add(1));
        let gaps = (len - indices.len()).min(MAX_EMPTY_ITEMS);
        if !source.allows_gaps(gaps, size_of::<X>()) {
            return None;
        }
        // A list that is too long is still begun, so that the source can name what is missing.
        let items = construct_items(indices.len() + gaps, path, source)?;
        (items.len() == len).then_some(items)
    }
}

#[diagnostic::do_not_recommend]
impl<X: Construct, const N: usize> Construct for [X; N] {
    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        construct_items(N, path, source)?.try_into().ok()
    }
}

#[diagnostic::do_not_recommend]
impl<X: Structure> Structure for Option<X> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        match self {
            Some(value) => value.walk(path, visitor),
            None => walk_items(Container::Absent, self, path, visitor),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<X: Module> Module for Option<X> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        if let Some(value) = self {
            value.walk_mut(path, visitor);
        }
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        match (self, other) {
            (Some(value), Some(other)) => value.walk_with(other, path, visitor),
            (None, None) => Ok(()),
            _ => Err(unlike(path, "one is `Some` and another is `None`")),
        }
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        self.as_ref().map(|value| value.map_tensors(path, mapper))
    }
}

#[diagnostic::do_not_recommend]
impl<X: Construct> Construct for Option<X> {
    const IS_TENSOR: bool = X::IS_TENSOR;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        let present = with_keys_under(path, source, |keys| keys.next().is_some())?;
        if present { X::construct(path, source).map(Some) } else { Some(None) }
    }
}

#[diagnostic::do_not_recommend]
impl<X: Structure + ?Sized> Structure for &X {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        X::walk(self, path, visitor);
    }
}

#[diagnostic::do_not_recommend]
impl<X: Structure + ?Sized> Structure for Box<X> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        X::walk(self, path, visitor);
    }
}

#[diagnostic::do_not_recommend]
impl<X: Module> Module for Box<X> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        X::walk_mut(self, path, visitor);
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        X::walk_with(self, other, path, visitor)
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        Box::new(X::map_tensors(self, path, mapper))
    }
}

#[diagnostic::do_not_recommend]
impl<X: Construct> Construct for Box<X> {
    const IS_TENSOR: bool = X::IS_TENSOR;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        X::construct(path, source).map(Box::new)
    }
}

/// Calls `$each!` with the type parameters and positions of each tuple that is a structure.
macro_rules! tuples {
    ($each:ident) => {
        $each!(A 0);
        $each!(A 0 B 1);
        $each!(A 0 B 1 C 2);
        $each!(A 0 B 1 C 2 D 3);
        $each!(A 0 B 1 C 2 D 3 E 4);
        $each!(A 0 B 1 C 2 D 3 E 4 F 5);
        $each!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
        $each!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
    };
}
pub(crate) use tuples;

macro_rules! tuple {
    ($($item:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: Structure),*> Structure for ($($item,)*) {
            fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
                visitor.enter(path, Container::Tuple);
                $(self.$at.walk(&path.index($at), visitor);)*
                visitor.leave();
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($item: Module),*> Module for ($($item,)*) {
            fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
                path.walking(|path| {
                    $(self.$at.walk_mut(&path.index($at), visitor);)*
                });
            }

            fn walk_with<V: PairVisitor>(
                &mut self,
                other: &Self,
                path: &Path<'_>,
                visitor: &mut V,
            ) -> Result<()> {
                path.walking(|path| {
                    $(self.$at.walk_with(&other.$at, &path.index($at), visitor)?;)*
                    Ok(())
                })
            }

            fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
                path.walking(|path| ($(self.$at.map_tensors(&path.index($at), mapper),)*))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($item: Construct),*> Construct for ($($item,)*) {
            fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
                let items = ($($item::construct(&path.index($at), source),)*);
                Some(($(items.$at?,)*))
            }
        }
    };
}

tuples!(tuple);
