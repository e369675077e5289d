//! Putting the elements along an axis in order.

use crate::element::{Element, Real, needs, op};
use crate::error::Result;
use crate::primitives::primitive::sort::{Elements, Positions, Sort};
use crate::shape::axis::{Exists, axis_rules};
use crate::shape::{AxisOf, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::TensorBase;

axis_rules! {
    SortAxis "cannot sort shape `{S}` along `{Self}`" -> S;
}

/// Which way [`sort_with`](TensorBase::sort_with) and [`argsort_with`](TensorBase::argsort_with) go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// The smallest first, and NaN last.
    #[default]
    Ascending,
    /// NaN first, and then the largest.
    Descending,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The elements along `axis`, the smallest first and NaN last.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[3, 1], [2, 4]].sort(axis![0]), tensor![[2, 1], [3, 4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn sort<A: SortAxis<S>>(&self, axis: A) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Real<op::sort>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.sorted(Direction::Ascending, axis.position())
    }

    /// A [`sort`](Self::sort) in either direction.
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn sort_with<A: SortAxis<S>>(
        &self,
        direction: Direction,
        axis: A,
    ) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Real<op::sort>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.sorted(direction, axis.position())
    }

    /// The positions along `axis` that [`sort`](Self::sort) takes its elements from. Equal elements
    /// keep their order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![30, 10, 20, 10].argsort(axis![0]), tensor![i64: 1, 3, 2, 0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn argsort<A: SortAxis<S>>(&self, axis: A) -> TensorBase<i64, S, K::Owned>
    where
        T: needs::Real<op::argsort>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.sorted_positions(Direction::Ascending, axis.position())
    }

    /// An [`argsort`](Self::argsort) in either direction. Equal elements keep their order in both.
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn argsort_with<A: SortAxis<S>>(
        &self,
        direction: Direction,
        axis: A,
    ) -> TensorBase<i64, S, K::Owned>
    where
        T: needs::Real<op::argsort>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.sorted_positions(direction, axis.position())
    }
}

impl<T: Real, S: Shape, K: Storage> TensorBase<T, S, K> {
    pub(super) fn sorted(
        &self,
        direction: Direction,
        axis: isize,
    ) -> Result<TensorBase<T, S, K::Owned>> {
        let sort = self.sorting("sort", direction, axis)?;
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            use crate::primitives::primitive::{Nth, Rearrange};
            let positions = sort.both::<T>().apply(&mut [self.untyped()])?;
            return TensorBase::typed("sort", &Nth(1).call().apply(&mut [positions])?);
        }
        TensorBase::evaluate::<Elements<T>, _>(sort, &[self.operand()])
    }

    fn sorted_positions(
        &self,
        direction: Direction,
        axis: isize,
    ) -> Result<TensorBase<i64, S, K::Owned>> {
        let sort = self.sorting("argsort", direction, axis)?;
        TensorBase::evaluate::<Positions<T>, _>(sort, &[self.operand()])
    }

    fn sorting(&self, operation: &'static str, direction: Direction, axis: isize) -> Result<Sort> {
        let axis = resolve_axis(operation, axis, self.sizes())?;
        let may_allocate = const { !crate::storage::is_in_place::<T, S, K::Owned>() };
        Ok(Sort { axis, descending: direction == Direction::Descending, may_allocate })
    }
}
