//! Running sums and products.

use crate::element::{Element, needs, op};
use crate::error::{Result, or_panic};
use crate::primitives::primitive::{Cumprod, Cumsum};
use crate::shape::axis::{CumsumAxis, Exists, axis_rules};
use crate::shape::{AxisOf, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::TensorBase;

axis_rules! {
    CumprodAxis "cannot take a cumprod of shape `{S}` along `{Self}`" -> S;
}

/// Which elements each result of [`cumsum_with`](TensorBase::cumsum_with) or
/// [`cumprod_with`](TensorBase::cumprod_with) takes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// Whether an element is left out of its own result.
    pub exclusive: bool,
    /// Whether the results run from the end of the axis.
    pub reverse: bool,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The sum of each element and those before it along `axis`. Integers wrap.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].cumsum(axis![0]), tensor![1, 3, 6]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[track_caller]
    pub fn cumsum<A: CumsumAxis<S>>(&self, axis: A) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Number<op::cumsum>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        or_panic(self.try_cumsum(axis))
    }

    /// [`cumsum`](Self::cumsum) with its error returned.
    pub fn try_cumsum(&self, axis: impl CumsumAxis<S>) -> Result<TensorBase<T, S, K::Owned>>
    where
        T: needs::Number<op::cumsum>,
    {
        self.try_cumsum_with(Scan::default(), axis)
    }

    /// A [`cumsum`](Self::cumsum) that may be exclusive or reversed.
    ///
    /// ```
    /// use tensor_core::{Scan, prelude::*};
    ///
    /// let after = Scan { exclusive: true, reverse: true };
    /// assert_eq!(tensor![1, 2, 3].cumsum_with(after, axis![0]), tensor![5, 3, 0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn cumsum_with(&self, scan: Scan, axis: impl CumsumAxis<S>) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Number<op::cumsum>,
    {
        let Scan { exclusive, reverse } = scan;
        let axis = resolve_axis("cumsum", axis.position(), self.sizes())?;
        TensorBase::evaluate::<T, _>(Cumsum { axis, exclusive, reverse }, &[self.operand()])
    }

    /// The product of each element and those before it along `axis`. Integers wrap.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![2, 3, 4].cumprod(axis![0]), tensor![2, 6, 24]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[doc(alias = "cumulative_prod")]
    #[fallible]
    pub fn cumprod<A: CumprodAxis<S>>(&self, axis: A) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Number<op::cumprod>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.try_cumprod_with(Scan::default(), axis)
    }

    /// A [`cumprod`](Self::cumprod) that may be exclusive or reversed.
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn cumprod_with(&self, scan: Scan, axis: impl CumprodAxis<S>) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Number<op::cumprod>,
    {
        let Scan { exclusive, reverse } = scan;
        let axis = resolve_axis("cumprod", axis.position(), self.sizes())?;
        TensorBase::evaluate::<T, _>(Cumprod { axis, exclusive, reverse }, &[self.operand()])
    }
}
