//! Exponentials, powers and norms of matrices.

use crate::axis;
use crate::element::{Element, Float, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::Maximum;
use crate::kernels::linalg;
use crate::kernels::reduce::{Max, ReduceOp, Sum};
use crate::ops::matmul::product;
use crate::primitives::primitive::Reduce;
use crate::primitives::sizes::{matrices, square};
use crate::shape::compute::Later;
use crate::shape::{Matrices, Shape, ShapeParts, Square};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, record};

/// Which norm [`matrix_norm`](TensorBase::matrix_norm) takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixNorm {
    /// The root of the sum of all squared magnitudes.
    #[default]
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// The largest singular value: the 2-norm.
    Spectral,
    /// The largest sum of a column's magnitudes.
    One,
    /// The largest sum of a row's magnitudes.
    Infinity,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The matrix exponential of each square matrix. One that is not finite gives NaN.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// // A position and a constant velocity, half a second on.
    /// assert_close!((tensor![[0.0, 1.0], [0.0, 0.0]] * 0.5).expm(), [[1.0, 0.5], [0.0, 1.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "matrix_exp")]
    #[inline]
    #[fallible]
    pub fn expm<Batch: Shape>(&self) -> TensorBase<T, Later<Batch, S>, K::Owned>
    where
        T: needs::Field<op::expm>,
        S: Square<Batch = Batch>,
    {
        in_f32!(T, wide = self => wide.try_expm()?.cast());
        let (_, n) = square("expm", self.sizes())?;
        let mut result = self.scratch::<K::Owned>("expm")?;
        self.with_room("expm", [n; 2], |_, room| {
            linalg::exponential(Self::extent([n; 2]), result.make_mut(), room)
        })?;
        record!(result = Compute::<T>::call(Exponential), self);
        Ok(result)
    }

    /// The product of `exponent` copies of each square matrix, or of its inverse if that is negative.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1.0, 1.0], [1.0, 0.0]].matrix_power(10), tensor![[89.0, 55.0], [55.0, 34.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square, or `exponent` is negative and a matrix is singular.
    #[inline]
    #[fallible]
    pub fn matrix_power<Batch: Shape>(
        &self,
        exponent: i32,
    ) -> TensorBase<T, Later<Batch, S>, K::Owned>
    where
        T: needs::Field<op::matrix_power>,
        S: Square<Batch = Batch>,
    {
        in_f32!(T, wide = self => wide.try_matrix_power(exponent)?.cast());
        square("matrix_power", self.sizes())?;
        let base = match exponent {
            ..0 => self.try_inverse()?,
            // The exponential of zeros, which a trace can follow to other sizes.
            0 if super::is_followed(self) => return self.zeros_like().try_expm(),
            0 => return Ok(self.identities("matrix_power")?.0),
            1.. => self.owned("matrix_power")?,
        };
        #[cfg(feature = "alloc")]
        let base = base.if_alike("matrix_power", (self, 1), (self, 0))?;
        let (count, mut power) = (exponent.unsigned_abs(), base.clone());
        for bit in (0..count.ilog2()).rev() {
            power = product(&power, &power)?;
            if count >> bit & 1 == 1 {
                power = product(&power, &base)?;
            }
        }
        Ok(power)
    }

    /// A norm of each matrix. That of an empty one is 0.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// use tensor_core::MatrixNorm;
    ///
    /// let a = tensor![[3.0, 0.0], [0.0, -4.0]];
    /// assert_close!(a.matrix_norm(MatrixNorm::Frobenius), 5.0);
    /// assert_close!(a.matrix_norm(MatrixNorm::Spectral), 4.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2, or a `jacobian` or `hessian` meets a norm of singular values.
    #[fallible]
    pub fn matrix_norm<R: Shape>(&self, norm: MatrixNorm) -> TensorBase<T::Real, R, K::Owned>
    where
        T: needs::Field<op::matrix_norm>,
        S: Matrices<Batch = R>,
    {
        in_f32!(T, wide = self => wide.try_matrix_norm(norm)?.cast());
        let (_, [m, n]) = matrices("matrix_norm", self.sizes())?;
        let magnitudes = || self.abs().cast::<T::Real>();
        let sums = norm == MatrixNorm::Nuclear;
        match norm {
            _ if (m == 0 || n == 0) && !self.is_traced() => {
                magnitudes().along::<S::WithoutLast>(1, true)?.along(1, true)
            }
            MatrixNorm::Frobenius => {
                self.try_norm(axis![-1])?.try_norm(axis![-1])?.try_into_shape()
            }
            MatrixNorm::One => magnitudes().along::<Vectors<S, S::Last>>(2, true)?.along(1, false),
            MatrixNorm::Infinity => magnitudes().along::<S::WithoutLast>(1, true)?.along(1, false),
            _ if const { T::DTYPE.is_dual() } => {
                let why = "`jacobian` and `hessian` cannot pass through singular values; `value_and_grad` can";
                Err(Error::new(ErrorKind::Value, "matrix_norm", why))
            }
            _ if m < n => self.singular_values::<S::WithoutLast>()?.along(1, sums),
            _ => self.singular_values::<Vectors<S, S::Last>>()?.along(1, sums),
        }
    }
}

/// The batch axes of `S`, and then `D`.
type Vectors<S, D> = <<S as ShapeParts>::WithoutLast as ShapeParts>::WithLast<D>;

impl<T: Float, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// The sum or the largest along the axis that is `back` from the end.
    fn along<R: Shape>(&self, back: usize, sums: bool) -> Result<TensorBase<T, R, K>> {
        let rank = self.sizes().len();
        let reduce = |op| Reduce {
            op,
            axes: (0..rank).map(|axis| axis + back == rank).collect(),
            keep: false,
        };
        match sums {
            true => TensorBase::evaluate::<(T, Sum), _>(reduce(ReduceOp::Sum), &[self.operand()]),
            false => {
                let largest =
                    TensorBase::evaluate::<(T, Max), _>(reduce(ReduceOp::Max), &[self.operand()])?;
                // A graph may run on an empty matrix, whose norm is 0.
                if const { matches!(S::LEN, None | Some(0)) } && self.is_traced() {
                    return largest.with::<Maximum, K>(&T::ZERO.into_tensor());
                }
                Ok(largest)
            }
        }
    }
}
