//! Tensors that hold only some of their elements.

mod arithmetic;
mod dense;
mod matmul;
mod order;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

use crate::element::{DType, Element};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::Output;
use crate::shape::sizes::{check_fit, too_large};
use crate::shape::{
    AlwaysFits, AnyShape, Const, Dyn, IntoShape, SameShape, Shape, ShapeParts, ShapeRepr,
};
use crate::tensor::{IntoTensor, Tensor, lend};

/// A tensor of shape `S` that holds only some entries, each an index and a value. The rest is zero.
///
/// The cost of an operation follows the number of entries, not the shape. Indices are always in
/// range. They may be in any order and repeat, which only [`to_dense`](Self::to_dense) refuses;
/// sums and products add repeated entries up. Cloning shares the indices and the values.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x: Sparse<f32, shape![2, 3]> = Sparse::new([[0, 1], [1, 2]], [5.0, 7.0], dims![2, 3])?;
/// assert_eq!(x.to_dense(), tensor![[0.0, 5.0, 0.0], [0.0, 0.0, 7.0]]);
/// assert_eq!(x.matmul([1.0, 10.0, 100.0]), tensor![50.0, 700.0]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[doc(alias = "SparseTensor")]
#[must_use = "an operation gives a new tensor and leaves its operands as they are"]
#[derive(Clone)]
pub struct Sparse<T: Element, S: Shape> {
    indices: Indices,
    values: Tensor<T, (Dyn,)>,
    shape: core::marker::PhantomData<S>,
}

/// Where the entries are. Apart from the values, so that work on it is compiled once.
#[derive(Clone, PartialEq)]
struct Indices {
    /// One row for each entry, contiguous and in range of `sizes`.
    table: Tensor<i64, (Dyn, Dyn)>,
    sizes: AnyShape,
}

impl Indices {
    /// `flat` holds `count` indices that are known to be in range.
    #[inline]
    fn trusted(flat: Vec<i64>, count: usize, sizes: &[usize]) -> Self {
        let table = or_panic(Tensor::adopt("sparse", &[count, sizes.len()], flat.into()));
        Self { table, sizes: AnyShape::from_sizes(sizes) }
    }

    /// `count` indices that `fill` writes, and that are known to be in range.
    #[inline]
    fn built(count: usize, sizes: &[usize], fill: impl FnOnce(&mut Output<'_, i64>)) -> Self {
        let table = or_panic(Tensor::build("sparse", &[count, sizes.len()], fill));
        Self { table, sizes: AnyShape::from_sizes(sizes) }
    }

    #[inline]
    fn checked(flat: Vec<i64>, count: usize, sizes: &[usize]) -> Result<Self> {
        if sizes.iter().any(|&size| i64::try_from(size).is_err()) {
            return Err(too_large("Sparse::new", sizes));
        }
        let indices = Self::trusted(flat, count, sizes);
        let inside = |(&at, &size): (&i64, &usize)| (0..size as i64).contains(&at);
        if let Some(entry) = indices.iter().position(|index| !index.iter().zip(sizes).all(inside)) {
            let template = "entry {} has index [], which is out of range for shape []";
            return Err(Error::new(ErrorKind::Index, "Sparse::new", template)
                .number(entry)
                .shape(indices.get(entry))
                .shape(sizes));
        }
        Ok(indices)
    }

    #[inline]
    fn count(&self) -> usize {
        self.table.sizes()[0]
    }

    #[inline]
    fn flat(&self) -> &[i64] {
        self.table.strided().as_slice().expect("the table is contiguous")
    }

    #[inline]
    fn get(&self, entry: usize) -> &[i64] {
        &self.flat()[entry * self.sizes.len()..][..self.sizes.len()]
    }

    #[inline]
    fn iter(&self) -> impl ExactSizeIterator<Item = &[i64]> + Clone {
        let (flat, rank) = (self.flat(), self.sizes.len());
        (0..self.count()).map(move |entry| &flat[entry * rank..][..rank])
    }
}

/// The shapes of a table of indices and a list of values that go with the dense shape `S`.
#[diagnostic::on_unimplemented(
    message = "indices of shape `{Self}` and values of shape `{Values}` do not make a sparse tensor of shape `{S}`",
    note = "n entries of a tensor of rank r need indices of shape [n, r] and values of shape [n]"
)]
pub trait IndicesFor<Values, S> {}

#[diagnostic::do_not_recommend]
impl<I, V: Shape + SameShape<(Dyn,)>, S: Shape> IndicesFor<V, S> for I where
    I: SameShape<(<V as ShapeParts>::Last, S::Rank)>
{
}

impl<T: Element, S: Shape> Sparse<T, S> {
    /// A tensor of sizes `dims` with `values[i]` at `indices[i]`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::new([[0, 1], [1, 0]], [5, 7], dims![2, 2])?;
    /// assert_eq!(x.to_dense(), tensor![[0, 5], [7, 0]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an index is out of range, naming the entry, or if run-time sizes do not go together.
    pub fn new<I: IntoTensor<i64>, V: IntoTensor<T>>(
        indices: I,
        values: V,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<Self>
    where
        I::Shape: IndicesFor<V::Shape, S>,
    {
        lend!(indices, values);
        let sizes = dims.into_shape().to_sizes();
        match (indices.sizes(), values.sizes()) {
            (&[count, rank], &[len]) if count == len && rank == sizes.len() => {
                let indices = Indices::checked(indices.to_vec(), count, &sizes)?;
                let values = values.to_tensor();
                Self::assemble(
                    "Sparse::new",
                    indices,
                    values.retyped("Sparse::new")?.tracked_as(&values),
                )
            }
            (indices, values) => {
                let template =
                    "indices of shape [] and values of shape [] do not make a tensor of shape []";
                Err(Error::new(ErrorKind::Shape, "Sparse::new", template)
                    .shape(indices)
                    .shape(values)
                    .shape(&sizes))
            }
        }
    }

    /// A tensor of sizes `dims` with these pairs of an index and a value.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let n = 1_000_000;
    /// let corners = Sparse::from_entries([([0, 0], 1.0), ([n - 1, n - 1], 2.0)], dims![n, n])?;
    /// assert_eq!(corners.sum(..).item(), 3.0);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an index is out of range, naming the entry, or a run-time rank is not `RANK`.
    pub fn from_entries<const RANK: usize>(
        entries: impl IntoIterator<Item = ([usize; RANK], T)>,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<Self>
    where
        (Dyn, Const<RANK>): IndicesFor<(Dyn,), S>,
    {
        let (mut flat, mut values) = (Vec::new(), Vec::new());
        for (index, value) in entries {
            flat.extend(index.map(|at| i64::try_from(at).unwrap_or(i64::MAX)));
            values.push(value);
        }
        Self::new(Tensor::from_vec(flat, (values.len(), Const::<RANK>))?, values, dims)
    }

    fn assemble(
        operation: &'static str,
        indices: Indices,
        values: Tensor<T, (Dyn,)>,
    ) -> Result<Self> {
        check_fit(operation, S::DIMS, &indices.sizes)?;
        Ok(Self { indices, values, shape: core::marker::PhantomData })
    }

    /// `flat` has the index of each value, one after another.
    pub(crate) fn from_parts(
        operation: &'static str,
        flat: Vec<i64>,
        values: Vec<T>,
        sizes: &[usize],
    ) -> Result<Self> {
        let indices = Indices::checked(flat, values.len(), sizes)?;
        Self::assemble(operation, indices, values.into_tensor())
    }

    pub(crate) fn index_of(&self, entry: usize) -> &[i64] {
        self.indices.get(entry)
    }

    fn value_slice(&self) -> Cow<'_, [T]> {
        self.values.elements_in_order()
    }

    /// The element type as a value.
    #[must_use]
    pub fn dtype(&self) -> DType {
        T::DTYPE
    }

    /// The number of axes.
    #[must_use]
    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The size of each axis.
    #[doc(alias = "dense_shape")]
    #[must_use]
    pub fn shape(&self) -> &[usize] {
        &self.indices.sizes
    }

    /// The shape as a value: a tuple of dims that keep their types.
    #[must_use]
    pub fn dims(&self) -> S {
        S::from_sizes(self.shape())
    }

    /// The number of entries.
    #[doc(alias = "nnz")]
    #[must_use]
    pub fn entry_count(&self) -> usize {
        self.indices.count()
    }

    /// One row for each entry, with its position on each axis. Nothing is copied.
    pub fn indices(&self) -> Tensor<i64, (Dyn, Dyn)> {
        self.indices.table.clone()
    }

    /// The value of each entry. Nothing is copied.
    pub fn values(&self) -> Tensor<T, (Dyn,)> {
        self.values.clone()
    }

    /// This tensor under a type that says less about its shape, or the same under other names.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let open: Sparse<i32, shape![None, 2]> = Sparse::from_dense([[0, 5]]).into_shape();
    /// ```
    pub fn into_shape<R: Shape>(self) -> Sparse<T, R>
    where
        S: AlwaysFits<R>,
    {
        or_panic(Sparse::assemble("into_shape", self.indices, self.values))
    }

    /// This tensor under a type that says more about its shape.
    ///
    /// # Errors
    ///
    /// If its sizes do not fit `R`. Where no tensor of shape `S` could, that stops the build.
    pub fn try_into_shape<R: Shape>(self) -> Result<Sparse<T, R>> {
        const { crate::shape::sizes::assert_may_become(S::DIMS, R::DIMS) };
        Sparse::assemble("try_into_shape", self.indices, self.values)
    }
}

/// Sparse tensors are equal when they have the same sizes, and the same entries in the same order.
impl<T: Element, S: Shape + SameShape<R>, R: Shape> PartialEq<Sparse<T, R>> for Sparse<T, S> {
    fn eq(&self, other: &Sparse<T, R>) -> bool {
        self.indices == other.indices && self.values == other.values
    }
}

impl<T: Element + Eq, S: Shape> Eq for Sparse<T, S> {}

impl<T: Element, S: Shape> fmt::Debug for Sparse<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sparse<{}, {:?}>", T::DTYPE, self.shape())?;
        f.debug_map().entries(self.indices.iter().zip(self.values.to_vec())).finish()
    }
}

/// Prints as TensorFlow does, without the `tf.` prefixes. A precision applies to the values.
impl<T: Element, S: Shape> fmt::Display for Sparse<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SparseTensor(indices={}, values=", self.indices.table)?;
        fmt::Display::fmt(&self.values, f)?;
        let sizes: Vec<i64> = self.shape().iter().map(|&size| size as i64).collect();
        write!(f, ", dense_shape={})", sizes.into_tensor())
    }
}
