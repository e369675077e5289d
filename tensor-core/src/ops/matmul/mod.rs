//! The matrix product.

#[cfg(feature = "alloc")]
mod mixed;
pub(crate) mod shape;

use core::marker::PhantomData;

use crate::element::{Element, Number, needs, op};
use crate::error::{Result, or_panic};
use crate::kernels::matmul::fixed;
use crate::kernels::{Output, Strided};
use crate::primitives::primitive;
use crate::shape::{MatMul, Shape};
use crate::storage::{OwnedStorage, Storage, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The matrix product over the last two axes. The axes before them broadcast.
    ///
    /// As in NumPy, a vector is a row on the left and a column on the right, and that axis is left
    /// out of the result. Transposed operands are read in place. Half precision accumulates in f32.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let a = tensor![[1, 2], [3, 4]];
    /// assert_eq!(a.matmul(a.transpose()), tensor![[5, 11], [11, 25]]);
    /// assert_eq!(a.matmul([1, -1]), tensor![-1, -1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "dot", alias = "matvec")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn matmul<R: IntoTensor<T>>(
        &self,
        other: R,
    ) -> TensorBase<T, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>
    where
        T: needs::Number<op::matmul>,
        S: MatMul<R::Shape>,
    {
        lend!(other);
        if const {
            Static::<S, R::Shape>::IS_INLINED
                && is_in_place::<T, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>()
        } {
            return inlined(self, other);
        }
        or_panic(product(self, other))
    }

    /// [`matmul`](Self::matmul) with its error returned.
    #[inline]
    pub fn try_matmul<R: IntoTensor<T>>(
        &self,
        other: R,
    ) -> Result<TensorBase<T, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>>
    where
        T: needs::Number<op::matmul>,
        S: MatMul<R::Shape>,
    {
        lend!(other);
        product(self, other)
    }
}

#[inline]
pub(crate) fn product<T: Number, A: Shape, B: Shape, R: Shape, K: OwnedStorage>(
    a: &TensorBase<T, A, impl Storage>,
    b: &TensorBase<T, B, impl Storage>,
) -> Result<TensorBase<T, R, K>> {
    match const { Static::<A, B>::IS_INLINED } {
        true => Ok(inlined(a, b)),
        false => TensorBase::evaluate::<(T,), _>(primitive::MatMul, &[a.operand(), b.operand()]),
    }
}

#[inline(always)]
fn inlined<T: Number, A: Shape, B: Shape, R: Shape, K: OwnedStorage>(
    a: &TensorBase<T, A, impl Storage>,
    b: &TensorBase<T, B, impl Storage>,
) -> TensorBase<T, R, K> {
    let mut result = TensorBase::build_apart(
        a.is_in_place() && b.is_in_place(),
        #[inline(always)]
        |out| Static::<A, B>::multiply(out, a.strided(), b.strided()),
    );
    record!(result = Compute::<matmul::Plain<T>>::call(primitive::MatMul), a, b);
    result
}

/// The sizes of a product of static matrices or vectors.
pub(crate) struct Static<A, B>(PhantomData<(A, B)>);

impl<A: Shape, B: Shape> Static<A, B> {
    pub(crate) const APPLIES: bool = A::LEN.is_some()
        && B::LEN.is_some()
        && matches!((A::RANK, B::RANK), (Some(1 | 2), Some(1 | 2)));

    /// Whether the product has a kernel for its own sizes.
    pub(crate) const IS_INLINED: bool = {
        use fixed::Sizes;
        Self::APPLIES
            && (cfg!(target_os = "none") || Self::M <= 32 && Self::K <= 32 && Self::N <= 32)
    };

    /// Fills `out` with the product. A vector is a row on the left and a column on the right.
    #[inline(always)]
    pub(crate) fn multiply<T: Number>(
        out: &mut Output<'_, T>,
        a: Strided<'_, T>,
        b: Strided<'_, T>,
    ) {
        let strides = Self::strides(a.strides, b.strides);
        let (a, b) = Self::matrices(a, b, &strides);
        fixed::product::<T, Self>(out, a, b);
    }

    /// The strides of both operands as matrices.
    #[inline(always)]
    pub(crate) fn strides(a: &[isize], b: &[isize]) -> [[isize; 2]; 2] {
        [
            if a.len() == 2 { [a[0], a[1]] } else { [0, a[0]] },
            if b.len() == 2 { [b[0], b[1]] } else { [b[0], 1] },
        ]
    }

    #[inline(always)]
    pub(crate) fn matrices<'a, T>(
        a: Strided<'a, T>,
        b: Strided<'a, T>,
        strides: &'a [[isize; 2]; 2],
    ) -> (Strided<'a, T>, Strided<'a, T>) {
        use fixed::Sizes;
        (
            Strided { sizes: const { &[Self::M, Self::K] }, strides: &strides[0], ..a },
            Strided { sizes: const { &[Self::K, Self::N] }, strides: &strides[1], ..b },
        )
    }
}

impl<A: Shape, B: Shape> fixed::Sizes for Static<A, B> {
    const M: usize = if let [rows, _] = A::SIZES { *rows } else { 1 };
    const K: usize = if let [.., inner] = A::SIZES { *inner } else { 1 };
    const N: usize = if let [_, columns] = B::SIZES { *columns } else { 1 };
}
