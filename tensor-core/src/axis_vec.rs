//! A list with one entry per axis, for ranks known only at run time.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::{Deref, DerefMut};

/// Entries held in place. Above the highest static rank, so that a kernel can add an axis or two.
const IN_PLACE: usize = 8;

/// A vector that allocates only above rank 8, which is also the limit without an allocator.
#[derive(Clone)]
pub struct AxisVec<X>(Entries<X>);

#[derive(Clone)]
enum Entries<X> {
    InPlace(usize, [X; IN_PLACE]),
    #[cfg(feature = "alloc")]
    Heap(alloc::vec::Vec<X>),
}

impl<X: Copy + Default> AxisVec<X> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Entries::InPlace(0, [X::default(); IN_PLACE]))
    }

    #[inline]
    pub(crate) fn filled(entry: X, len: usize) -> Self {
        match len {
            ..=IN_PLACE => Self(Entries::InPlace(len, [entry; IN_PLACE])),
            _ => Self::beyond(&mut core::iter::repeat_n(entry, len)),
        }
    }

    #[cold]
    #[inline(never)]
    fn beyond(entries: &mut dyn Iterator<Item = X>) -> Self {
        entries.collect()
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: X) {
        match &mut self.0 {
            Entries::InPlace(len, entries) if *len < IN_PLACE => {
                entries[*len] = entry;
                *len += 1;
            }
            _ => self.push_beyond(entry),
        }
    }

    #[cold]
    #[cfg(feature = "alloc")]
    fn push_beyond(&mut self, entry: X) {
        match &mut self.0 {
            Entries::Heap(entries) => entries.push(entry),
            Entries::InPlace(_, entries) => {
                self.0 = Entries::Heap([&entries[..], &[entry]].concat())
            }
        }
    }

    #[cold]
    #[cfg(not(feature = "alloc"))]
    fn push_beyond(&mut self, _: X) {
        panic!("a rank above 8 needs the `alloc` feature");
    }

    pub(crate) fn insert(&mut self, at: usize, entry: X) {
        self.push(entry);
        self[at..].rotate_right(1);
    }

    pub(crate) fn remove(&mut self, at: usize) -> X {
        let entry = self[at];
        self[at..].rotate_left(1);
        match &mut self.0 {
            Entries::InPlace(len, _) => *len -= 1,
            #[cfg(feature = "alloc")]
            Entries::Heap(entries) => entries.truncate(entries.len() - 1),
        }
        entry
    }
}

impl<X: Copy + Default> Default for AxisVec<X> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<X> Deref for AxisVec<X> {
    type Target = [X];

    #[inline]
    fn deref(&self) -> &[X] {
        match &self.0 {
            Entries::InPlace(len, entries) => &entries[..*len],
            #[cfg(feature = "alloc")]
            Entries::Heap(entries) => entries,
        }
    }
}

impl<X> DerefMut for AxisVec<X> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [X] {
        match &mut self.0 {
            Entries::InPlace(len, entries) => &mut entries[..*len],
            #[cfg(feature = "alloc")]
            Entries::Heap(entries) => entries,
        }
    }
}

impl<X: Copy + Default> Extend<X> for AxisVec<X> {
    #[inline]
    fn extend<I: IntoIterator<Item = X>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| self.push(entry));
    }
}

impl<X: Copy + Default> FromIterator<X> for AxisVec<X> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = X>>(entries: I) -> Self {
        let mut list = Self::new();
        list.extend(entries);
        list
    }
}

impl<X: Copy + Default> From<&[X]> for AxisVec<X> {
    #[inline]
    fn from(entries: &[X]) -> Self {
        // Unlike pushes, these stores have fixed places, and go straight to where the list ends up.
        let padded = |axis: usize| entries.get(axis).copied().unwrap_or_default();
        match entries.len() {
            len @ ..=IN_PLACE => Self(Entries::InPlace(len, core::array::from_fn(padded))),
            _ => Self::beyond(&mut entries.iter().copied()),
        }
    }
}

impl<X: PartialEq> PartialEq for AxisVec<X> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<X: Eq> Eq for AxisVec<X> {}

impl<X: Hash> Hash for AxisVec<X> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<X: fmt::Debug> fmt::Debug for AxisVec<X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;

    #[test]
    fn grows_past_its_place_and_shrinks_again() {
        let mut list: AxisVec<usize> = (0..8).collect();
        list.insert(1, 99);
        assert_eq!(*list, [0, 99, 1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(list.remove(0), 0);
        assert_eq!(*list, [99, 1, 2, 3, 4, 5, 6, 7]);
    }
}
