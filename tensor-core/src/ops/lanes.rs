//! Rolling, repeating and differencing along one axis.

use crate::element::{Element, needs, op};
use crate::error::Result;
use crate::kernels::functions::Sub;
use crate::primitives::route::Route;
use crate::shape::axis::{Exists, axis_rules};
use crate::shape::compute::{Adjust, Adjusted, Evaluate, Minus, Multiplication, Value, rule};
use crate::shape::message::Asserted;
use crate::shape::outline::{Outline, product};
use crate::shape::table::Count;
use crate::shape::{AxisOf, Const, Dim, DimRepr, IntoDim, Shape, resolve_axis};
use crate::storage::{InlineLen, InlineLenOf, Storage};
use crate::tensor::{TensorBase, record};

axis_rules! {
    RollAxis "cannot roll shape `{S}` along `{Self}`" -> S;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot repeat shape `{S}` by `{N}` along `{Self}`: no such axis, or a size is generic or off the size table",
        note = "for any size, name the result with `repeat_as`; `repeat_each` takes a count for each entry"
    )]
    RepeatAxis<S, N>: [AxisOf<S>] for A -> Shape = A::With<Adjusted<Multiplication, A::Dim, N>>
    where A: AxisOf<S>, N: Count<Count: Adjust<Multiplication, A::Dim>>
}

#[cfg(feature = "alloc")]
rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot repeat shape `{S}` by counts of shape `{C}` along `{Self}`",
        note = "the counts are a vector, with one for each entry along that axis; `repeat` takes one count for all"
    )]
    RepeatEachAxis<S, C>: [AxisOf<S>] for A -> Shape = A::With<crate::Dyn>
    where A: AxisOf<S>, C: crate::shape::SameShape<(A::Dim,)>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot take a diff of shape `{S}` along `{Self}`: no such axis, or a size is 0, generic or off the size table",
        note = "for any size, name the result with `diff_as`"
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

    /// A [`repeat`](Self::repeat) whose result the caller names, for any size and for generic code.
    /// Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let held: Tensor<u8, shape![15003]> = Tensor::<u8, shape![5001]>::ones().repeat_as(Const::<3>, axis![0]);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn repeat_as<R: Shape>(
        &self,
        count: impl IntoDim,
        axis: impl AxisOf<S>,
    ) -> TensorBase<T, R, K::Owned> {
        const { assert_repeats::<S, _, _, R>() }.about(&(&count, &axis));
        let (count, axis) = (count.into_dim().raw(), axis.position());
        let axis = resolve_axis("repeat", axis, self.sizes())?;
        TensorBase::picked(Route::Repeat { axis, count }, &[self.operand()])
    }

    /// Each entry along `axis` as many times in a row as its own element of `counts` says.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![7, 8, 9].repeat_each([2, 0, 1], axis![0]), tensor![7, 7, 9]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a count is negative, there is not one for each entry, an axis that is checked at run time is
    /// out of range, or the result does not fit in memory.
    #[cfg(feature = "alloc")]
    #[fallible]
    pub fn repeat_each<U, C: crate::IntoTensor<U>, A: RepeatEachAxis<S, C::Shape>>(
        &self,
        counts: C,
        axis: A,
    ) -> crate::Tensor<T, A::Output>
    where
        U: needs::Index<op::repeat_each>,
    {
        use crate::error::{Error, ErrorKind};

        const NAME: &str = "repeat_each";
        let () = Exists::<S, A::Dim>::CHECKED;
        crate::tensor::lend!(counts);
        let axis = resolve_axis(NAME, axis.position(), self.sizes())?;
        if counts.sizes() != [self.sizes()[axis]] {
            let template = "axis {} of shape [] needs one count for each entry, not shape []";
            let error = Error::new(ErrorKind::Shape, NAME, template);
            return Err(error.number(axis).shape(self.sizes()).shape(counts.sizes()));
        }
        let each = || counts.strided().elements().map(|&count| Into::<i128>::into(count));
        if let Some(negative) = each().find(|&count| count < 0) {
            return Err(
                Error::new(ErrorKind::Value, NAME, "the count {} is negative").number(negative)
            );
        }
        let len = usize::try_from(each().sum::<i128>()).unwrap_or(usize::MAX);
        let mut sources = crate::Tensor::<i64, (crate::Dyn,)>::build(NAME, &[len], |out| {
            each().zip(0..).for_each(|(count, at)| out.extend_with(count as usize, |_| at));
        })?;
        record!(sources = Opaque(NAME).call(), counts);
        self.gathered(&sources, axis as isize, 0)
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
        self.differences(axis.position())
    }

    /// A [`diff`](Self::diff) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let steps: Tensor<f32, shape![15999]> = Tensor::<f32, shape![16000]>::ones().diff_as(axis![0]);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn diff_as<R: Shape>(&self, axis: impl AxisOf<S>) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Number<op::diff>,
    {
        const { assert_shortens::<S, _, R>() }.about(&axis);
        self.differences(axis.position())
    }

    #[inline]
    fn differences<R: Shape>(&self, axis: isize) -> Result<TensorBase<T, R, K::Owned>>
    where
        T: crate::Number,
    {
        let axis = resolve_axis("diff", axis, self.sizes())?;
        self.shortened::<R>(axis, 1)?.with::<Sub, _>(&self.shortened::<R>(axis, 0)?)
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
                use crate::primitives::slice_item::SliceItem;
                let run = |start, stop| SliceItem::Range { start, stop, step: 1 };
                let mut items = alloc::vec![run(None, None); self.sizes().len()];
                items[axis] = if start == 0 { run(None, Some(-1)) } else { run(Some(1), None) };
                Slice::Items(items).call()
            },
            self
        );
        Ok(result)
    }
}

/// Stops the build unless `count` of each entry of `S` along `A` can give `R`.
#[track_caller]
const fn assert_repeats<'a, S: Shape, A: AxisOf<S>, N: IntoDim, R: Shape>()
-> Asserted<(&'a N, &'a A)> {
    let own = Outline::of::<S>();
    own.assert_has(A::STATIC, "repeat");
    own.with(A::STATIC, product(own.size(A::STATIC), N::Dim::SIZE)).assert_fits::<R>("repeat");
    Asserted::HOLDS
}

/// Stops the build unless a diff of `S` along `A` can give `R`.
#[track_caller]
const fn assert_shortens<S: Shape, A: AxisOf<S>, R: Shape>() -> Asserted<A> {
    let own = Outline::of::<S>();
    own.assert_has(A::STATIC, "diff");
    let size =
        if let Some(size) = own.size(A::STATIC) { Some(size.saturating_sub(1)) } else { None };
    own.with(A::STATIC, size).assert_fits::<R>("diff");
    Asserted::HOLDS
}
