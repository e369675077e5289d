//! Tensors whose rows have different lengths.

mod create;
mod dense;
mod display;
mod elementwise;
pub(crate) mod nested;
mod operators;
mod reduce;
pub(crate) mod shape;
mod slice;

use alloc::vec::Vec;
use core::marker::PhantomData;

pub use create::{IntoRagged, literal};
use nested::Nested;
pub use shape::{MaybeRagged, RaggedShape};

use crate::element::{DType, Element};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::sizes::assert_may_become;
use crate::shape::{AlwaysFits, AnyShape, At, Dyn, Position, SameShape, ShapeRepr};
use crate::tensor::{IntoTensor, Tensor};

/// A tensor whose rows have different lengths: flat values, and row splits for each ragged axis.
///
/// Every axis of `S` after the first is ragged unless its size is static, so
/// `shape![Batch, None, 300]` is a batch of sentences with 300 numbers for each word. A result with
/// no ragged axis left is a [`Tensor`]. Cloning shares the values and the splits.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x: Ragged<i32, shape![3, None]> = ragged![[3, 1, 4], [], [5, 9]];
/// assert_eq!(x.row_lengths(), tensor![i64: 3, 0, 2]);
/// assert_eq!((&x * 2).sum(axis![1]), tensor![16, 0, 28]);
/// assert_eq!(x.to_dense(), tensor![[3, 1, 4], [0, 0, 0], [5, 9, 0]]);
/// ```
#[doc(alias = "RaggedTensor")]
#[must_use = "an operation gives a new tensor and leaves its operands as they are"]
#[derive(Clone)]
pub struct Ragged<T: Element, S: RaggedShape> {
    /// Unless `S` is `AnyShape`, exactly the axes up to its last open one have splits.
    nested: Nested<T>,
    shape: PhantomData<S>,
}

impl<T: Element, S: RaggedShape> Ragged<T, S> {
    fn fitted(nested: Nested<T>) -> Self {
        Self { nested, shape: PhantomData }
    }

    pub(crate) fn checked(operation: &'static str, nested: Nested<T>) -> Result<Self> {
        nested.fit(operation, S::DIMS).map(Self::fitted)
    }

    pub(crate) fn nested(&self) -> &Nested<T> {
        &self.nested
    }

    /// The element type as a value.
    #[must_use]
    pub fn dtype(&self) -> DType {
        T::DTYPE
    }

    /// The number of axes.
    #[must_use]
    pub fn rank(&self) -> usize {
        self.nested.rank()
    }

    /// The number of axes that have row splits.
    #[must_use]
    pub fn ragged_rank(&self) -> usize {
        self.nested.depth()
    }

    /// The size of the first axis.
    #[doc(alias = "nrows")]
    #[must_use]
    pub fn row_count(&self) -> usize {
        self.nested.rows()
    }

    /// The sizes of the smallest dense tensor that holds every row.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(*ragged![[1], [2, 3, 4]].bounding_shape(), [2, 3]);
    /// ```
    #[must_use]
    pub fn bounding_shape(&self) -> AnyShape {
        AnyShape::from_sizes(&self.nested.bounding(S::DIMS))
    }

    /// The values of all rows, one after another. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = ragged![[[1], [2, 3]], [[4]]];
    /// assert_eq!(x.flat_values(), tensor![1, 2, 3, 4]);
    /// assert_eq!(x.nested_row_splits()[1], tensor![i64: 0, 1, 3, 4]);
    /// ```
    pub fn flat_values(&self) -> Tensor<T, S::Flat> {
        let values = &self.nested.values;
        or_panic(values.retyped("flat_values")).tracked_as(values)
    }

    /// For each ragged axis, outermost first, where each row starts and where the last ends.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(ragged![[3, 1], [], [4]].nested_row_splits(), [tensor![i64: 0, 2, 2, 3]]);
    /// ```
    #[doc(alias = "row_splits")]
    #[must_use]
    pub fn nested_row_splits(&self) -> Vec<Tensor<i64, (Dyn,)>> {
        let tensor = |splits: &[usize]| splits.iter().map(|&at| at as i64).collect::<Vec<_>>();
        self.nested.splits.iter().map(|splits| tensor(splits).into_tensor()).collect()
    }

    /// The length of each row along axis 1.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(ragged![[3, 1], [], [4]].row_lengths(), tensor![i64: 2, 0, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a rank that is known only at run time is below 2.
    #[fallible]
    pub fn row_lengths(&self) -> Tensor<i64, (<At<0> as Position<S>>::Dim,)>
    where
        At<0>: Position<S>,
        At<1>: Position<S>,
    {
        self.nested.lengths_along(1)?.values.retyped("row_lengths")
    }

    /// The lengths of the rows along any axis, in the shape of the axes before it.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = ragged![[[1], [2, 3]], [[]]];
    /// assert_eq!(x.lengths_along(axis![2]), ragged![i64: [1, 2], [0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn lengths_along<A: shape::AxesBefore<S>>(&self, axis: A) -> MaybeRagged<i64, A::Shape> {
        shape::typed::<_, A::Shape>("row_lengths", self.nested.lengths_along(axis.position())?)
    }

    /// This tensor under a type that says less about its shape, or the same under other names.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let open: Ragged<i32, shape![None, None]> = ragged![[1, 2], [3]].into_shape();
    /// ```
    pub fn into_shape<R: RaggedShape>(self) -> Ragged<T, R>
    where
        S: AlwaysFits<R>,
    {
        or_panic(Ragged::checked("into_shape", self.nested))
    }

    /// This tensor under a type that says more about its shape.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let points = ragged![[[1, 2], [3, 4]], [[5, 6]]].try_into_shape::<shape![2, None, 2]>()?;
    /// assert_eq!(points.sum(axis![1]), tensor![[4, 6], [5, 6]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a row does not have the size that `R` gives. Where none could, that stops the build.
    pub fn try_into_shape<R: RaggedShape>(self) -> Result<Ragged<T, R>> {
        const { assert_may_become(S::DIMS, R::DIMS) };
        Ragged::checked("try_into_shape", self.nested)
    }
}

impl<T: Element> Nested<T> {
    fn lengths_along(&self, position: isize) -> Result<Nested<i64>> {
        let axis = crate::shape::resolve_axis("row_lengths", position, &self.bounding(None))?;
        let Some(level) = axis.checked_sub(1) else {
            return Ok(Nested::dense(&crate::scalar(self.rows() as i64)));
        };
        let Some(splits) = self.splits.get(level) else {
            let (before, rest) = self.values.shape().split_at(axis - self.depth());
            return Ok(self.with_values(Tensor::filled("row_lengths", before, rest[0] as i64)?));
        };
        let lengths: Vec<i64> = nested::lengths(splits).map(|length| length as i64).collect();
        Ok(Nested { splits: self.splits[..level].into(), ..Nested::dense(&lengths.into_tensor()) })
    }

    /// An error about this tensor and another, whose shapes fill the template.
    #[cold]
    fn mismatch(&self, other: &Self, operation: &'static str, template: &'static str) -> Error {
        Error::new(ErrorKind::Shape, operation, template)
            .shape(&self.printable())
            .shape(&other.printable())
    }
}

/// Ragged tensors are equal when the lengths of all their rows and all their elements are.
impl<T: Element, S: RaggedShape + SameShape<R>, R: RaggedShape> PartialEq<Ragged<T, R>>
    for Ragged<T, S>
{
    fn eq(&self, other: &Ragged<T, R>) -> bool {
        let depth = self.ragged_rank().max(other.ragged_rank());
        self.rank() == other.rank() && {
            let [a, b] = [&self.nested, &other.nested].map(|x| or_panic(x.clone().deepened(depth)));
            a.splits == b.splits && a.values == b.values
        }
    }
}

impl<T: Element + Eq, S: RaggedShape> Eq for Ragged<T, S> {}
