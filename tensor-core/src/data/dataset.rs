//! The dataset type, and iterating it.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::iter::{self, FusedIterator};

use super::pass::Pass;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::sync::atomic::{AtomicUsize, Ordering};
use crate::storage::sync::{Arc, Lock};

/// A lazy recipe for a stream of elements `E`, which can be iterated any number of times.
///
/// Nothing runs until it is iterated. A step gives a new dataset and leaves this one as it is, and a
/// clone is cheap.
///
/// Each item is a [`Result`]. A bad record, or a batch of unequal shapes, is an `Err` in the place of
/// its element; steps pass it on, and the elements after it still come. Building a dataset never
/// fails or panics: with a bad argument, such as a batch size of 0, its only item is the error.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let squares = Dataset::range(0..5).map(|n| n * n).batch(2);
/// assert_eq!(squares.first()?, tensor![i64: 0, 1]);
/// for batch in &squares {
///     assert!(batch?.len() <= 2);
/// }
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[must_use = "a dataset does nothing until it is iterated"]
pub struct Dataset<E>(Arc<Recipe<E>>);

struct Recipe<E> {
    open: Box<dyn Fn(&Dataset<E>, &Pass) -> Iter<E> + Send + Sync>,
    /// The two sides of a concatenation. They are here and not in `open`, so that a loop can run and
    /// drop any number of them.
    sides: Vec<Dataset<E>>,
    len: Len,
    lineage: Lineage,
    next_epoch: AtomicUsize,
}

/// What a dataset hands down to those that are made from it.
#[derive(Clone)]
pub(super) struct Lineage {
    /// The most steps between a source and the dataset.
    pub(super) depth: usize,
    /// For each model that `fit` has trained on the source, by a hash of its weights, its next epoch.
    bookmarks: Arc<Lock<BTreeMap<u64, usize>>>,
}

/// Each step calls the one before it, so a longer chain could overflow a thread's stack.
const MAX_DEPTH: usize = 1000;

impl<E> Drop for Recipe<E> {
    fn drop(&mut self) {
        while let Some(mut side) = self.sides.pop() {
            if let Some(recipe) = Arc::get_mut(&mut side.0) {
                self.sides.append(&mut recipe.sides);
            }
        }
    }
}

/// What is known of a dataset's length without running it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Len {
    // In this order, the shorter of two lengths is their minimum.
    Unknown,
    Known(usize),
    Endless,
}

impl Len {
    pub(super) fn map(self, f: impl FnOnce(usize) -> Option<usize>) -> Self {
        match self {
            Self::Known(len) => f(len).map_or(Self::Unknown, Self::Known),
            other => other,
        }
    }
}

/// One pass over a [`Dataset`]. Dropping it stops the threads that its steps started.
#[must_use = "an iterator does nothing until it is advanced"]
pub struct Iter<E>(Box<dyn Next<Result<E>> + Send>);

/// A `dyn Iterator` would have its other methods compiled for every step too.
trait Next<X> {
    fn pull(&mut self) -> Option<X>;
}

impl<I: Iterator> Next<I::Item> for I {
    fn pull(&mut self) -> Option<I::Item> {
        self.next()
    }
}

impl<E> Iterator for Iter<E> {
    type Item = Result<E>;

    #[inline]
    fn next(&mut self) -> Option<Result<E>> {
        self.0.pull()
    }
}

impl<E> FusedIterator for Iter<E> {}

impl<E> core::fmt::Debug for Iter<E> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}

/// # Iterating
impl<E> Dataset<E> {
    /// The next epoch: 0 on the first call, then 1, and so on. Clones share the count, and a dataset
    /// made by a step starts its own. A `for` loop calls this.
    pub fn iter(&self) -> Iter<E> {
        self.epoch(self.0.next_epoch.fetch_add(1, Ordering::Relaxed))
    }

    /// The given epoch. Its shuffles and random numbers depend on their seeds and `epoch` alone, so
    /// a resumed run sees what the first would have.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let numbers = Dataset::range(0..100).shuffle(100, 7);
    /// assert!(numbers.epoch(3).flatten().eq(numbers.epoch(3).flatten()));
    /// assert!(numbers.epoch(3).flatten().ne(numbers.epoch(4).flatten()));
    /// ```
    pub fn epoch(&self, epoch: usize) -> Iter<E> {
        self.open(&Pass::new(epoch as u64))
    }

    /// The first element of epoch 0.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Dataset::range(3..9).first()?, 3);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is none, or the first item is an error.
    #[doc(alias = "get_single_element")]
    pub fn first(&self) -> Result<E> {
        let empty = || Err(Error::new(ErrorKind::Index, "first", "the dataset is empty"));
        self.epoch(0).next().unwrap_or_else(empty)
    }

    /// The number of elements in an epoch with no errors, if that is finite and known without
    /// running. It is not known for a file or a generator, or after a `filter`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let batches = Dataset::range(0..5).batch(2);
    /// assert_eq!((batches.known_len(), batches.filter(|_| true).known_len()), (Some(3), None));
    /// ```
    #[doc(alias = "cardinality", alias = "len")]
    #[must_use]
    pub fn known_len(&self) -> Option<usize> {
        if let Len::Known(len) = self.len() { Some(len) } else { None }
    }

    pub(super) fn len(&self) -> Len {
        self.0.len
    }

    pub(super) fn open(&self, pass: &Pass) -> Iter<E> {
        (self.0.open)(self, pass)
    }

    pub(super) fn lineage(&self) -> Lineage {
        self.0.lineage.clone()
    }

    /// The epoch that comes next for the model with these weights.
    pub(crate) fn bookmark(&self, weights: impl FnOnce() -> u64) -> usize {
        let bookmarks = &self.0.lineage.bookmarks;
        if bookmarks.with(|all| all.is_empty()) {
            return 0;
        }
        let weights = weights();
        bookmarks.with(|all| all.get(&weights).copied().unwrap_or(0))
    }

    pub(crate) fn set_bookmark(&self, weights: u64, epoch: usize) {
        self.0.lineage.bookmarks.with(|all| all.insert(weights, epoch));
    }
}

impl<E: Send + 'static> Dataset<E> {
    /// A dataset that is one step deeper than `below`, the lineage of what it reads.
    pub(super) fn new<I>(
        below: Lineage,
        len: Len,
        open: impl Fn(&Pass) -> I + Send + Sync + 'static,
    ) -> Self
    where
        I: Iterator<Item = Result<E>> + Send + 'static,
    {
        let open = move |_: &Self, pass: &Pass| Iter(Box::new(open(pass).fuse()));
        Self::assemble(Lineage { depth: below.depth + 1, ..below }, len, Vec::new(), Box::new(open))
    }

    fn assemble(
        lineage: Lineage,
        len: Len,
        sides: Vec<Self>,
        open: Box<dyn Fn(&Self, &Pass) -> Iter<E> + Send + Sync>,
    ) -> Self {
        if lineage.depth > MAX_DEPTH {
            let template = "more than {} steps follow one another, which could overflow the stack; \
                do the work of many in one `map`";
            return Self::failed(
                Error::new(ErrorKind::Limit, "Dataset", template).number(MAX_DEPTH),
            );
        }
        Self(Arc::new(Recipe { open, sides, len, lineage, next_epoch: AtomicUsize::new(0) }))
    }

    /// One dataset after another. A chain of these counts as one step.
    pub(super) fn chain(len: Len, sides: [Self; 2]) -> Self {
        let open = |whole: &Self, pass: &Pass| {
            let (mut pending, pass) = (alloc::vec![whole.clone()], pass.clone());
            let parts = iter::from_fn(move || {
                loop {
                    let next = pending.pop().filter(|_| !pass.is_stopped())?;
                    if next.0.sides.is_empty() {
                        return Some(next.open(&pass));
                    }
                    pending.extend(next.0.sides.iter().rev().cloned());
                }
            });
            Iter(Box::new(parts.flatten()))
        };
        let [a, b] = sides
            .each_ref()
            .map(|side| side.0.lineage.depth + usize::from(side.0.sides.is_empty()));
        Self::assemble(
            Lineage { depth: a.max(b), ..sides[0].lineage() },
            len,
            sides.into(),
            Box::new(open),
        )
    }

    /// A dataset with no input, which ends early if its pass is stopped.
    pub(super) fn source<I>(len: Len, open: impl Fn() -> I + Send + Sync + 'static) -> Self
    where
        I: Iterator<Item = Result<E>> + Send + 'static,
    {
        let lineage = Lineage { depth: 0, bookmarks: Arc::new(Lock::new(BTreeMap::new())) };
        Self::new(lineage, len, move |pass| {
            let (mut items, pass) = (open(), pass.clone());
            iter::from_fn(move || if pass.is_stopped() { None } else { items.next() })
        })
    }

    /// A dataset that reads this one.
    pub(super) fn step<U: Send + 'static, I>(
        &self,
        len: Len,
        step: impl Fn(Iter<E>, &Pass) -> I + Send + Sync + 'static,
    ) -> Dataset<U>
    where
        I: Iterator<Item = Result<U>> + Send + 'static,
    {
        let input = self.clone();
        Dataset::new(self.lineage(), len, move |pass| step(input.open(pass), pass))
    }

    /// A dataset whose only item is `error`.
    pub(super) fn failed(error: Error) -> Self {
        Self::source(Len::Unknown, move || iter::once(Err(Error::message(error.kind(), &error))))
    }

    pub(super) fn refused(operation: &'static str, reason: &'static str) -> Self {
        Self::failed(Error::new(ErrorKind::Value, operation, reason))
    }
}

impl<E> Clone for Dataset<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<E> IntoIterator for &Dataset<E> {
    type Item = Result<E>;
    type IntoIter = Iter<E>;

    fn into_iter(self) -> Iter<E> {
        self.iter()
    }
}

impl<E> IntoIterator for Dataset<E> {
    type Item = Result<E>;
    type IntoIter = Iter<E>;

    fn into_iter(self) -> Iter<E> {
        self.iter()
    }
}
