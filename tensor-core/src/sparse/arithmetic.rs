//! Adding, scaling and summing.

use alloc::vec::Vec;
use core::ops;

use half::{bf16, f16};
use num_complex::Complex;

use super::{Indices, Sparse};
use crate::element::math::Arithmetic;
use crate::element::{Divisible, Element, Number};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::AxisVec;
use crate::kernels::reduce::{ReduceOp, sum_segments};
use crate::shape::{AxesOf, Dyn, SameShape, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase, record};

impl<T: Element, S: Shape> Sparse<T, S> {
    /// The same indices, with what `f` makes of the values.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::from_dense([0, -3]).map_values(|v| v.abs().cast::<f32>());
    /// assert_eq!(x.to_dense(), tensor![0.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `f` changes the number of values.
    #[track_caller]
    pub fn map_values<U: Element>(
        &self,
        f: impl FnOnce(Tensor<T, (Dyn,)>) -> Tensor<U, (Dyn,)>,
    ) -> Sparse<U, S> {
        or_panic(self.try_map_values(|values| Ok(f(values))))
    }

    /// [`map_values`](Self::map_values) with its error, or that of `f`, returned.
    pub fn try_map_values<U: Element>(
        &self,
        f: impl FnOnce(Tensor<T, (Dyn,)>) -> Result<Tensor<U, (Dyn,)>>,
    ) -> Result<Sparse<U, S>> {
        let values = f(self.values())?;
        if values.sizes() != self.values.sizes() {
            return Err(Error::new(ErrorKind::Shape, "map_values", "{} entries got {} values")
                .number(self.entry_count())
                .number(values.sizes()[0]));
        }
        Sparse::assemble("map_values", self.indices.clone(), values)
    }

    /// `self + other` with its error returned. With a sparse operand, the result has one entry, in
    /// order, for each index of either. With a dense one, it is dense.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (a, b) = (Sparse::from_dense([1, 0, 2]), Sparse::from_dense([0, 0, 5]));
    /// assert_eq!((&a * 10 + &b).to_dense(), tensor![10, 0, 25]);
    /// assert_eq!(&a + tensor![10, 10, 10], tensor![11, 10, 12]);
    /// ```
    ///
    /// # Errors
    ///
    /// If run-time sizes differ; nothing is broadcast.
    pub fn try_add<R: Addend<T, S>>(&self, other: R) -> Result<R::Sum>
    where
        T: Number,
    {
        other.combine(self, false)
    }

    /// `self - other` with its error returned, as [`try_add`](Self::try_add) has it.
    pub fn try_sub<R: Addend<T, S>>(&self, other: R) -> Result<R::Sum>
    where
        T: Number,
    {
        other.combine(self, true)
    }

    fn check_addend(&self, subtract: bool, sizes: &[usize]) -> Result<()> {
        if self.shape() == sizes {
            return Ok(());
        }
        let template =
            "the shapes [] and [] must be the same, since a sparse tensor never broadcasts";
        let operation = if subtract { "sub" } else { "add" };
        Err(Error::new(ErrorKind::Shape, operation, template).shape(self.shape()).shape(sizes))
    }

    /// The sum over `axes`, as a dense tensor.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::from_dense([[1, 0, 2], [0, 0, 4]]);
    /// assert_eq!(x.sum(axis![0]), tensor![1, 0, 6]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated, or the result does not
    /// fit in memory.
    #[doc(alias = "reduce_sum")]
    #[fallible]
    pub fn sum<A: AxesOf<S>>(&self, axes: A) -> Tensor<T, A::Reduced>
    where
        T: Number,
    {
        let (reduced, axes) = self.reduction(axes)?;
        let sizes = Vec::from_iter(axes.iter().map(|axis| axis.map_or(1, |at| self.shape()[at])));
        self.summed(&sizes, &reduced)
    }

    /// The dense tensor in which each value is added at its index, less the `reduced` axes.
    fn summed<R: Shape>(&self, sizes: &[usize], reduced: &[bool]) -> Result<Tensor<T, R>>
    where
        T: Number,
    {
        // Without places, the result is too large to build.
        let targets = || self.indices.places_without(reduced).unwrap_or_default();
        let (values, pairs) = (&self.value_slice(), self.indices.flat().as_chunks::<2>().0);
        let mut result = Tensor::build("sum", sizes, |out| match *reduced {
            [first, second] if first != second => {
                sum_segments(out, values, pairs, |index| index[usize::from(first)] as usize)
            }
            _ => sum_segments(out, values, &targets(), |&at| at),
        })?;
        record!(
            result =
                Segments::reducing("a sum of sparse entries", ReduceOp::Sum, targets().into_iter()),
            self.values
        );
        Ok(result)
    }

    /// The sum over `axes`, as a sparse tensor.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let sums = Sparse::from_dense([[1, 0, 2], [0, 0, 4]]).sum_sparse(axis![0]);
    /// assert_eq!(sums.indices(), tensor![i64: [0], [2]]);
    /// assert_eq!(sums.values(), tensor![1, 6]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "output_is_sparse")]
    #[fallible]
    pub fn sum_sparse<A: AxesOf<S>>(&self, axes: A) -> Sparse<T, A::Reduced>
    where
        T: Number,
    {
        Sparse::coalesced(
            "sum",
            self.indices.with_axes(&self.reduction(axes)?.1).distinct(),
            &self.values,
        )
    }

    /// A flag for each axis that is reduced, and the axis that each of the result's comes from.
    fn reduction<A: AxesOf<S>>(&self, axes: A) -> Result<(AxisVec<bool>, Vec<Option<usize>>)> {
        let mut reduced = AxisVec::filled(false, self.rank());
        axes.mark("sum", self.shape(), &mut reduced)?;
        let left = (0..self.rank()).filter(|&axis| A::KEEP || !reduced[axis]);
        let axes = left.map(|axis| (!reduced[axis]).then_some(axis)).collect();
        Ok((reduced, axes))
    }
}

type Common<S, R> = <S as SameShape<R>>::Output;

/// What can be added to a sparse tensor of elements `T` and shape `S`.
#[diagnostic::on_unimplemented(
    message = "cannot add or subtract a sparse tensor of shape `{S}` and `{Self}`",
    note = "the operand is a sparse or dense tensor of `{T}` with the same shape; nothing is broadcast"
)]
pub trait Addend<T: Element, S: Shape> {
    type Sum;

    fn combine(&self, sparse: &Sparse<T, S>, subtract: bool) -> Result<Self::Sum>;
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, X: Addend<T, S>> Addend<T, S> for &X {
    type Sum = X::Sum;

    fn combine(&self, sparse: &Sparse<T, S>, subtract: bool) -> Result<X::Sum> {
        X::combine(self, sparse, subtract)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Number, S: Shape + SameShape<R>, R: Shape> Addend<T, S> for Sparse<T, R> {
    type Sum = Sparse<T, Common<S, R>>;

    fn combine(&self, sparse: &Sparse<T, S>, subtract: bool) -> Result<Self::Sum> {
        sparse.check_addend(subtract, self.shape())?;
        let distinct = sparse.indices.merged(&self.indices).unwrap_or_else(|| {
            let flat = [sparse.indices.flat(), self.indices.flat()].concat();
            Indices::trusted(flat, sparse.entry_count() + self.entry_count(), self.shape())
                .distinct()
        });
        let values = if subtract { -&self.values } else { self.values() };
        let mut terms = [sparse.value_slice(), values.elements_in_order()].concat().into_tensor();
        record!(terms = Compute::<T>::call(Join { axis: 0, stacks: false }), sparse.values, values);
        Sparse::coalesced("add", distinct, &terms)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Number, S: Shape + SameShape<R>, R: Shape, K: Storage> Addend<T, S>
    for TensorBase<T, R, K>
{
    type Sum = Tensor<T, Common<S, R>>;

    fn combine(&self, sparse: &Sparse<T, S>, subtract: bool) -> Result<Self::Sum> {
        sparse.check_addend(subtract, self.sizes())?;
        if !self.is_tracked() && !sparse.values.is_tracked() {
            let (values, dense, mut ascends) =
                (&*sparse.value_slice(), &*self.elements_in_order(), false);
            let sum = Tensor::build("add", self.sizes(), |out| {
                ascends = sparse.indices.fill_around(
                    out,
                    |out, start| {
                        let dense = &dense[start..][..out.remaining()];
                        let zero = T::ZERO.widen();
                        match subtract {
                            true => out.extend_with(dense.len(), move |at| {
                                T::narrow(zero.minus(dense[at].widen()))
                            }),
                            false => out.extend_with(dense.len(), move |at| {
                                T::narrow(zero.plus(dense[at].widen()))
                            }),
                        }
                    },
                    |sum, entry| *sum = T::narrow(values[entry].widen().plus(sum.widen())),
                );
            })?;
            // Entries that share a place are summed among themselves first.
            if ascends {
                return Ok(sum);
            }
        }
        let spread: Self::Sum =
            sparse.summed(sparse.shape(), &AxisVec::filled(false, sparse.rank()))?;
        let dense = self.to_tensor();
        let dense: Self::Sum = dense.retyped("add")?.tracked_as(&dense);
        Ok(if subtract { spread - dense } else { spread + dense })
    }
}

macro_rules! operators {
    ($this:ty) => {
        operators!(@sum $this, Add add try_add);
        operators!(@sum $this, Sub sub try_sub);
        operators!(@scale $this, Mul mul Number);
        operators!(@scale $this, Div div Divisible);

        impl<T: Number, S: Shape> ops::Neg for $this {
            type Output = Sparse<T, S>;

            fn neg(self) -> Sparse<T, S> {
                self.map_values(|values| -values)
            }
        }
    };
    (@sum $this:ty, $operator:ident $method:ident $try_method:ident) => {
        impl<T: Number, S: Shape, R: Addend<T, S>> ops::$operator<R> for $this {
            type Output = R::Sum;

            #[track_caller]
            fn $method(self, other: R) -> R::Sum {
                or_panic(self.$try_method(other))
            }
        }
    };
    (@scale $this:ty, $operator:ident $method:ident $bound:ident) => {
        impl<T: $bound, S: Shape> ops::$operator<T> for $this {
            type Output = Sparse<T, S>;

            fn $method(self, factor: T) -> Sparse<T, S> {
                self.map_values(|values| ops::$operator::$method(values, factor))
            }
        }
    };
}

operators!(Sparse<T, S>);
operators!(&Sparse<T, S>);

// The orphan rule allows a scalar on the left only type by type.
macro_rules! factor_first {
    (@one $t:ty, $sparse:ty) => {
        #[diagnostic::do_not_recommend]
        impl<S: Shape> ops::Mul<$sparse> for $t {
            type Output = Sparse<$t, S>;

            fn mul(self, sparse: $sparse) -> Sparse<$t, S> {
                sparse * self
            }
        }
    };
    ($($t:ty),*) => {$(
        factor_first!(@one $t, Sparse<$t, S>);
        factor_first!(@one $t, &Sparse<$t, S>);
    )*};
}

factor_first!(
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    f16,
    bf16,
    f32,
    f64,
    Complex<f32>,
    Complex<f64>
);
