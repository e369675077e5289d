//! A list with one entry per axis, for ranks known only at run time.

use core::fmt;
use core::ops::{Deref, DerefMut};

/// Entries held in place. Above the highest static rank, so that a kernel can add an axis or two.
const IN_PLACE: usize = 8;

#[cfg(feature = "alloc")]
type Entries<X> = smallvec::SmallVec<[X; IN_PLACE]>;
#[cfg(not(feature = "alloc"))]
type Entries<X> = arrayvec::ArrayVec<X, IN_PLACE>;

/// A vector that allocates only above rank 8, which is also the limit without an allocator.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct AxisVec<X>(Entries<X>);

impl<X: Copy + Default> AxisVec<X> {
    #[inline]
    pub fn new() -> Self {
        Self(Entries::new())
    }

    #[inline]
    pub fn filled(entry: X, len: usize) -> Self {
        Self::from_fn(len, |_| entry)
    }

    /// Unlike pushes, these stores have fixed places, and go straight to where the list ends up.
    #[inline(always)]
    fn from_fn(len: usize, entry: impl Fn(usize) -> X) -> Self {
        #[cfg(feature = "alloc")]
        if len <= IN_PLACE {
            return Self(Entries::from_buf_and_len(core::array::from_fn(entry), len));
        }
        Self::collected(len, &entry)
    }

    #[cfg_attr(feature = "alloc", cold, inline(never))]
    fn collected(len: usize, entry: &dyn Fn(usize) -> X) -> Self {
        (0..len).map(entry).collect()
    }

    #[inline]
    pub fn push(&mut self, entry: X) {
        self.0.push(entry);
    }

    /// Swaps are faster than a call to `memmove` for so few entries.
    pub fn insert(&mut self, at: usize, entry: X) {
        self.push(entry);
        (at..self.len() - 1).rev().for_each(|place| self.swap(place, place + 1));
    }

    pub fn remove(&mut self, at: usize) -> X {
        let entry = self[at];
        (at..self.len() - 1).for_each(|place| self.swap(place, place + 1));
        self.0.pop();
        entry
    }
}

impl<X: Copy + Default> Clone for AxisVec<X> {
    #[inline]
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl<X> Deref for AxisVec<X> {
    type Target = [X];

    #[inline]
    fn deref(&self) -> &[X] {
        &self.0
    }
}

impl<X> DerefMut for AxisVec<X> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [X] {
        &mut self.0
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
        Self::from_fn(entries.len(), |axis| entries.get(axis).copied().unwrap_or_default())
    }
}

impl<X: fmt::Debug> fmt::Debug for AxisVec<X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
