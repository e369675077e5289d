//! The shape of unknown rank.

use core::fmt;
use core::ops::Deref;

use super::{Dim, DimInfo, Dyn, IntoShape, Sealed, Shape, ShapeParts, ShapeRepr, Yes};
use crate::kernels::AxisVec;

/// A shape whose rank is known only at run time. It also holds the ranks above 6.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x: Tensor<i32, AnyShape> = Tensor::from_vec(vec![1, 2, 3, 4], [2, 2])?;
/// assert_eq!(x.sum(axis![0]).shape(), [2]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct AnyShape(AxisVec<usize>);

impl Deref for AnyShape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl fmt::Debug for AnyShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ShapeRepr for AnyShape {
    type PerAxis<X: Copy + Default + Send + Sync + 'static> = AxisVec<X>;
    type Array<X: Copy + Send + Sync + 'static> = [X; 0];
    type Open = Yes;
    type Rank = Dyn;
    type Coordinates<'a> = &'a [usize];
    type AllOpen = Self;
    type AllKept = Self;
    type After<D: Dim> = Self;

    const DIMS: Option<&'static [DimInfo]> = None;
    const SIZES: &'static [usize] = &[];
    const STRIDES: &'static [isize] = &[];

    #[inline]
    fn per_axis<X: Copy + Default + Send + Sync + 'static>(rank: usize) -> AxisVec<X> {
        AxisVec::filled(X::default(), rank)
    }

    #[inline]
    fn from_sizes(sizes: &[usize]) -> Self {
        Self(sizes.into())
    }

    #[inline]
    fn coordinates(coordinates: &[usize]) -> &[usize] {
        coordinates
    }

    #[inline]
    fn to_sizes(&self) -> AxisVec<usize> {
        self.0.clone()
    }
}

impl ShapeParts for AnyShape {
    type Last = Dyn;
    type Row = (Dyn,);
    type LastKept = Self;
    type WithoutLast = Self;
    type Reversed = Self;
    type WithLast<D: Dim> = Self;
}

#[diagnostic::do_not_recommend]
impl Shape for AnyShape {
    const RANK: Option<usize> = None;
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Sealed for $list {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoShape for $list {
            type Shape = AnyShape;

            #[inline]
            fn into_shape(self) -> AnyShape {
                AnyShape::from_sizes(&self)
            }
        }
    )*};
}

lists! {
    [] AnyShape;
    [] &[usize];
    [const N: usize] [usize; N];
}

#[cfg(feature = "alloc")]
lists! {
    [] alloc::vec::Vec<usize>;
    [] &alloc::vec::Vec<usize>;
}
