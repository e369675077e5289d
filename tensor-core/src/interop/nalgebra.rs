//! nalgebra's matrices and vectors, whose static sizes stay static.

use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Matrix, OMatrix, OVector, RawStorage, U1};

use crate::element::Primitive;
use crate::error::or_panic;
use crate::shape::plumbing::Name;
use crate::shape::{Const, Dim, Dyn, Kept, Named};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{TensorBase, escape};

/// The dim that one of nalgebra's becomes.
pub trait FromNalgebra: nalgebra::Dim {
    type Dim: Dim;
}

impl<const N: usize> FromNalgebra for nalgebra::Const<N> {
    type Dim = Const<N>;
}

impl FromNalgebra for nalgebra::Dyn {
    type Dim = Dyn;
}

/// The dim of nalgebra's that a dim becomes. nalgebra has no names.
pub trait ToNalgebra: Dim {
    type Nalgebra: nalgebra::Dim;
}

impl<const N: usize> ToNalgebra for Const<N> {
    type Nalgebra = nalgebra::Const<N>;
}

impl ToNalgebra for Dyn {
    type Nalgebra = nalgebra::Dyn;
}

impl ToNalgebra for Kept {
    type Nalgebra = U1;
}

impl<N: Name<Size: ToNalgebra>> ToNalgebra for Named<N> {
    type Nalgebra = <N::Size as ToNalgebra>::Nalgebra;
}

fn copied<T: Primitive, S: crate::Shape, K: OwnedStorage, R: nalgebra::Dim, C: nalgebra::Dim>(
    matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
    sizes: &[usize],
) -> TensorBase<T, S, K> {
    or_panic(TensorBase::build("from", sizes, |out| {
        for row in 0..matrix.nrows() {
            out.extend_with(matrix.ncols(), |column| matrix[(row, column)]);
        }
    }))
}

macro_rules! from_nalgebra {
    ($($reference:tt)?) => {
        impl<T: Primitive, R: FromNalgebra, C: FromNalgebra, M: RawStorage<T, R, C>, K: OwnedStorage>
            From<$($reference)? Matrix<T, R, C, M>> for TensorBase<T, (R::Dim, C::Dim), K>
        {
            fn from(matrix: $($reference)? Matrix<T, R, C, M>) -> Self {
                copied::<T, _, K, R, C>(&matrix, &[matrix.nrows(), matrix.ncols()])
            }
        }

        impl<T: Primitive, R: FromNalgebra, M: RawStorage<T, R>, K: OwnedStorage>
            From<$($reference)? Matrix<T, R, U1, M>> for TensorBase<T, (R::Dim,), K>
        {
            fn from(vector: $($reference)? Matrix<T, R, U1, M>) -> Self {
                copied::<T, _, K, R, U1>(&vector, &[vector.nrows()])
            }
        }
    };
}

from_nalgebra!();
from_nalgebra!(&);

fn dim<D: nalgebra::Dim>(size: usize) -> D {
    D::from_usize(size)
}

impl<T: Primitive, R: ToNalgebra, C: ToNalgebra, K: Storage> TensorBase<T, (R, C), K> {
    /// A copy as a nalgebra matrix. Static sizes stay static, and `From` converts back.
    ///
    /// ```
    /// use nalgebra::Matrix2x3;
    /// use tensor_core::prelude::*;
    ///
    /// let matrix: Matrix2x3<i32> = inline![[1, 2, 3], [4, 5, 6]].to_nalgebra();
    /// let back: Inline<i32, shape![3, 2]> = matrix.transpose().into();
    /// assert_eq!(back, inline![[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[must_use]
    pub fn to_nalgebra(&self) -> OMatrix<T, R::Nalgebra, C::Nalgebra>
    where
        DefaultAllocator: Allocator<R::Nalgebra, C::Nalgebra>,
    {
        escape!(self, Conversion);
        let x = self.strided();
        OMatrix::from_fn_generic(dim(x.sizes[0]), dim(x.sizes[1]), |row, column| {
            x.data[x.position(&[row, column])]
        })
    }
}

impl<T: Primitive, R: ToNalgebra, K: Storage> TensorBase<T, (R,), K> {
    /// A copy as a nalgebra column vector. A static size stays static, and `From` converts back.
    #[must_use]
    pub fn to_nalgebra(&self) -> OVector<T, R::Nalgebra>
    where
        DefaultAllocator: Allocator<R::Nalgebra>,
    {
        escape!(self, Conversion);
        let x = self.strided();
        OMatrix::from_fn_generic(dim(x.sizes[0]), U1, |row, _| x.data[x.position(&[row])])
    }
}
