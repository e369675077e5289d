//! To and from dense tensors.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::order::ascend;
use super::{Indices, Sparse};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::AxisVec;
use crate::shape::Shape;
use crate::tensor::{IntoTensor, Tensor, lend, record};

impl Indices {
    /// The indices of the elements at these places in row-major order.
    #[inline]
    fn of_places(places: &[usize], sizes: &[usize]) -> Self {
        let mut flat = alloc::vec![0; places.len() * sizes.len()];
        for (index, &place) in flat.chunks_mut(sizes.len().max(1)).zip(places) {
            let mut rest = place;
            for (at, size) in index.iter_mut().zip(sizes).rev() {
                (*at, rest) = ((rest % size) as i64, rest / size);
            }
        }
        Self::trusted(flat, places.len(), sizes)
    }

    /// Where each entry lies in row-major order, unless the dense tensor has too many elements to count.
    #[inline]
    pub(super) fn places(&self) -> Option<Vec<usize>> {
        self.places_without(&AxisVec::filled(false, self.sizes.len()))
    }

    /// The same in a tensor that lacks the flagged axes.
    #[inline]
    pub(super) fn places_without(&self, dropped: &[bool]) -> Option<Vec<usize>> {
        let (mut strides, mut len) = (AxisVec::filled(0, dropped.len()), 1_usize);
        for axis in (0..dropped.len()).rev().filter(|&axis| !dropped[axis]) {
            (strides[axis], len) = (len, len.checked_mul(self.sizes[axis].max(1))?);
        }
        let place = |index: &[i64]| {
            index.iter().zip(&*strides).map(|(&at, stride)| at as usize * stride).sum()
        };
        Some(match *strides {
            [down, across] => {
                let indices = self.flat().as_chunks().0.iter();
                indices
                    .map(|&[row, column]| row as usize * down + column as usize * across)
                    .collect()
            }
            _ => self.iter().map(place).collect(),
        })
    }

    #[inline]
    fn check_order(&self) -> Result<()> {
        for (before, (previous, index)) in self.iter().zip(self.iter().skip(1)).enumerate() {
            let template = match previous.cmp(index) {
                Ordering::Less => continue,
                Ordering::Equal => "entry {} repeats index []; `coalesce` adds repeated entries up",
                Ordering::Greater => "entry {} with index [] is out of order; `reorder` sorts them",
            };
            return Err(Error::new(ErrorKind::Index, "to_dense", template)
                .number(before + 1)
                .shape(index));
        }
        Ok(())
    }
}

impl<T: Element, S: Shape> Sparse<T, S> {
    /// The elements of `dense` that are not zero, `false` or empty, in row-major order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::from_dense([[0, 5], [7, 0]]);
    /// assert_eq!(x.indices(), tensor![i64: [0, 1], [1, 0]]);
    /// assert_eq!(x.values(), tensor![5, 7]);
    /// ```
    pub fn from_dense(dense: impl IntoTensor<T, Shape = S>) -> Self {
        lend!(dense);
        let (elements, zero) = (dense.elements_in_order(), T::default());
        let places: Vec<usize> = (0..elements.len()).filter(|&at| elements[at] != zero).collect();
        let mut values =
            places.iter().map(|&at| elements[at].clone()).collect::<Vec<_>>().into_tensor();
        record!(
            values = Segments::picking("making a tensor sparse", places.iter().copied()),
            dense
        );
        or_panic(Self::assemble("from_dense", Indices::of_places(&places, dense.shape()), values))
    }

    /// The dense tensor, with zero, `false` or an empty string where there is no entry.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Sparse::new([[1]], [5], dims![3])?.to_dense(), tensor![0, 5, 0]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the indices are out of order or repeat, or the result does not fit in memory.
    #[fallible]
    pub fn to_dense(&self) -> Tensor<T, S> {
        self.try_to_dense_or(T::default())
    }

    /// The dense tensor, with `default` where there is no entry.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::new([[2], [0]], [5, 7], dims![3])?;
    /// assert!(x.try_to_dense_or(-1).is_err());
    /// assert_eq!(x.reorder().to_dense_or(-1), tensor![7, -1, 5]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the indices are out of order or repeat, or the result does not fit in memory.
    #[fallible]
    pub fn to_dense_or(&self, default: T) -> Tensor<T, S> {
        let places = self.indices.places();
        if !places.as_ref().is_some_and(|places| ascend(places)) {
            self.indices.check_order()?;
        }
        self.spread(&places.unwrap_or_default(), default)
    }

    /// [`to_dense_or`](Self::to_dense_or) for indices in any order. Of repeated ones, the last wins.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::new([[2], [0], [2]], [4, 7, 5], dims![3])?;
    /// assert_eq!(x.to_dense_unordered(-1), tensor![7, -1, 5]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the result does not fit in memory.
    #[doc(alias = "validate_indices")]
    #[fallible]
    pub fn to_dense_unordered(&self, default: T) -> Tensor<T, S> {
        self.spread(&self.indices.places().unwrap_or_default(), default)
    }

    /// The dense tensor with each value at its place. One too large to have places is refused.
    fn spread(&self, places: &[usize], default: T) -> Result<Tensor<T, S>> {
        let mut result = Tensor::build("to_dense", self.shape(), |out| {
            let dense = out.fill(default);
            for (&place, value) in places.iter().zip(&*self.value_slice()) {
                dense[place] = value.clone();
            }
        })?;
        // Of the entries that repeat an index, only the last is in the result.
        let sources = || {
            let mut sources = alloc::vec![None; self.shape().iter().product()];
            places.iter().enumerate().for_each(|(entry, &at)| sources[at] = Some(entry));
            sources
        };
        record!(result = Segments::picking("making a sparse tensor dense", sources()), self.values);
        Ok(result)
    }
}
