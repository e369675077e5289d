//! Datasets of datasets.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::iter;

use super::combine::Combine;
use super::dataset::{Dataset, Len};
use super::pad::NoPad;
use super::spec::Leaf;
use crate::error::Result;
use crate::structure::Path;

/// How [`window`](Dataset::window) groups elements. A `usize` converts to `Windowing::new` of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Windowing {
    size: usize,
    shift: usize,
    stride: usize,
    drop_remainder: bool,
}

impl Windowing {
    /// Windows of `size` neighbouring elements, each starting where the last ended.
    #[inline]
    pub fn new(size: usize) -> Self {
        Self { size, shift: size, stride: 1, drop_remainder: false }
    }

    /// Starts each window `shift` elements after the start of the last.
    #[inline]
    pub fn shift(self, shift: usize) -> Self {
        Self { shift, ..self }
    }

    /// Takes every `stride`th element into a window.
    #[inline]
    pub fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Drops the last windows, which fall short of the size.
    #[inline]
    pub fn drop_remainder(self) -> Self {
        Self { drop_remainder: true, ..self }
    }
}

impl From<usize> for Windowing {
    #[inline]
    fn from(size: usize) -> Self {
        Self::new(size)
    }
}

/// Stands for the batch axis in [`Combine`] where parts become datasets instead of tensors.
pub struct AsDatasets;

#[diagnostic::do_not_recommend]
impl<X: Leaf + Clone + Send + Sync + 'static> Combine<AsDatasets> for X {
    type Output = Dataset<X>;

    fn combine(elements: Vec<X>, _: &Path<'_>, _: &NoPad) -> Result<Dataset<X>> {
        Ok(Dataset::from_iter(elements))
    }
}

/// # Windows
impl<E: Send + 'static> Dataset<E> {
    /// Groups of elements, each a dataset. As in a batch, the structure stays outside: a window of
    /// pairs is a pair of datasets. A size, shift or stride of 0 gives an `Err` item.
    ///
    /// ```
    /// use tensor_core::{data::Windowing, prelude::*};
    ///
    /// let windows = Dataset::range(0..5).window(Windowing::new(3).shift(1).drop_remainder());
    /// let table = windows.flat_map(|window| window.batch(3)).batch(3).first()?;
    /// assert_eq!(table, tensor![i64: [0, 1, 2], [1, 2, 3], [2, 3, 4]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn window(&self, window: impl Into<Windowing>) -> Dataset<E::Output>
    where
        E: Combine<AsDatasets> + Clone,
    {
        let Windowing { size, shift, stride, drop_remainder } = window.into();
        if [size, shift, stride].contains(&0) {
            return Dataset::refused("window", "the size, shift and stride must be at least 1");
        }
        let span = (size - 1).saturating_mul(stride).saturating_add(1);
        let least = if drop_remainder { span } else { 1 };
        let len: Len = self.len().map(|len| Some(len.saturating_sub(least - 1).div_ceil(shift)));
        self.step(len, move |mut input, _| {
            let (mut held, mut gap) = (VecDeque::new(), 0);
            iter::from_fn(move || {
                while held.len() < span {
                    match input.next() {
                        Some(Ok(_)) if gap > 0 => gap -= 1,
                        Some(Ok(element)) => held.push_back(element),
                        Some(Err(error)) => return Some(Err(error)),
                        None if held.len() < least => return None,
                        None => break,
                    }
                }
                let elements = held.iter().step_by(stride).cloned().collect();
                gap = shift.saturating_sub(held.len());
                held.drain(..shift - gap);
                Some(E::combine(elements, &Path::ROOT, &NoPad))
            })
        })
    }
}
