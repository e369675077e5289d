//! The product of f32 with weights of a narrower type.

use crate::element::{DType, Real, needs, op};
use crate::kernels::{Isa, matmul};
use crate::primitives::primitive;
use crate::shape::{Dim, MatMul, Shape};
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase};

impl<S: Shape, K: Storage> TensorBase<f32, S, K> {
    /// The [`matmul`](Self::matmul) with a matrix of f16, bf16 or integers, as if that were cast to f32.
    ///
    /// No copy of the matrix is made. A few rows wait only for it to come from memory, so half the
    /// bytes take half the time. Scale the result for quantised weights.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let weights = tensor![[100i8, -1], [4, 2]];
    /// assert_eq!(tensor![0.5, 0.25].mixed_matmul(&weights), tensor![51.0, 0.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[fallible]
    pub fn mixed_matmul<W: needs::Real<op::mixed_matmul>, I: Dim, O: Dim>(
        &self,
        weights: &TensorBase<W, (I, O), impl Storage>,
    ) -> Tensor<f32, <S as MatMul<(I, O)>>::Output>
    where
        S: MatMul<(I, O)>,
    {
        const { assert_narrow::<W>() };
        if const { matches!(W::DTYPE, DType::F32) } {
            return TensorBase::evaluate::<(f32,), _>(
                primitive::MatMul,
                &[self.operand(), weights.operand()],
            );
        }
        if self.is_tracked() || weights.is_tracked() {
            return super::product(self, &weights.cast::<f32>());
        }
        let sizes = primitive::MatMul::product_sizes(&[self.operand(), weights.operand()])?;
        let rows =
            self.as_slice().map_or_else(|| self.to_vec().into(), alloc::borrow::Cow::Borrowed);
        TensorBase::build("mixed_matmul", &sizes, |out| {
            matmul::mixed(Isa::best(), out, &rows, weights.strided());
        })
    }
}

#[track_caller]
const fn assert_narrow<W: Real>() {
    assert!(size_of::<W>() <= 4, "mixed_matmul: f32 cannot hold these weights; cast one side");
}
