//! Datasets of values in memory.

use alloc::vec::Vec;
use core::ops::Range;

use super::dataset::{Dataset, Len};
use super::lengths::{Agree, Lengths};
use super::slices::{Slicer, Slices};
use crate::error::Result;
use crate::storage::sync::Arc;
use crate::structure::Path;

/// # Sources
impl<E: Send + 'static> Dataset<E> {
    /// The slices of `tensors` along the first axis. They share a `Tensor`'s buffer.
    ///
    /// `tensors` is anything that converts to a tensor, a list of tensors, or a tuple, map or derived
    /// struct of those. Static lengths that differ do not compile, and others give an `Err` item.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let images = vec![tensor![[1, 2], [3, 4]], tensor![[5, 6], [7, 8]]];
    /// let (image, label) = Dataset::from_tensor_slices((images, [0.5_f32, 1.5])).first()?;
    /// assert_eq!((image, label.item()), (tensor![[1, 2], [3, 4]], 0.5));
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn from_tensor_slices<X, How>(tensors: X) -> Self
    where
        X: Slices<How, Slice = E>,
        X::Lengths: Agree,
    {
        match measured("from_tensor_slices", tensors) {
            Ok((len, slicer)) => Self::indexed(len, slicer),
            Err(error) => Self::failed(error),
        }
    }

    /// A dataset whose only element is `element`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Dataset::from_tensors(tensor![1, 2]).repeat(3).iter().count(), 3);
    /// ```
    pub fn from_tensors(element: E) -> Self
    where
        E: Clone + Sync,
    {
        Self::from_iter([element])
    }

    /// The items of an iterator, which `generator` makes anew for each epoch. If they are `Result`s,
    /// follow this with `try_map(|item| item)`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let powers = Dataset::from_generator(|| std::iter::successors(Some(1_i32), |n| Some(n * 2)));
    /// assert_eq!(powers.batch(4).first()?, tensor![1, 2, 4, 8]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn from_generator<I>(generator: impl Fn() -> I + Send + Sync + 'static) -> Self
    where
        I: IntoIterator<Item = E, IntoIter: Send + 'static>,
    {
        Self::source(Len::Unknown, move || generator().into_iter().map(Ok))
    }

    fn indexed(len: usize, element: Slicer<E>) -> Self {
        let element = Arc::new(element);
        Self::source(Len::Known(len), move || {
            let element = element.clone();
            (0..len).map(move |index| element.at(index))
        })
    }
}

/// The number of slices of `tensors`, and the way to get each.
pub(super) fn measured<X: Slices<How>, How>(
    operation: &'static str,
    tensors: X,
) -> Result<(usize, Slicer<X::Slice>)> {
    let mut lengths = Lengths::new(operation);
    let slicer = tensors.slicer(&Path::ROOT, &mut lengths)?;
    Ok((lengths.common(), slicer))
}

impl Dataset<i64> {
    /// The numbers of `range`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(Dataset::range(2..5).iter().flatten().eq([2, 3, 4]));
    /// ```
    #[inline]
    pub fn range(range: Range<i64>) -> Self {
        Self::range_by(range.start, range.end, 1)
    }

    /// The numbers from `start` towards `stop`, which is left out, `step` apart. A step of 0 gives
    /// an `Err` item.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(Dataset::range_by(6, 0, -2).iter().flatten().eq([6, 4, 2]));
    /// ```
    #[inline]
    pub fn range_by(start: i64, stop: i64, step: i64) -> Self {
        if step == 0 {
            return Self::refused("range", "the step must not be 0");
        }
        let span = if (step > 0) == (start < stop) { start.abs_diff(stop) } else { 0 };
        let count = span.div_ceil(step.unsigned_abs());
        // The product may wrap, but the sum lies between `start` and `stop`.
        let number = move |index: u64| Ok(start.wrapping_add(step.wrapping_mul(index as i64)));
        let len = usize::try_from(count).map_or(Len::Unknown, Len::Known);
        Self::source(len, move || (0..count).map(number))
    }
}

/// A dataset of these elements, which it keeps and clones.
impl<E: Clone + Send + Sync + 'static> FromIterator<E> for Dataset<E> {
    fn from_iter<I: IntoIterator<Item = E>>(elements: I) -> Self {
        let elements: Vec<E> = elements.into_iter().collect();
        Self::indexed(elements.len(), Slicer::of_list(elements))
    }
}
