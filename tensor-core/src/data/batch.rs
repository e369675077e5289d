//! Steps that add and remove a first axis.

use alloc::vec::Vec;
use core::{iter, mem};

use super::combine::Combine;
use super::dataset::{Dataset, Len};
use super::lengths::Agree;
use super::pad::NoPad;
use super::slices::Slices;
use super::sources::measured;
use crate::shape::plumbing::Name;
use crate::shape::{Const, Dim, Dyn, Named, Sealed};
use crate::structure::Path;

/// The type of a batch of elements `E`, whose first axis is the dim `B`.
pub type Batched<E, B = Dyn> = <E as Combine<B>>::Output;

/// A batch size that gives a static axis, because a last batch that falls short is dropped.
/// Write `batch(Exactly::<32>)`.
#[doc(alias = "drop_remainder")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Exactly<const N: usize>;

/// A run-time batch size with which a last batch that falls short is dropped. Its axis is `None`.
#[derive(Clone, Copy, Debug)]
pub struct DropRemainder(pub usize);

/// The size of a batch: a `usize`, which gives a `None` axis; a run-time named dim such as
/// `Batch::new(32)`, which gives that dim; [`Exactly`]; or [`DropRemainder`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a batch size",
    note = "write a `usize` for a `None` axis, or `Exactly::<32>` for a static one with no remainder"
)]
pub trait BatchSize: Sealed {
    /// The dim of the new axis.
    type Dim: Dim;

    #[doc(hidden)]
    const FULL_ONLY: bool = false;

    #[doc(hidden)]
    fn get(self) -> usize;
}

#[diagnostic::do_not_recommend]
impl BatchSize for usize {
    type Dim = Dyn;

    #[inline]
    fn get(self) -> usize {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<N: Name<Size = Dyn>> BatchSize for Named<N> {
    type Dim = Self;

    fn get(self) -> usize {
        self.size()
    }
}

impl<const N: usize> Sealed for Exactly<N> {}

#[diagnostic::do_not_recommend]
impl<const N: usize> BatchSize for Exactly<N> {
    type Dim = Const<N>;
    const FULL_ONLY: bool = true;

    fn get(self) -> usize {
        const { assert!(N > 0, "batch: the size must be at least 1") };
        N
    }
}

impl Sealed for DropRemainder {}

#[diagnostic::do_not_recommend]
impl BatchSize for DropRemainder {
    type Dim = Dyn;
    const FULL_ONLY: bool = true;

    #[inline]
    fn get(self) -> usize {
        self.0
    }
}

/// # Batches
impl<E: Send + 'static> Dataset<E> {
    /// Stacks each `size` elements along a new first axis, part by part. Plain numbers become tensors.
    ///
    /// A batch whose tensors differ in shape is an `Err` item, and so is a size of 0.
    ///
    /// ```
    /// use tensor_core::{data::Exactly, prelude::*};
    ///
    /// let open: Dataset<Tensor<i64, shape![None]>> = Dataset::range(0..5).batch(2);
    /// let full: Dataset<Tensor<i64, shape![2]>> = Dataset::range(0..5).batch(Exactly::<2>);
    /// assert_eq!((open.iter().count(), full.iter().count()), (3, 2));
    /// ```
    pub fn batch<B: BatchSize>(&self, size: B) -> Dataset<Batched<E, B::Dim>>
    where
        E: Combine<B::Dim>,
    {
        self.padded_batch(size, NoPad)
    }

    /// Like [`batch`](Self::batch), with each tensor padded at the end of its axes as a
    /// [`Pad`](super::Pad) says.
    ///
    /// ```
    /// use tensor_core::{data::Pad, prelude::*};
    ///
    /// let tokens = Dataset::from_iter([vec![7], vec![8, 9]]);
    /// assert_eq!(tokens.padded_batch(2, Pad::with(-1)).first()?, tensor![[7, -1], [8, 9]]);
    ///
    /// let fixed: Tensor<i32, shape![None, 3]> =
    ///     tokens.padded_batch(2, Pad::zeros().to(dims![3])).first()?;
    /// assert_eq!(fixed, tensor![[7, 0, 0], [8, 9, 0]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn padded_batch<B: BatchSize, P: Send + Sync + 'static>(
        &self,
        size: B,
        padding: P,
    ) -> Dataset<<E as Combine<B::Dim, P>>::Output>
    where
        E: Combine<B::Dim, P>,
    {
        self.groups(size.get(), B::FULL_ONLY)
            .and_then(move |elements| E::combine(elements, &Path::ROOT, &padding))
    }

    fn groups(&self, size: usize, full_only: bool) -> Dataset<Vec<E>> {
        /// A huge size means "everything", and must not be allocated up front.
        const MAX_RESERVED: usize = 4096;
        if size == 0 {
            return Dataset::refused("batch", "the size must be at least 1");
        }
        let len =
            self.len().map(|len| Some(if full_only { len / size } else { len.div_ceil(size) }));
        self.step(len, move |mut input, _| {
            let mut group = Vec::new();
            iter::from_fn(move || {
                if group.is_empty() {
                    group.reserve(size.min(MAX_RESERVED));
                }
                while group.len() < size {
                    match input.next() {
                        Some(Ok(element)) => group.push(element),
                        Some(Err(error)) => return Some(Err(error)),
                        None if full_only || group.is_empty() => return None,
                        None => break,
                    }
                }
                Some(Ok(mem::take(&mut group)))
            })
        })
    }

    /// The slices of each element along its first axis.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let rows = Dataset::from_tensors(tensor![[1, 2], [3, 4]]).unbatch();
    /// assert_eq!(rows.skip(1).first()?, tensor![3, 4]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn unbatch<How>(&self) -> Dataset<E::Slice>
    where
        E: Slices<How>,
        E::Lengths: Agree,
    {
        self.step(Len::Unknown, |input, _| {
            input.flat_map(|batch| {
                super::steps::or_error(batch.and_then(|batch| {
                    let (len, slicer) = measured("unbatch", batch)?;
                    Ok((0..len).map(move |index| slicer.at(index)))
                }))
            })
        })
    }
}
