//! To and from dense tensors.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{Indices, Sparse};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::{AxisVec, Output};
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

    /// Fills `out`, the dense tensor, part by part with the `background` from a place on, and lets each entry
    /// `change` its element. Entries in order find theirs still in the cache. Says whether the places ascend.
    pub(super) fn fill_around<T>(
        &self,
        out: &mut Output<'_, T>,
        background: impl Fn(&mut Output<'_, T>, usize),
        change: impl Fn(&mut T, usize),
    ) -> bool {
        #[inline(always)]
        fn fill<T>(
            out: &mut Output<'_, T>,
            places: impl Iterator<Item = usize>,
            background: impl Fn(&mut Output<'_, T>, usize),
            change: impl Fn(&mut T, usize),
        ) -> bool {
            const PART: usize = 2048;
            let (mut places, mut next, mut ascends) = (places.enumerate(), 0, true);
            let mut waiting = places.next();
            while out.remaining() > 0 {
                let start = out.written().len();
                out.part(PART.min(out.remaining()), |out| background(out, start));
                let dense = out.written();
                while let Some((entry, place)) = waiting.filter(|&(_, place)| place < dense.len()) {
                    change(&mut dense[place], entry);
                    (ascends, next, waiting) =
                        (ascends & (place >= next), place + 1, places.next());
                }
            }
            ascends
        }

        match *self.sizes {
            [_, columns] => {
                let place = |&[row, column]: &[i64; 2]| row as usize * columns + column as usize;
                fill(out, self.flat().as_chunks().0.iter().map(place), background, change)
            }
            _ => fill(out, self.places().unwrap_or_default().into_iter(), background, change),
        }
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
        match self.spread(default) {
            Ok((dense, true)) => Ok(dense),
            outcome => self.indices.check_order().and(outcome).map(|(dense, _)| dense),
        }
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
        Ok(self.spread(default)?.0)
    }

    /// The dense tensor with each value at its place, and whether the places ascend.
    fn spread(&self, default: T) -> Result<(Tensor<T, S>, bool)> {
        let (values, mut ascends) = (&*self.value_slice(), false);
        let mut result = Tensor::build("to_dense", self.shape(), |out| {
            ascends = self.indices.fill_around(
                out,
                |out, _| _ = out.fill(default.clone()),
                |element, entry| element.clone_from(&values[entry]),
            );
        })?;
        // Of the entries that repeat an index, only the last is in the result.
        let sources = || {
            let mut sources = alloc::vec![None; self.shape().iter().product()];
            let places = self.indices.places().unwrap_or_default();
            places.iter().enumerate().for_each(|(entry, &at)| sources[at] = Some(entry));
            sources
        };
        record!(result = Segments::picking("making a sparse tensor dense", sources()), self.values);
        Ok((result, ascends))
    }
}
