//! Python's indexing, to read and to write.

pub(crate) mod shape;

use self::shape::known::Known;
use self::shape::{SliceItem, assert_slices};
use super::binary::check_target;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::{copy, row_major};
use crate::ops::ViewMut;
use crate::primitives::slice_item::Selection;
use crate::shape::sizes::printable;
use crate::shape::{BroadcastsInto, Concrete, Shape, SliceItems, SliceOf};
#[cfg(feature = "std")]
use crate::shape::{Origins, Shaping, Symbol};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{Broadcasted, IntoTensor, TensorBase, record};

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](super::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The part that Python's `x[...]` selects, written in [`s!`](crate::s!). Nothing is copied.
    ///
    /// The result is a value of its own: writing to it leaves `self` as it is. To change `self`, use
    /// [`slice_mut`](Self::slice_mut).
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(x.slice(s![-1, ::-1]), tensor![6, 5, 4]);
    /// let start = 1;
    /// let columns: Tensor<i32, shape![2, None]> = x.slice(s![:, start:]);
    /// assert_eq!(columns, tensor![[2, 3], [5, 6]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a check at run time finds an index out of range, too many indices or a step of 0.
    #[doc(alias = "strided_slice", alias = "getitem")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline)]
    #[fallible]
    pub fn slice<I: SliceOf<S>>(
        &self,
        slice: I,
    ) -> TensorBase<T, I::Output, K::Part<'_, I::Output>> {
        const { assert_slices::<S, I, I::Output>() };
        self.sliced("slice", slice).map(Self::as_part)
    }

    /// The same part, to change in place. A shared buffer is copied first, so no other tensor changes.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut u = tensor![[1, 2, 3], [4, 5, 6]];
    /// let mut right = u.slice_mut(s![:, 1:]);
    /// right += [10, 20];
    /// right[[0, 0]] = 0;
    /// assert_eq!(u, tensor![[1, 0, 23], [4, 15, 26]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`slice`](Self::slice) does.
    #[doc(alias = "row_mut", alias = "column_mut")]
    #[inline]
    #[fallible]
    pub fn slice_mut<I: SliceOf<S>>(&mut self, slice: I) -> ViewMut<'_, T, I::Output>
    where
        K: OwnedStorage,
    {
        const { assert_slices::<S, I, I::Output>() };
        self.view_mut().into_slice(slice)
    }

    /// Python's `x[...] = value`, with `value` broadcast. A shared buffer is copied first, so no
    /// other tensor changes.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut x = tensor![[1, 2, 3], [4, 5, 6]];
    /// x.assign_slice(s![:, 1:], 0);
    /// x.assign_slice(s![0, ::-1], [7, 8, 9]);
    /// assert_eq!(x, tensor![[9, 8, 7], [4, 0, 0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`slice`](Self::slice) does, or if run-time sizes do not broadcast into the slice. `self`
    /// then stays as it was.
    #[doc(alias = "setitem")]
    #[inline]
    #[fallible]
    pub fn assign_slice<I: SliceOf<S>, V: IntoTensor<T>>(&mut self, slice: I, value: V)
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>,
    {
        const { assert_slices::<S, I, I::Output>() };
        self.write_slice::<I::Output, I, V>(slice, value)
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// A [`slice`](Self::slice) whose result the caller names, for any size and for generic code.
    /// Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn head<const N: usize>(x: &Tensor<i32, shape![N]>) -> Tensor<i32, shape![2]> {
    ///     x.slice_as(s![:2])
    /// }
    /// assert_eq!(head(&tensor![1, 2, 3]), tensor![1, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `slice` does, or if run-time sizes give another shape.
    #[inline]
    #[fallible]
    pub fn slice_as<R: Shape>(&self, slice: impl SliceItems) -> TensorBase<T, R, K::Viewed<'_>> {
        const { assert_slices::<S, _, R>() }.about(&slice);
        self.sliced("slice_as", slice)
    }

    #[inline(always)]
    pub(super) fn sliced<R: Shape, I: SliceItems>(
        &self,
        operation: &'static str,
        slice: I,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        if const { Known::of::<S, R>(I::WRITTEN).is_some() }
            && let Some(known) = const { &Known::of::<S, R>(I::WRITTEN) }
        {
            let (x, mut strides) = (self.strided(), R::per_axis(R::SIZES.len()));
            let offset = known.lay_out((x.offset, x.strides), &mut strides);
            let mut result = self.restrided(operation, offset, R::SIZES, &strides)?;
            #[cfg(feature = "alloc")]
            let items = || {
                crate::error::or_panic(Selection::new(operation, slice.items(), x.sizes))
                    .spelled_out()
            };
            record!(result = Slice::Items(items().collect()).call(), self);
            return Ok(result);
        }
        #[cfg(feature = "std")]
        if const { R::LEN.is_none() && shape::entry::Link::may_have_prefix(I::WRITTEN) }
            && let (items, symbols) = slice.symbolic_items()
            && symbols.iter().any(|symbol| symbol.is_live())
        {
            return self.sliced_to_symbols(operation, items, symbols);
        }
        self.sliced_by(operation, slice.items())
    }

    /// In a trace, a slice with a `:len` whose length stays open: the other entries, then a cut.
    #[cfg(feature = "std")]
    #[cold]
    fn sliced_to_symbols<R: Shape>(
        &self,
        operation: &'static str,
        items: &[SliceItem],
        symbols: &[Symbol],
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let mut result: TensorBase<T, R, _> = self.sliced_by(operation, items)?;
        let (mut others, mut origins) = (items.to_vec(), Origins::default());
        let kept = |items: &[SliceItem]| {
            items.iter().filter(|item| !matches!(item, SliceItem::Index(_))).count()
        };
        for (at, &symbol) in symbols.iter().enumerate().filter(|(_, own)| own.is_live()) {
            let axis = match items[..at].contains(&SliceItem::Ellipsis) {
                true => result.rank() - kept(&items[at..]),
                false => kept(&items[..at]),
            };
            match origins.symbols.get_mut(axis) {
                Some(place) => (*place, others[at]) = (symbol, SliceItem::ALL),
                None => symbol.read(),
            }
        }
        let uncut = self.sliced_by::<crate::shape::AnyShape>(operation, &others)?;
        result.sized_by(Shaping::Prefix, &uncut, origins);
        Ok(result)
    }

    #[inline(always)]
    fn sliced_by<R: Shape>(
        &self,
        operation: &'static str,
        items: &[SliceItem],
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let x = self.strided();
        let plan = Selection::new(operation, items, x.sizes)?;
        if R::RANK.is_some_and(|rank| rank != plan.rank) {
            let template = "expected shape [], but the slice has rank {}";
            let error = Error::new(ErrorKind::Shape, operation, template);
            return Err(error.shape(&printable(R::DIMS)).number(plan.rank));
        }
        let (mut sizes, mut strides) = (R::per_axis(plan.rank), R::per_axis(plan.rank));
        let offset = plan.lay_out((x.offset, x.strides), &mut sizes, &mut strides)?;
        let mut result = self.restrided(operation, offset, &sizes, &strides)?;
        record!(result = Slice::Items(plan.spelled_out().collect()).call(), self);
        Ok(result)
    }

    #[inline]
    pub(super) fn write_slice<R: Shape, I: SliceItems, V: IntoTensor<T>>(
        &mut self,
        slice: I,
        value: V,
    ) -> Result<()>
    where
        K: OwnedStorage,
    {
        const OPERATION: &str = "assign_slice";
        let mut own;
        let value = match IntoTensor::as_tensor(&value) {
            Some(value) => value,
            None => {
                own = value.into_tensor();
                own.part_from(self);
                &own
            }
        };
        let whole = S::from_sizes(self.sizes()).to_sizes();
        let mut whole_strides = S::per_axis(whole.len());
        row_major(&whole, &mut whole_strides);
        let plan = Selection::new(OPERATION, slice.items(), &whole)?;
        let (mut sizes, mut strides) = (R::per_axis(plan.rank), R::per_axis(plan.rank));
        let offset = plan.lay_out((0, &whole_strides), &mut sizes, &mut strides)?;
        check_target::<R, V::Shape>(OPERATION, &sizes, value.sizes())?;

        #[cfg(feature = "alloc")]
        let before = (self.is_tracked() || value.is_tracked()).then(|| self.clone());
        let stretched = Broadcasted::<R>::new(value.strided(), plan.rank);
        copy::assign(self.make_mut(), offset, &strides, stretched.of(value.strided(), &sizes));
        #[cfg(feature = "alloc")]
        if let Some(before) = before {
            record!(
                self = Compute::<T>::call(Assign {
                    slice: Slice::Items(plan.spelled_out().collect()),
                    adds: false
                }),
                before,
                value
            );
            if !self.is_tracked() {
                crate::tensor::escape!(value, Untracked);
            }
        }
        Ok(())
    }
}
