//! Rolling, repeating and differencing along one axis, and spreading two vectors over a grid.

use crate::element::{Element, needs, op};
use crate::error::Result;
use crate::kernels::functions::Sub;
use crate::primitives::route::Route;
use crate::shape::axis::{Exists, axis_rules};
use crate::shape::compute::{Adjust, Adjusted, Evaluate, Minus, Multiplication, Value, rule};
use crate::shape::table::Count;
use crate::shape::{AxisOf, Const, Dim, DimRepr, IntoDim, Kept, Shape, resolve_axis};
use crate::storage::{InlineLen, InlineLenOf, OwnedStorage, Storage};
use crate::tensor::{TensorBase, record};

axis_rules! {
    RollAxis "cannot roll shape `{S}` along `{Self}`" -> S;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot repeat shape `{S}` by `{N}` along `{Self}`",
        note = "the shape must have that axis, and its size, the count and their product must be on the size table",
        note = "for other sizes give the count as a `usize`, which makes the axis `None`"
    )]
    RepeatAxis<S, N>: [AxisOf<S>] for A -> Shape = A::With<Adjusted<Multiplication, A::Dim, N>>
    where A: AxisOf<S>, N: Count<Count: Adjust<Multiplication, A::Dim>>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot take a diff of shape `{S}` along `{Self}`",
        note = "the shape must have that axis, of a size that is `None`, or positive and on the size table with one less",
        note = "for other sizes subtract one `narrow` from another, or give the axis at run time"
    )]
    DiffAxis<S>: [AxisOf<S>] for A -> Shape = A::With<Value<Minus<A::Dim, Const<1>>>>
    where A: AxisOf<S>, Minus<A::Dim, Const<1>>: Evaluate
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The entries moved `shift` places along `axis`. Those that pass one end come in at the other.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3, 4].roll(1, axis![0]), tensor![4, 1, 2, 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn roll<A: RollAxis<S>>(&self, shift: isize, axis: A) -> TensorBase<T, S, K::Owned> {
        let () = Exists::<S, A::Dim>::CHECKED;
        let axis = resolve_axis("roll", axis.position(), self.sizes())?;
        TensorBase::picked(Route::Roll { axis, shift }, &[self.operand()])
    }

    /// Each entry along `axis`, `count` times in a row. [`tile`](Self::tile) repeats the whole axis.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].repeat(Const::<2>, axis![0]), tensor![1, 1, 2, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range, or the result does not fit in memory.
    #[doc(alias = "repeat_interleave")]
    #[fallible]
    pub fn repeat<N: IntoDim, A: RepeatAxis<S, N::Dim>>(
        &self,
        count: N,
        axis: A,
    ) -> TensorBase<T, A::Output, K::Owned> {
        let _ = <InlineLenOf<T, A::Output, K>>::LEN;
        let () = Exists::<S, A::Dim>::CHECKED;
        let axis = resolve_axis("repeat", axis.position(), self.sizes())?;
        TensorBase::picked(Route::Repeat { axis, count: count.into_dim().raw() }, &[self.operand()])
    }

    /// Each entry along `axis` less the one before it, so the axis is one shorter. Integers wrap.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 4, 9].diff(axis![0]), tensor![3, 5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn diff<A: DiffAxis<S>>(&self, axis: A) -> TensorBase<T, A::Output, K::Owned>
    where
        T: needs::Number<op::diff>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        let axis = resolve_axis("diff", axis.position(), self.sizes())?;
        self.shortened::<A::Output>(axis, 1)?.with::<Sub, _>(&self.shortened::<A::Output>(axis, 0)?)
    }

    /// All but one of the entries along `axis`, from `start`.
    #[inline]
    fn shortened<R: Shape>(
        &self,
        axis: usize,
        start: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let len = self.sizes()[axis].saturating_sub(1);
        let mut result = self.part_at("diff", axis, start, len)?;
        record!(
            result = {
                let gone = self.sizes()[axis] - len;
                let (start, stop) = (start.min(gone), gone - start.min(gone));
                let (start, stop) = (slice::Edge::Front(start), slice::Edge::Back(stop));
                Slice::Run { axis, start, stop, least: gone, exact: gone == 0 }.call()
            },
            self
        );
        Ok(result)
    }
}

impl<T: Element, X: Dim, K: Storage> TensorBase<T, (X,), K> {
    /// The two coordinates of each point of a grid, whose columns lie at these positions and whose
    /// rows lie at `y`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (x, y) = tensor![1, 2, 3].meshgrid(&tensor![7, 8]);
    /// assert_eq!((x, y), (tensor![[1, 2, 3], [1, 2, 3]], tensor![[7, 7, 7], [8, 8, 8]]));
    /// ```
    ///
    /// # Panics
    ///
    /// If the result does not fit in memory.
    #[fallible]
    pub fn meshgrid<Y: Dim, L: Storage>(
        &self,
        y: &TensorBase<T, (Y,), L>,
    ) -> (TensorBase<T, (Y, X), K::With<L>>, TensorBase<T, (Y, X), K::With<L>>) {
        let (row, column) = (self.expanded::<(Kept, X)>(0)?, y.expanded::<(Y, Kept)>(1)?);
        Ok((first_of(&row, &column)?, first_of(&column, &row)?))
    }
}

/// `a`, broadcast with `b`.
fn first_of<T: Element, R: Shape, K: OwnedStorage>(
    a: &TensorBase<T, impl Shape, impl Storage>,
    b: &TensorBase<T, impl Shape, impl Storage>,
) -> Result<TensorBase<T, R, K>> {
    let x = [crate::primitives::Operand::scalar(&true), a.operand(), b.operand()];
    TensorBase::evaluate::<T, _>(crate::primitives::primitive::Select, &x)
}
