//! Steps that change, choose and join elements.

use alloc::boxed::Box;
use core::iter;

use super::dataset::{Dataset, Len};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::sync::Arc;

/// An error of any type, as a caller's closure may give.
pub(super) type AnyError = Box<dyn core::error::Error + Send + Sync>;

/// The library's own error unchanged, or another as the source of one of this kind.
#[inline]
pub(super) fn adopt_error(kind: ErrorKind, error: AnyError) -> Error {
    match error.downcast() {
        Ok(own) => *own,
        Err(other) => Error::message(kind, &other).caused_by(other),
    }
}

/// The items, or the error as the only one.
pub(super) fn or_error<E>(
    items: Result<impl Iterator<Item = Result<E>>>,
) -> impl Iterator<Item = Result<E>> {
    let mut state = items.map_err(Some);
    iter::from_fn(move || match &mut state {
        Ok(items) => items.next(),
        Err(error) => error.take().map(Err),
    })
}

/// # Steps
///
/// ```
/// use tensor_core::prelude::*;
///
/// let numbers = Dataset::range(0..10);
/// let all = |dataset: Dataset<i64>| dataset.iter().flatten().collect::<Vec<_>>();
/// assert_eq!(all(numbers.filter(|n| n % 4 == 0).map(|n| -n)), [0, -4, -8]);
/// assert_eq!(all(numbers.skip(2).take(2).repeat(2)), [2, 3, 2, 3]);
/// assert_eq!(all(numbers.take(3).flat_map(|n| Dataset::range(0..n))), [0, 0, 1]);
/// assert_eq!(all(numbers.shard(4, 1).concatenate(&numbers.take(1))), [1, 5, 9, 0]);
/// assert_eq!(numbers.zip(&numbers.skip(5)).enumerate().first()?, (0, (0, 5)));
/// # Ok::<(), tensor_core::Error>(())
/// ```
impl<E: Send + 'static> Dataset<E> {
    /// `f` of each element.
    pub fn map<U: Send + 'static>(&self, f: impl Fn(E) -> U + Send + Sync + 'static) -> Dataset<U> {
        self.and_then(move |element| Ok(f(element)))
    }

    /// `f` of each element, or an `Err` item where it fails. An error of another type becomes the
    /// `source` of one of kind [`Value`](ErrorKind::Value).
    pub fn try_map<U: Send + 'static, F: Into<AnyError>>(
        &self,
        f: impl Fn(E) -> Result<U, F> + Send + Sync + 'static,
    ) -> Dataset<U> {
        self.and_then(move |element| {
            f(element).map_err(|error| adopt_error(ErrorKind::Value, error.into()))
        })
    }

    pub(super) fn and_then<U: Send + 'static>(
        &self,
        f: impl Fn(E) -> Result<U> + Send + Sync + 'static,
    ) -> Dataset<U> {
        let f = Arc::new(f);
        self.step(self.len(), move |input, _| {
            let f = f.clone();
            input.map(move |item| f(item?))
        })
    }

    /// The elements for which `keep` holds.
    pub fn filter(&self, keep: impl Fn(&E) -> bool + Send + Sync + 'static) -> Self {
        let keep = Arc::new(keep);
        self.step(Len::Unknown, move |input, _| {
            let keep = keep.clone();
            input.filter(move |item| item.as_ref().map_or(true, |element| keep(element)))
        })
    }

    /// The elements of the dataset that `f` gives for each element, one dataset after another.
    pub fn flat_map<U: Send + 'static>(
        &self,
        f: impl Fn(E) -> Dataset<U> + Send + Sync + 'static,
    ) -> Dataset<U> {
        self.map(f).step(Len::Unknown, |datasets, pass| {
            let pass = pass.clone();
            datasets.zip(0..).flat_map(move |(dataset, index)| {
                or_error(dataset.map(|dataset| dataset.open(&pass.inner(index))))
            })
        })
    }

    /// This dataset `count` times over, shuffled anew each time. It ends early after a round with no
    /// elements.
    pub fn repeat(&self, count: usize) -> Self {
        self.rounds(count as u64, self.len().map(|len| len.checked_mul(count)))
    }

    /// [`repeat`](Self::repeat) without end.
    pub fn repeat_forever(&self) -> Self {
        self.rounds(u64::MAX, if self.len() > Len::Known(0) { Len::Endless } else { self.len() })
    }

    fn rounds(&self, count: u64, len: Len) -> Self {
        let input = self.clone();
        Self::new(self.lineage(), if count == 0 { Len::Known(0) } else { len }, move |pass| {
            let (input, pass) = (input.clone(), pass.clone());
            let mut rounds = (0..count).map(move |round| input.open(&pass.inner(round)));
            let (mut round, mut fruitful) = (rounds.next(), false);
            iter::from_fn(move || {
                loop {
                    match round.as_mut()?.next() {
                        Some(item) => {
                            fruitful |= item.is_ok();
                            return Some(item);
                        }
                        None if fruitful => (round, fruitful) = (rounds.next(), false),
                        None => return None,
                    }
                }
            })
        })
    }

    /// The first `count` items.
    pub fn take(&self, count: usize) -> Self {
        self.step(self.len().min(Len::Known(count)), move |input, _| input.take(count))
    }

    /// All but the first `count` items. An error among those is still passed on.
    ///
    /// A [`shuffle`](Self::shuffle) before this gives an `Err` item, since other elements would be
    /// left out in each epoch. See [`split`](Self::split).
    pub fn skip(&self, count: usize) -> Self {
        self.dividing((count > 0).then_some("skip")).rest(count)
    }

    /// The first `count` items and the rest, such as the data for training and for validation. No
    /// element is ever in both: a [`shuffle`](Self::shuffle) before this gives an `Err` item.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (training, held_out) = Dataset::range(0..100).shuffle_once(100, 7).split(80);
    /// let batches = training.shuffle(80, 1).batch(16);
    /// assert_eq!((batches.known_len(), held_out.known_len()), (Some(5), Some(20)));
    /// assert!(held_out.epoch(0).flatten().eq(held_out.epoch(3).flatten()));
    /// ```
    #[doc(alias = "train_test_split", alias = "split_dataset")]
    pub fn split(&self, count: usize) -> (Self, Self) {
        let whole = self.dividing(Some("split"));
        (whole.take(count), whole.rest(count))
    }

    fn rest(&self, count: usize) -> Self {
        let len = self.len().map(|len| Some(len.saturating_sub(count)));
        self.positions(len, move |position| position >= count as u64)
    }

    /// This dataset, whose shuffles are told of a `step` that divides it.
    fn dividing(&self, step: Option<&'static str>) -> Self {
        let input = self.clone();
        Self::new(self.lineage(), self.len(), move |pass| input.open(&pass.divided_by(step)))
    }

    /// Every `count`th item, starting at `index`, and every error. An index that is not below the
    /// count gives an `Err` item, and so does a [`shuffle`](Self::shuffle) before this.
    pub fn shard(&self, count: usize, index: usize) -> Self {
        if index >= count {
            let error = Error::new(ErrorKind::Value, "shard", "there is no shard {} among {}");
            return Self::failed(error.number(index).number(count));
        }
        let len = self.len().map(|len| Some(len.saturating_sub(index).div_ceil(count)));
        self.dividing((count > 1).then_some("shard"))
            .positions(len, move |position| position % count as u64 == index as u64)
    }

    /// Errors are never left out, or a file that cannot be opened would pass for a skipped header.
    fn positions(
        &self,
        len: Len,
        keep: impl Fn(u64) -> bool + Copy + Send + Sync + 'static,
    ) -> Self {
        self.step(len, move |input, _| {
            input.zip(0..).filter_map(move |(item, at)| (keep(at) || item.is_err()).then_some(item))
        })
    }

    /// Pairs of this dataset's elements and `other`'s, until either ends.
    pub fn zip<U: Send + 'static>(&self, other: &Dataset<U>) -> Dataset<(E, U)> {
        let (input, other) = (self.clone(), other.clone());
        let mut lineage = self.lineage();
        lineage.depth = lineage.depth.max(other.lineage().depth);
        Dataset::new(lineage, self.len().min(other.len()), move |pass| {
            // Both sides get the same epoch, so equal seeds keep two shuffles in step.
            let (mut left, mut right) = (input.open(pass), other.open(pass));
            iter::from_fn(move || match (left.next()?, right.next()) {
                (Err(error), _) | (_, Some(Err(error))) => Some(Err(error)),
                (Ok(left), right) => Some(right?.map(|right| (left, right))),
            })
        })
    }

    /// This dataset's elements, then `other`'s, which must be of the same type.
    #[doc(alias = "chain")]
    pub fn concatenate<U>(&self, other: &Dataset<U>) -> Self
    where
        U: SameElement<E>,
    {
        let other = U::same(other);
        let len = match other.len() {
            Len::Known(more) => self.len().map(|len| len.checked_add(more)),
            unbounded => unbounded,
        };
        Self::chain(len, [self.clone(), other])
    }

    /// Each element after its position.
    pub fn enumerate(&self) -> Dataset<(i64, E)> {
        self.enumerate_from(0)
    }

    /// [`enumerate`](Self::enumerate), counting from `start`.
    pub fn enumerate_from(&self, start: i64) -> Dataset<(i64, E)> {
        self.step(self.len(), move |input, _| {
            input.zip(0..).map(move |(item, at)| Ok((start.wrapping_add(at), item?)))
        })
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot concatenate a dataset of `{E}` and one of `{Self}`",
    label = "the elements differ",
    note = "`map` one of them first, with `cast` for another element type or `into_shape` for another shape"
)]
pub trait SameElement<E>: Sized {
    fn same(dataset: &Dataset<Self>) -> Dataset<E>;
}

#[diagnostic::do_not_recommend]
impl<E> SameElement<E> for E {
    fn same(dataset: &Dataset<E>) -> Dataset<E> {
        dataset.clone()
    }
}
