//! Taking an axis apart into its entries.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::try_array;
#[cfg(feature = "alloc")]
use super::try_vec;
use crate::element::Element;
use crate::error::{Error, ErrorKind};
use crate::shape::axis::UnstackAxis;
use crate::shape::{Entries, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The `N` entries of `axis`, each without that axis. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let [x, y] = tensor![[1, 2], [3, 4], [5, 6]].unstack(axis![-1]);
    /// assert_eq!((x, y), (tensor![1, 3, 5], tensor![2, 4, 6]));
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time size is not `N`, or an axis that is checked at run time is out of range.
    #[doc(alias = "unbind", alias = "unpack")]
    #[inline]
    #[fallible]
    pub fn unstack<const N: usize, A: UnstackAxis<S, Size: Entries<N, S>>>(
        &self,
        axis: A,
    ) -> [TensorBase<T, A::Entry, K::Viewed<'_>>; N] {
        let axis = resolve_axis("unstack", axis.position(), self.sizes())?;
        if self.sizes()[axis] != N {
            let template = "axis {} of shape [] does not have {} entries";
            let error = Error::new(ErrorKind::Shape, "unstack", template);
            return Err(error.number(axis).shape(self.sizes()).number(N));
        }
        try_array(|index| self.entry("unstack", axis, index))
    }

    /// An [`unstack`](Self::unstack) of any number of entries.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2], [3, 4]].unstack_vec(axis![0]), [tensor![1, 2], tensor![3, 4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[cfg(feature = "alloc")]
    #[must_use]
    #[fallible]
    pub fn unstack_vec<A: UnstackAxis<S>>(
        &self,
        axis: A,
    ) -> Vec<TensorBase<T, A::Entry, K::Viewed<'_>>> {
        let axis = resolve_axis("unstack", axis.position(), self.sizes())?;
        if const { <A::Dim as crate::shape::Dim>::SIZE.is_none() } {
            crate::tensor::escape!(self, Size);
        }
        try_vec("unstack", self.sizes()[axis], |index| self.entry("unstack", axis, index))
    }
}
