//! Cutting a tensor into parts of listed sizes along an axis.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::shape::SizeList;
#[cfg(feature = "alloc")]
use super::try_vec;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::ops::join::shape::assert_joins;
use crate::ops::reshape::shape::Request;
#[cfg(feature = "alloc")]
use crate::primitives::primitive::slice::{Edge, Slice};
use crate::shape::axis::SplitAxis;
use crate::shape::list::ShapeList;
#[cfg(feature = "alloc")]
use crate::shape::{Dyn, list::Repeated};
use crate::shape::{Origins, PartSizes, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

/// The shapes of the parts when `S` is split along `A` into the sizes `D`.
type Shapes<S, A, D> =
    <<D as PartSizes<<A as SplitAxis<S>>::Size, S>>::Dims as SizeList>::Shapes<S, A>;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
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
    #[must_use]
    #[inline]
    #[fallible]
    pub fn split_sizes<A: SplitAxis<S>, D: PartSizes<A::Size, S>>(
        &self,
        sizes: D,
        axis: A,
    ) -> <Shapes<S, A, D> as PartShapes>::Tensors<T, K::Viewed<'_>>
    where
        Shapes<S, A, D>: PartShapes,
    {
        self.listed_parts::<Shapes<S, A, D>>(sizes, axis.position())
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
    #[must_use]
    #[inline]
    #[fallible]
    pub fn split_sizes_as<R: PartShapes>(
        &self,
        sizes: impl Request,
        axis: impl SplitAxis<S>,
    ) -> R::Tensors<T, K::Viewed<'_>> {
        const { assert_joins::<R, S, _>("split") }.about(&axis);
        self.listed_parts::<R>(sizes, axis.position())
    }

    #[inline(always)]
    fn listed_parts<R: PartShapes>(
        &self,
        sizes: impl Request,
        position: isize,
    ) -> Result<R::Tensors<T, K::Viewed<'_>>> {
        let axis = resolve_axis("split", position, self.sizes())?;
        let mut origins = Origins::default();
        let request = sizes.request(&mut origins);
        origins.symbols.into_iter().for_each(|symbol| symbol.read());
        R::cut(self, &mut Cuts::new(self.sizes(), axis, &request)?)
    }

    #[inline(always)]
    fn next_part<R: Shape>(&self, cuts: &mut Cuts<'_>) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (axis, start, index) = (cuts.axis, cuts.start, cuts.index);
        let len = usize::try_from(cuts.request[index]).unwrap_or(cuts.left_over);
        (cuts.start, cuts.index) = (start + len, index + 1);
        let mut result = self.part_at("split", axis, start, len)?;
        record!(result = cuts.run(index, start..start + len, self.sizes()[axis]).call(), self);
        Ok(result)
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

    /// The `part` of an axis of the size `whole`. One after the `-1` keeps its distance from the end.
    #[cfg(feature = "alloc")]
    fn run(&self, index: usize, part: core::ops::Range<usize>, whole: usize) -> Slice {
        let edge = |cut: usize, at: usize| match self.inferred {
            Some(inferred) if cut > inferred => Edge::Back(whole - at),
            _ => Edge::Front(at),
        };
        let (start, stop) = (edge(index, part.start), edge(index + 1, part.end));
        Slice::Run {
            axis: self.axis,
            start,
            stop,
            least: whole - self.left_over,
            exact: self.inferred.is_none(),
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
