//! The diagonals and triangles of matrices, which lie along the last two axes.

use super::gather::shape::{Join, SplitAt};
use crate::element::{Element, needs, op};
use crate::kernels::AxisVec;
use crate::kernels::reduce::{ReduceOp, Sum};
use crate::primitives::Operand;
use crate::primitives::primitive::Reduce;
use crate::primitives::route::Route;
use crate::shape::compute::{Evaluate, Expression, Operator, Value, rule};
use crate::shape::message::Message;
use crate::shape::{Concrete, Const, Dim, Matrices, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

pub struct Least;

impl<U: typenum::Min<V>, V> Operator<U, V> for Least {
    type Output = U::Output;
}

type Shorter<S> = Expression<Least, <S as Matrices>::Rows, <S as crate::shape::ShapeParts>::Last>;

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot take the diag_part of shape `{Self}`, which is not a matrix or a batch of them",
        note = "`diag` makes a matrix of a vector"
    )]
    HasDiagonal<> for S -> Shape = <S::WithoutLast as crate::shape::ShapeParts>::WithLast<Value<Shorter<S>>>
    where S: Matrices, Shorter<S>: Evaluate
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot make a diagonal matrix of shape `{Self}`, which is not a vector or a batch of them"
    )]
    Diagonals<> for S -> Shape = S::Then<(S::Last,)> where S: Join + SplitAt<Const<1>>
}

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](crate::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The diagonal of each matrix, which need not be square.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].diag_part(), tensor![1, 5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank has fewer than two axes.
    #[doc(alias = "diagonal")]
    #[fallible]
    pub fn diag_part<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        S: HasDiagonal<Output = R>,
    {
        TensorBase::picked(Route::Diagonal, &[self.operand()])
    }
}

#[track_caller]
pub(super) const fn assert_wide<S: Matrices>() {
    if let (Some(rows), Some(columns)) = (S::Rows::SIZE, S::Last::SIZE)
        && rows > columns
    {
        let message = Message::new("diag_part: shape ").shape(S::DIMS);
        message.text(" is generic or off the size table, and tall; transpose it first").fail();
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// For each vector along the last axis, the matrix that has it as its diagonal and zeros elsewhere.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].diag(), tensor![[1, 0], [0, 2]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank is a scalar's.
    #[doc(alias = "from_diagonal", alias = "diag_embed")]
    #[fallible]
    pub fn diag<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        S: Diagonals<Output = R>,
    {
        TensorBase::picked(Route::OnDiagonal, &[self.operand()])
    }

    /// The sum of each matrix's diagonal.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2], [3, 4]].trace().item(), 5);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank has fewer than two axes.
    #[fallible]
    pub fn trace<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Number<op::trace>,
        S: Matrices<Batch = R>,
    {
        let x = self.operand();
        let sizes = Route::Diagonal.picked("trace", x.sizes, &[x])?;
        let last = sizes.len() - 1;
        let axes = (0..=last).map(|axis| axis == last).collect();
        let sum = Reduce { op: ReduceOp::Sum, axes, keep: false };
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            let diagonals = crate::Tensor::<T, crate::AnyShape>::picked(Route::Diagonal, &[x])?;
            return TensorBase::evaluate::<(T, Sum), _>(sum, &[diagonals.operand()]);
        }
        let mut strides = AxisVec::from(&x.strides[..=last]);
        strides[last] = strides[last].wrapping_add(x.strides[last + 1]);
        let diagonals = Operand { sizes: &sizes, strides: &strides, dims: None, ..x };
        TensorBase::evaluate::<(T, Sum), _>(sum, &[diagonals])
    }

    /// Each matrix with zeros above its `k`th diagonal. The main one is 0, and those above it count up.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2], [3, 4]].tril(0), tensor![[1, 0], [3, 4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank has fewer than two axes.
    #[doc(alias = "band_part", alias = "lower_triangle")]
    #[fallible]
    pub fn tril(&self, k: isize) -> TensorBase<T, S, K::Owned>
    where
        S: Matrices,
    {
        TensorBase::picked(Route::Triangle { k, lower: true }, &[self.operand()])
    }

    /// Each matrix with zeros below its `k`th diagonal. The main one is 0, and those above it count up.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2], [3, 4]].triu(1), tensor![[0, 2], [0, 0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank has fewer than two axes.
    #[doc(alias = "band_part", alias = "upper_triangle")]
    #[fallible]
    pub fn triu(&self, k: isize) -> TensorBase<T, S, K::Owned>
    where
        S: Matrices,
    {
        TensorBase::picked(Route::Triangle { k, lower: false }, &[self.operand()])
    }
}
