//! Cutting a tensor into parts along an axis.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::axis_vec::AxisVec;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
#[cfg(feature = "alloc")]
use crate::record::Extent;
#[cfg(feature = "alloc")]
use crate::shape::Dyn;
use crate::shape::join::{Repeated, ShapeList, assert_joins};
use crate::shape::reshape::Request;
use crate::shape::split::SizeList;
use crate::shape::{AxisOf, Const, Entries, EqualParts, Origins, PartSizes, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

/// The shapes of the parts when `S` is split along `A` into the sizes `D`.
type Shapes<S, A, D> = <<D as PartSizes<<A as AxisOf<S>>::Dim, S>>::Dims as SizeList>::Shapes<S, A>;
/// The shape of each part when `S` is split along `A` into `N`.
type Share<S, A, const N: usize> =
    <A as AxisOf<S>>::With<<<A as AxisOf<S>>::Dim as EqualParts<Const<N>, S>>::Part>;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `N` equal parts along `axis`. A pattern gives `N`. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let [left, right] = tensor![[1, 2, 3, 4]].split(axis![-1]);
    /// assert_eq!((left, right), (tensor![[1, 2]], tensor![[3, 4]]));
    /// ```
    ///
    /// # Panics
    ///
    /// If `N` does not divide a run-time size, or an axis that is checked at run time is out of range.
    #[doc(alias = "chunk")]
    #[inline]
    #[track_caller]
    pub fn split<const N: usize, A: AxisOf<S, Dim: EqualParts<Const<N>, S>>>(
        &self,
        axis: A,
    ) -> [TensorBase<T, Share<S, A, N>, K::Viewed<'_>>; N] {
        or_panic(self.try_split(axis))
    }

    /// [`split`](Self::split) with its error returned.
    #[inline]
    pub fn try_split<const N: usize, A: AxisOf<S, Dim: EqualParts<Const<N>, S>>>(
        &self,
        axis: A,
    ) -> Result<[TensorBase<T, Share<S, A, N>, K::Viewed<'_>>; N]> {
        self.try_split_as(axis)
    }

    /// A [`split`](Self::split) into parts whose shape the caller names, for any size and for generic
    /// code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Tensor::<u8, shape![10002]>::zeros();
    /// let [first, second] = x.split_as::<shape![5001], 2>(axis![0]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`split`](Self::split), and if run-time sizes do not give `R`.
    #[inline]
    #[track_caller]
    pub fn split_as<R: Shape, const N: usize>(
        &self,
        axis: impl AxisOf<S>,
    ) -> [TensorBase<T, R, K::Viewed<'_>>; N] {
        or_panic(self.try_split_as(axis))
    }

    /// [`split_as`](Self::split_as) with its error returned.
    #[inline]
    pub fn try_split_as<R: Shape, const N: usize>(
        &self,
        axis: impl AxisOf<S>,
    ) -> Result<[TensorBase<T, R, K::Viewed<'_>>; N]> {
        const { assert!(N > 0, "cannot split into 0 parts") };
        let axis = self.split_axis::<Repeated<R, Const<N>>, _>(axis)?;
        check_divides(self.sizes(), axis, N)?;
        try_array(|index| self.equal_part(axis, index, N))
    }

    /// A [`split`](Self::split) into a number of equal parts that is known only at run time.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3, 4].split_vec(2, axis![0])[1].to_vec(), [3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `count` is 0 or does not divide the size, or an axis that is checked at run time is out of range.
    #[cfg(feature = "alloc")]
    #[must_use]
    #[track_caller]
    pub fn split_vec<A: AxisOf<S>>(
        &self,
        count: usize,
        axis: A,
    ) -> Vec<TensorBase<T, A::With<Dyn>, K::Viewed<'_>>> {
        or_panic(self.try_split_vec(count, axis))
    }

    /// [`split_vec`](Self::split_vec) with its error returned.
    #[cfg(feature = "alloc")]
    pub fn try_split_vec<A: AxisOf<S>>(
        &self,
        count: usize,
        axis: A,
    ) -> Result<Vec<TensorBase<T, A::With<Dyn>, K::Viewed<'_>>>> {
        let axis = resolve_axis("split", axis.position(), self.sizes())?;
        check_divides(self.sizes(), axis, count)?;
        try_vec("split", count, |index| self.equal_part(axis, index, count))
    }

    /// Parts of the listed `sizes` along `axis`. One size may be `-1`, for what is left. Nothing is
    /// copied.
    ///
    /// Sizes in [`dims!`](crate::dims!) give a tuple, and a slice of `usize`s or `isize`s gives a `Vec`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (head, rest) = tensor![1, 2, 3, 4].split_sizes(dims![1, -1], axis![0]);
    /// assert_eq!((head, rest), (tensor![1], tensor![2, 3, 4]));
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not add up, or an axis that is checked at run time is out of range.
    #[doc(alias = "split_with_sizes", alias = "split_at")]
    #[inline]
    #[track_caller]
    pub fn split_sizes<A: AxisOf<S>, D: PartSizes<A::Dim, S>>(
        &self,
        sizes: D,
        axis: A,
    ) -> <Shapes<S, A, D> as PartShapes>::Tensors<T, K::Viewed<'_>>
    where
        Shapes<S, A, D>: PartShapes,
    {
        or_panic(self.try_split_sizes(sizes, axis))
    }

    /// [`split_sizes`](Self::split_sizes) with its error returned.
    #[inline]
    pub fn try_split_sizes<A: AxisOf<S>, D: PartSizes<A::Dim, S>>(
        &self,
        sizes: D,
        axis: A,
    ) -> Result<<Shapes<S, A, D> as PartShapes>::Tensors<T, K::Viewed<'_>>>
    where
        Shapes<S, A, D>: PartShapes,
    {
        self.try_split_sizes_as::<Shapes<S, A, D>>(sizes, axis)
    }

    /// A [`split_sizes`](Self::split_sizes) into a tuple of shapes that the caller names, for any size
    /// and for generic code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Tensor::<u8, shape![10001]>::zeros();
    /// let (one, rest) = x.split_sizes_as::<(shape![1], shape![10000])>(dims![1, -1], axis![0]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`split_sizes`](Self::split_sizes), and if `sizes` do not give `R`.
    #[inline]
    #[track_caller]
    pub fn split_sizes_as<R: PartShapes>(
        &self,
        sizes: impl Request,
        axis: impl AxisOf<S>,
    ) -> R::Tensors<T, K::Viewed<'_>> {
        or_panic(self.try_split_sizes_as::<R>(sizes, axis))
    }

    /// [`split_sizes_as`](Self::split_sizes_as) with its error returned.
    #[inline]
    pub fn try_split_sizes_as<R: PartShapes>(
        &self,
        sizes: impl Request,
        axis: impl AxisOf<S>,
    ) -> Result<R::Tensors<T, K::Viewed<'_>>> {
        let axis = self.split_axis::<R, _>(axis)?;
        let mut origins = Origins::default();
        let request = sizes.request(&mut origins);
        origins.symbols.into_iter().for_each(|symbol| symbol.read());
        R::cut(self, &mut Cuts::new(self.sizes(), axis, &request)?)
    }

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
    #[track_caller]
    pub fn unstack<const N: usize, A: AxisOf<S, Dim: Entries<N, S>>>(
        &self,
        axis: A,
    ) -> [TensorBase<T, A::Without, K::Viewed<'_>>; N] {
        or_panic(self.try_unstack(axis))
    }

    /// [`unstack`](Self::unstack) with its error returned.
    #[inline]
    pub fn try_unstack<const N: usize, A: AxisOf<S, Dim: Entries<N, S>>>(
        &self,
        axis: A,
    ) -> Result<[TensorBase<T, A::Without, K::Viewed<'_>>; N]> {
        let axis = resolve_axis("unstack", axis.position(), self.sizes())?;
        if self.sizes()[axis] != N {
            let template = "axis {} of shape [] does not have {} entries";
            let error = Error::new(ErrorKind::Shape, "unstack", template);
            return Err(error.number(axis).shape(self.sizes()).number(N));
        }
        try_array(|index| self.unstacked(axis, index))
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
    #[track_caller]
    pub fn unstack_vec<A: AxisOf<S>>(
        &self,
        axis: A,
    ) -> Vec<TensorBase<T, A::Without, K::Viewed<'_>>> {
        or_panic(self.try_unstack_vec(axis))
    }

    /// [`unstack_vec`](Self::unstack_vec) with its error returned.
    #[cfg(feature = "alloc")]
    pub fn try_unstack_vec<A: AxisOf<S>>(
        &self,
        axis: A,
    ) -> Result<Vec<TensorBase<T, A::Without, K::Viewed<'_>>>> {
        let axis = resolve_axis("unstack", axis.position(), self.sizes())?;
        if const { <A::Dim as crate::shape::Dim>::SIZE.is_none() } {
            crate::tensor::escape!(self, Size);
        }
        try_vec("unstack", self.sizes()[axis], |index| self.unstacked(axis, index))
    }

    #[inline(always)]
    fn split_axis<Parts: ShapeList, A: AxisOf<S>>(&self, axis: A) -> Result<usize> {
        const { assert_joins::<Parts, S>("split", A::STATIC) };
        resolve_axis("split", axis.position(), self.sizes())
    }

    #[inline(always)]
    fn unstacked<R: Shape>(
        &self,
        axis: usize,
        index: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let mut result =
            self.without_axes("unstack", self.offset_at(axis, index), |i| i == axis)?;
        record!(result = Op::Unstack { axis, index }, self);
        Ok(result)
    }

    #[inline(always)]
    fn equal_part<R: Shape>(
        &self,
        axis: usize,
        index: usize,
        count: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let len = self.sizes()[axis] / count;
        let start = index * len;
        let mut result = self.part_at(axis, start, len)?;
        record!(result = Op::Split { axis, start, extent: Extent::Share { index, count } }, self);
        Ok(result)
    }

    #[inline(always)]
    fn next_part<R: Shape>(&self, cuts: &mut Cuts<'_>) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (axis, start, index) = (cuts.axis, cuts.start, cuts.index);
        let len = usize::try_from(cuts.request[index]).unwrap_or(cuts.left_over);
        (cuts.start, cuts.index) = (start + len, index + 1);
        let mut result = self.part_at(axis, start, len)?;
        record!(result = Op::Split { axis, start, extent: cuts.extent(index) }, self);
        Ok(result)
    }

    #[inline(always)]
    fn part_at<R: Shape>(
        &self,
        axis: usize,
        start: usize,
        len: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let x = self.strided();
        let mut sizes = S::per_axis(x.sizes.len());
        sizes.copy_from_slice(x.sizes);
        sizes[axis] = len;
        self.restrided(
            "split",
            self.offset_at(axis, if len == 0 { 0 } else { start }),
            &sizes,
            x.strides,
        )
    }

    /// Where the entry `index` of `axis` starts. An empty tensor's strides mean nothing.
    #[inline(always)]
    fn offset_at(&self, axis: usize, index: usize) -> usize {
        let x = self.strided();
        let steps = if x.len() == 0 { 0 } else { index as isize * x.strides[axis] };
        x.offset.wrapping_add_signed(steps)
    }
}

/// The listed sizes of a split, checked, and how far they have been used.
pub struct Cuts<'a> {
    request: &'a AxisVec<i128>,
    axis: usize,
    /// The size of the `-1`.
    left_over: usize,
    index: usize,
    start: usize,
    #[cfg(feature = "alloc")]
    inferred: Option<usize>,
}

impl<'a> Cuts<'a> {
    #[inline]
    fn new(sizes: &[usize], axis: usize, request: &'a AxisVec<i128>) -> Result<Self> {
        let refuse = |template| {
            Err(Error::new(ErrorKind::Shape, "split", template)
                .number(axis)
                .shape(sizes)
                .shape(request))
        };
        let inferred = request.iter().position(|&size| size == -1);
        if request.iter().filter(|&&size| size < 0).count() > usize::from(inferred.is_some()) {
            return refuse(
                "cannot split axis {} of shape [] into []: one size may be -1, and no other may be negative",
            );
        }
        let left_over = sizes[axis] as i128 - request.iter().map(|&size| size.max(0)).sum::<i128>();
        if request.is_empty() || left_over < 0 || left_over > 0 && inferred.is_none() {
            return refuse("cannot split axis {} of shape [] into []: the sizes do not add up");
        }
        Ok(Self {
            request,
            axis,
            left_over: left_over as usize,
            index: 0,
            start: 0,
            #[cfg(feature = "alloc")]
            inferred,
        })
    }

    #[cfg(feature = "alloc")]
    fn extent(&self, index: usize) -> Extent {
        match self.inferred {
            Some(inferred) if index == inferred => Extent::Rest,
            Some(inferred) if index > inferred => Extent::Back,
            _ => Extent::Front,
        }
    }
}

/// The shapes of a split's parts: a tuple of up to six.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of shapes",
    note = "name one shape for each part, as in `(shape![1], shape![None])`"
)]
pub trait PartShapes: ShapeList {
    /// Tensors of these shapes.
    type Tensors<T: Element, K: Storage>;

    #[doc(hidden)]
    fn cut<'x, T: Element, S: Shape, K: Storage>(
        x: &'x TensorBase<T, S, K>,
        cuts: &mut Cuts<'_>,
    ) -> Result<Self::Tensors<T, K::Viewed<'x>>>;
}

#[cfg(feature = "alloc")]
#[diagnostic::do_not_recommend]
impl<R: Shape> PartShapes for Repeated<R, Dyn> {
    type Tensors<T: Element, K: Storage> = Vec<TensorBase<T, R, K>>;

    fn cut<'x, T: Element, S: Shape, K: Storage>(
        x: &'x TensorBase<T, S, K>,
        cuts: &mut Cuts<'_>,
    ) -> Result<Self::Tensors<T, K::Viewed<'x>>> {
        try_vec("split", cuts.request.len(), |_| x.next_part(cuts))
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: Shape, $($rest: Shape),*> PartShapes for ($first, $($rest,)*) {
            type Tensors<T: Element, K: Storage> = (TensorBase<T, $first, K>, $(TensorBase<T, $rest, K>,)*);

            #[inline(always)]
            fn cut<'x, T: Element, S: Shape, K: Storage>(
                x: &'x TensorBase<T, S, K>,
                cuts: &mut Cuts<'_>,
            ) -> Result<Self::Tensors<T, K::Viewed<'x>>> {
                let count = <Self as ShapeList>::DIMS.len();
                if cuts.request.len() != count {
                    let error = Error::new(ErrorKind::Shape, "split", "the sizes [] do not give {} parts");
                    return Err(error.shape(cuts.request).number(count));
                }
                Ok((x.next_part::<$first>(cuts)?, $(x.next_part::<$rest>(cuts)?,)*))
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(R0 R1 R2 R3 R4 R5);

#[inline]
fn check_divides(sizes: &[usize], axis: usize, count: usize) -> Result<()> {
    if count > 0 && sizes[axis].is_multiple_of(count) {
        return Ok(());
    }
    let template = "cannot split axis {} of shape [] into {} equal parts";
    Err(Error::new(ErrorKind::Shape, "split", template).number(axis).shape(sizes).number(count))
}

/// The parts have one shape, so if the first can be made, all can.
#[inline(always)]
fn try_array<X, const N: usize>(part: impl Fn(usize) -> Result<X>) -> Result<[X; N]> {
    let mut first = if N > 0 { Some(part(0)?) } else { None };
    Ok(core::array::from_fn(|index| first.take().unwrap_or_else(|| or_panic(part(index)))))
}

/// An empty tensor can have more parts than memory holds.
#[cfg(feature = "alloc")]
fn try_vec<X>(
    operation: &'static str,
    count: usize,
    mut part: impl FnMut(usize) -> Result<X>,
) -> Result<Vec<X>> {
    let mut parts = Vec::new();
    parts.try_reserve_exact(count).map_err(|_| {
        Error::new(ErrorKind::Limit, operation, "{} parts are too many to hold").number(count)
    })?;
    for index in 0..count {
        parts.push(part(index)?);
    }
    Ok(parts)
}
