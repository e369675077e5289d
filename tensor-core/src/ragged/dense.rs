//! Padding to a dense tensor, and back.

use alloc::vec::Vec;

use super::nested::{Nested, spans, splits_of};
use super::{Ragged, RaggedShape};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::row_major;
use crate::ops::pad::shape::SameRank;
use crate::shape::{AnyShape, At, Dyn, IntoShape, Position, SameShape, Shape, ShapeRepr};
use crate::tensor::{IntoTensor, Tensor, lend, record};

impl<T: Element, S: RaggedShape> Ragged<T, S> {
    /// A dense tensor with every row padded to the longest by zeros, `false` or empty strings.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(ragged![[1, 2], [3]].to_dense(), tensor![[1, 2], [3, 0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[doc(alias = "to_tensor")]
    #[fallible]
    pub fn to_dense(&self) -> Tensor<T, S> {
        self.try_to_dense_or(T::default())
    }

    /// A dense tensor with every row padded to the longest by `padding`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(ragged![[1, 2], [3]].to_dense_or(-1), tensor![[1, 2], [3, -1]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn to_dense_or(&self, padding: T) -> Tensor<T, S> {
        self.padded(padding, &self.nested.bounding(S::DIMS))
    }

    /// A dense tensor of these sizes, to which each axis is padded or cut.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x: Tensor<i32, shape![2, 2]> = ragged![[1, 2, 3], [4]].to_dense_of(0, dims![2, 2]);
    /// assert_eq!(x, tensor![[1, 2], [4, 0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a rank that is known only at run time differs, or the result does not fit in memory.
    #[fallible]
    pub fn to_dense_of<D>(&self, padding: T, dims: D) -> Tensor<T, D::Shape>
    where
        D: IntoShape<Shape: PadsTo<S>>,
    {
        self.padded(padding, &dims.into_shape().to_sizes())
    }

    fn padded<R: Shape>(&self, padding: T, sizes: &[usize]) -> Result<Tensor<T, R>> {
        let dense = self.nested.padded(padding, sizes)?;
        Ok(dense.retyped("to_dense")?.tracked_as(&dense))
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot pad a ragged tensor of shape `{S}` to shape `{Self}`: their ranks differ"
)]
pub trait PadsTo<S> {}

#[diagnostic::do_not_recommend]
impl<R: SameRank<S>, S> PadsTo<S> for R {}

/// The dense tensor `D` with its second axis ragged.
type Unpadded<T, D> = <At<1> as Position<<D as IntoTensor<T>>::Shape>>::With<Dyn>;

// On one shape, so that `Ragged::from_padded(..)` needs no annotation.
impl<T: Element> Ragged<T, AnyShape> {
    /// The rows of `dense` without the `padding` at their ends: the inverse of
    /// [`to_dense_or`](Self::to_dense_or). Axis 1 is trimmed, and so is every later `None` axis.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Ragged::from_padded([[1, 0, 2], [3, 0, 0]], 0)?, ragged![[1, 0, 2], [3]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a rank that is known only at run time is below 2, or there are too many rows to list.
    #[doc(alias = "from_tensor")]
    pub fn from_padded<D: IntoTensor<T>>(dense: D, padding: T) -> Result<Ragged<T, Unpadded<T, D>>>
    where
        At<1>: Position<D::Shape, With<Dyn>: RaggedShape>,
    {
        const OPERATION: &str = "from_padded";
        lend!(dense);
        let dims = Unpadded::<T, D>::DIMS;
        let mut nested = Nested::dense(dense).with_rows(OPERATION)?.fit(OPERATION, dims)?;
        let inner: usize = nested.inner().iter().product();
        let values = nested.values.elements_in_order();
        let is_padding = |row: usize| values[row * inner..][..inner].iter().all(|x| *x == padding);
        let mut blank: Vec<bool> = (0..nested.flat_rows()).map(is_padding).collect();
        let mut kept = Vec::new();
        for splits in nested.splits.iter().rev() {
            let last =
                |span: core::ops::Range<usize>| blank[span].iter().rposition(|blank: &bool| !blank);
            let lengths: Vec<usize> =
                spans(splits).map(|span| last(span).map_or(0, |at| at + 1)).collect();
            blank = lengths.iter().map(|&length| length == 0).collect();
            kept.insert(0, lengths);
        }
        let is_static = |axis: usize| dims.is_some_and(|dims| dims[axis].size.is_some());
        nested = nested.trimmed(|level, row| (!is_static(level + 1)).then(|| kept[level][row]))?;
        Ragged::checked(OPERATION, nested)
    }

    /// The first `lengths[i]` items of each row `i` of `dense`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Ragged::from_prefixes([[1, 0], [3, 0]], [2, 0])?, ragged![[1, 0], []]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless there is one length for each row, from 0 to the size of axis 1.
    #[doc(alias = "from_tensor")]
    pub fn from_prefixes<D: IntoTensor<T>, L: IntoTensor<i64>>(
        dense: D,
        lengths: L,
    ) -> Result<Ragged<T, Unpadded<T, D>>>
    where
        At<0>: Position<D::Shape>,
        At<1>: Position<D::Shape, With<Dyn>: RaggedShape>,
        L::Shape: SameShape<(<At<0> as Position<D::Shape>>::Dim,)>,
    {
        const OPERATION: &str = "from_prefixes";
        lend!(dense, lengths);
        let nested = Nested::dense(dense).with_rows(OPERATION)?;
        if lengths.sizes() != [nested.rows()] {
            let template = "shape [] needs one length for each row, but they have shape []";
            return Err(Error::new(ErrorKind::Shape, OPERATION, template)
                .shape(dense.sizes())
                .shape(lengths.sizes()));
        }
        let (lengths, width) = (lengths.to_vec(), dense.sizes()[1]);
        if let Some(row) = lengths.iter().position(|n| !(0..=width as i64).contains(n)) {
            let template = "the length {} of row {} is not from 0 to {}";
            return Err(Error::new(ErrorKind::Value, OPERATION, template)
                .number(lengths[row])
                .number(row)
                .number(width));
        }
        Ragged::checked(OPERATION, nested.trimmed(|_, row| Some(lengths[row] as usize))?)
    }
}

impl<T: Element> Nested<T> {
    fn with_rows(self, operation: &'static str) -> Result<Self> {
        crate::shape::resolve_axis(operation, 1, self.values.sizes())?;
        self.deepened(1)
    }

    /// Cuts each row to `length(level, row)`, where that gives one.
    fn trimmed(&self, length: impl Fn(usize, usize) -> Option<usize>) -> Result<Self> {
        let (mut rows, mut trimmed): (Vec<usize>, _) = ((0..self.rows()).collect(), Vec::new());
        for (level, splits) in self.splits.iter().enumerate() {
            let span = |&row: &usize| {
                splits[row]..length(level, row).map_or(splits[row + 1], |n| splits[row] + n)
            };
            trimmed.push(splits_of(rows.iter().map(|row| span(row).len())));
            rows = rows.iter().flat_map(span).collect();
        }
        Ok(Self { splits: trimmed, values: self.values_at(&rows)? })
    }

    fn padded(&self, padding: T, sizes: &[usize]) -> Result<Tensor<T, AnyShape>> {
        if sizes.len() != self.rank() {
            let template = "cannot pad shape [] to shape []: their ranks differ";
            return Err(Error::new(ErrorKind::Shape, "to_dense", template)
                .shape(&self.printable())
                .shape(sizes));
        }
        if self.depth() == 0 && sizes == self.values.shape() {
            return Ok(self.values.clone());
        }
        // Dense axes that keep their size are copied as whole blocks.
        let same = self.inner().iter().rev().zip(sizes.iter().rev()).take_while(|(a, b)| a == b);
        let source = self.clone().deepened(self.rank() - 1 - same.count())?;
        let values = source.values.elements_in_order();
        let mut strides = AxisVec::filled(0, sizes.len());
        row_major(sizes, &mut strides);
        let mut result = Tensor::build("to_dense", sizes, |out| {
            let dense = out.fill(padding);
            if !dense.is_empty() {
                place(dense, &strides, &source.splits, 0..source.rows(), &values);
            }
        })?;
        let sources = || {
            let mut sources = alloc::vec![None; sizes.iter().product()];
            let own: Vec<_> = (0..values.len()).map(Some).collect();
            if !sources.is_empty() {
                place(&mut sources, &strides, &source.splits, 0..source.rows(), &own);
            }
            sources
        };
        record!(result = Segments::picking("padding a ragged tensor", sources()), self.values);
        Ok(result)
    }
}

/// Copies the `items` of one row to the front of `dense`, as far as they fit.
fn place<T: Clone>(
    dense: &mut [T],
    strides: &[isize],
    splits: &[super::nested::Splits],
    items: core::ops::Range<usize>,
    values: &[T],
) {
    let stride = strides[0] as usize;
    let Some((outer, rest)) = splits.split_first() else {
        let len = dense.len().min(items.len() * stride);
        return dense[..len].clone_from_slice(&values[items.start * stride..][..len]);
    };
    for (part, item) in dense.chunks_mut(stride).zip(items) {
        place(part, &strides[1..], rest, outer[item]..outer[item + 1], values);
    }
}
