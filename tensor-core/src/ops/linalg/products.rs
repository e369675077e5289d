//! Products of vectors along the last axis.

use crate::axis;
use crate::element::{Element, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::Mul;
use crate::kernels::linalg;
#[cfg(feature = "alloc")]
use crate::kernels::{Isa, reduce::LONGEST_DOT, reduce::dots};
use crate::ops::argument::{Argument, arguments};
use crate::ops::binary::binary;
#[cfg(feature = "alloc")]
use crate::primitives::Operand;
use crate::primitives::sizes::check_triples;
use crate::shape::{Cross, Shape, VecDot};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The cross product of each pair of vectors along the last axis, which has the size 3. The other
    /// axes broadcast.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(inline![1, 0, 0].cross([0, 1, 0]), inline![0, 0, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast, or do not end in 3.
    #[inline]
    #[fallible]
    pub fn cross<B: IntoTensor<T, Shape: Cross<S, Output = R>>, R: Shape>(
        &self,
        other: B,
    ) -> TensorBase<T, R, K::With<B::Storage>>
    where
        T: needs::Number<op::cross>,
    {
        lend!(other);
        if self.sizes() == other.sizes() && !self.may_stretch_otherwise(other)
            || [self.sizes(), other.sizes()].iter().any(|own| own.last() != Some(&3))
        {
            return self.crossed(other);
        }
        let sizes = self.operand().broadcast_with("cross", &other.operand())?;
        let own = self.stretched_with::<R>(other, &sizes, Some(0))?;
        own.crossed(&other.stretched_with::<R>(self, &sizes, Some(0))?)
    }

    #[inline(always)]
    fn crossed<R: Shape, L: OwnedStorage>(
        &self,
        other: &TensorBase<T, impl Shape, impl Storage>,
    ) -> Result<TensorBase<T, R, L>>
    where
        T: crate::Number,
    {
        check_triples(self.sizes(), other.sizes())?;
        let mut result = self.in_order("cross", |a| {
            other.in_order("cross", |b| {
                TensorBase::build("cross", self.sizes(), |out| linalg::cross(out, a, b))
            })
        })???;
        record!(result = Compute::<T>::call(crate::primitives::primitive::Cross), self, other);
        Ok(result)
    }

    /// The dot product of each pair of vectors along the last axis, with those of `self` conjugated.
    /// The other axes broadcast.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].vecdot([[1, 1], [1, -1]]), tensor![3, -1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[inline]
    #[fallible]
    pub fn vecdot<B: IntoTensor<T, Shape: VecDot<S, Output = R>>, R: Shape>(
        &self,
        other: B,
    ) -> TensorBase<T, R::WithoutLast, K::With<B::Storage>>
    where
        T: needs::Number<op::vecdot>,
    {
        lend!(other);
        let (a, b) = (self.sizes(), other.sizes());
        if a.is_empty() || a.last() != b.last() {
            let template = "shapes [] and [] must end in the same size";
            return Err(Error::new(ErrorKind::Shape, "vecdot", template).shape(a).shape(b));
        }
        #[cfg(feature = "alloc")]
        if const { !T::DTYPE.is_complex() && !crate::storage::is_small::<T, R, K::With<B::Storage>>() }
            && !(self.is_tracked() || other.is_tracked())
            && matches!(a.last(), Some(8..=LONGEST_DOT))
            && let (a, b) = (self.operand(), other.operand())
            && let rows = [a, b].map(|x| x.in_rows::<T>(usize::MAX))
            && let [a, b] = [(a, &rows[0]), (b, &rows[1])]
                .map(|(x, rows)| Operand { dims: x.dims, ..Operand::new(rows.strided()) })
            && a.strides.last() == Some(&1)
            && b.strides.last() == Some(&1)
        {
            // The products are not stored.
            let sizes = a.broadcast_with("vecdot", &b)?;
            let (left, right) = (a.spread(sizes.len()), b.spread(sizes.len()));
            return TensorBase::build("vecdot", &sizes[..sizes.len() - 1], |out| {
                dots(Isa::best(), out, a.stretched(&sizes, &left), b.stretched(&sizes, &right));
            });
        }
        let products = if const { T::DTYPE.is_complex() } {
            let (left, right) = (self.conj(), other);
            arguments!(left, right);
            binary::<Mul, T, _, _, _, _, R, K::With<B::Storage>>(left, right)?
        } else {
            let (left, right) = (self, other);
            arguments!(left, right);
            binary::<Mul, T, _, _, _, _, R, K::With<B::Storage>>(left, right)?
        };
        #[cfg(feature = "alloc")]
        let products = products.if_alike("vecdot", (self, 0), (other, 0))?;
        products.try_sum(axis![-1])?.try_into_shape()
    }
}
