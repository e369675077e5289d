//! Flat values and row splits, with no shape in their type.

use alloc::vec::Vec;
use core::ops::Range;

use crate::element::Element;
use crate::error::{Error, ErrorKind, OPEN_SIZE, Result};
use crate::kernels::AxisVec;
use crate::shape::sizes::{printable, too_large};
use crate::shape::{AnyShape, DimInfo, Shape};
use crate::storage::Storage;
use crate::storage::sync::Arc;
use crate::tensor::{Tensor, TensorBase};

/// Where each row starts, and then where the last ends. They start at 0 and never fall.
pub(crate) type Splits = Arc<[usize]>;

/// The most rows that may lead to no element at all. Each takes memory once it is listed, but none
/// in a dense tensor, so a file of a few bytes can claim any number.
const MAX_HOLLOW_ROWS: usize = 1 << 24;

/// The splits of rows with these lengths.
pub(crate) fn splits_of(lengths: impl IntoIterator<Item = usize>) -> Splits {
    let ends = lengths.into_iter().scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    core::iter::once(0).chain(ends).collect::<Vec<_>>().into()
}

#[inline]
pub(crate) fn spans(splits: &[usize]) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    splits.windows(2).map(|pair| pair[0]..pair[1])
}

#[inline]
pub(crate) fn lengths(splits: &[usize]) -> impl ExactSizeIterator<Item = usize> + Clone {
    spans(splits).map(|span| span.len())
}

/// The length that all the rows have, if there are any and they agree.
#[inline]
pub(crate) fn common_length(splits: &[usize]) -> Option<usize> {
    let first = lengths(splits).next()?;
    lengths(splits).all(|length| length == first).then_some(first)
}

/// What a [`Ragged`](super::Ragged) holds. With no splits it is a dense tensor.
#[derive(Clone)]
pub struct Nested<T: Element> {
    /// Entry `i` gives the lengths along axis `i + 1`, and ends at the number of rows of the next.
    pub(crate) splits: Vec<Splits>,
    /// One row for each item of the last splits.
    pub(crate) values: Tensor<T, AnyShape>,
}

impl<T: Element> Nested<T> {
    pub(crate) fn dense<S: Shape, K: Storage>(tensor: &TensorBase<T, S, K>) -> Self {
        Self { splits: Vec::new(), values: tensor.to_tensor().into_shape() }
    }

    /// The number of axes that have splits.
    pub(crate) fn depth(&self) -> usize {
        self.splits.len()
    }

    pub(crate) fn rank(&self) -> usize {
        self.depth() + self.values.rank()
    }

    /// The size of the first axis, or 1 for a scalar.
    pub(crate) fn rows(&self) -> usize {
        self.splits.first().map_or_else(|| self.flat_rows(), |splits| splits.len() - 1)
    }

    pub(crate) fn flat_rows(&self) -> usize {
        self.values.shape().first().copied().unwrap_or(1)
    }

    /// The sizes of the axes after the last that has splits.
    pub(crate) fn inner(&self) -> &[usize] {
        self.values.shape().get(1..).unwrap_or_default()
    }

    /// The smallest dense shape that holds every row, where `dims` does not fix a size.
    pub(crate) fn bounding(&self, dims: Option<&[DimInfo]>) -> AxisVec<usize> {
        let mut sizes: AxisVec<usize> = self.values.shape().into();
        for splits in self.splits.iter().rev() {
            sizes[0] = lengths(splits).max().unwrap_or(0);
            sizes.insert(0, splits.len() - 1);
        }
        for (size, dim) in sizes.iter_mut().zip(dims.unwrap_or_default()) {
            *size = dim.size.unwrap_or(*size);
        }
        sizes
    }

    /// The sizes as an error prints them, with `None` where rows differ.
    pub(crate) fn printable(&self) -> AxisVec<i128> {
        let mut sizes: AxisVec<i128> = self.bounding(None).iter().map(|&n| n as i128).collect();
        for (axis, splits) in self.splits.iter().enumerate() {
            sizes[axis + 1] = common_length(splits).map_or(OPEN_SIZE, |size| size as i128);
        }
        sizes
    }

    /// The same rows around other values, which must be as many.
    pub(crate) fn with_values<U: Element>(&self, values: Tensor<U, AnyShape>) -> Nested<U> {
        Nested { splits: self.splits.clone(), values }
    }

    /// Gives the values other sizes, as a recorded reshape.
    pub(crate) fn reshape_values(&mut self, leading: &[usize], replaced: usize) -> Result<()> {
        let sizes = leading.iter().chain(&self.values.shape()[replaced..]);
        let request = sizes.map(|&size| size as i128).collect();
        self.values = self.values.reshape_to(|| Ok(request))?;
        Ok(())
    }

    fn check_hollow_rows(&self, operation: &'static str) -> Result<()> {
        let sizes = self.values.sizes();
        let Some(empty) = sizes.iter().position(|&size| size == 0) else { return Ok(()) };
        if sizes[..empty].iter().product::<usize>() <= MAX_HOLLOW_ROWS {
            return Ok(());
        }
        let template = "shape [] is empty, and has more than {} rows to list";
        Err(Error::new(ErrorKind::Limit, operation, template).shape(sizes).number(MAX_HOLLOW_ROWS))
    }

    /// Gives splits to dense axes, until `depth` axes have them.
    pub(crate) fn deepened(mut self, depth: usize) -> Result<Self> {
        while self.depth() < depth {
            self.check_hollow_rows("ragged")?;
            let (rows, length) = (self.flat_rows(), self.inner()[0]);
            // A broadcast tensor can have more rows than there is memory to list.
            let mut splits = Vec::new();
            let room = splits.try_reserve_exact(rows + 1);
            room.map_err(|_| too_large("ragged", self.values.sizes()))?;
            splits.extend((0..=rows).map(|row| row * length));
            self.splits.push(splits.into());
            self.reshape_values(&[rows * length], 2)?;
        }
        Ok(self)
    }

    /// Checks the sizes against a shape's type, and gives splits to the axes up to its last open one.
    pub(crate) fn fit(self, operation: &'static str, dims: Option<&[DimInfo]>) -> Result<Self> {
        self.check_hollow_rows(operation)?;
        let Some(dims) = dims else { return Ok(self) };
        let fits = |(axis, dim): (usize, &DimInfo)| {
            dim.size.is_none_or(|size| match axis {
                0 => self.rows() == size,
                _ if axis <= self.depth() => lengths(&self.splits[axis - 1]).all(|n| n == size),
                _ => self.inner()[axis - 1 - self.depth()] == size,
            })
        };
        if dims.len() != self.rank() || !dims.iter().enumerate().all(fits) {
            return Err(Error::new(ErrorKind::Shape, operation, "expected shape [], but found []")
                .shape(&printable(Some(dims)))
                .shape(&self.printable()));
        }
        let depth = dims.iter().rposition(|dim| dim.size.is_none()).unwrap_or(0);
        let mut nested = self.deepened(depth)?;
        while let Some(size) = dims.get(nested.depth()).and_then(|dim| dim.size)
            && let Some(splits) = nested.splits.pop()
        {
            nested.reshape_values(&[splits.len() - 1, size], 1)?;
        }
        Ok(nested)
    }

    /// This tensor with a new last axis, whose rows `splits` cut out of `items`: one for each element.
    pub(crate) fn expanded<U: Element>(&self, splits: Splits, items: Vec<U>) -> Result<Nested<U>> {
        let mut outer = self.clone().deepened(self.rank().saturating_sub(1))?.splits;
        outer.extend((self.rank() > 0).then_some(splits));
        let len = items.len();
        Ok(Nested { splits: outer, values: Tensor::from_vec(items, [len])? })
    }
}
