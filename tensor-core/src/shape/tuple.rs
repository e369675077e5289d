//! Tuples of dims as shapes.

use core::ops::{Deref, DerefMut};

use super::dim::NoAxis;
use super::{
    AnyShape, Dim, DimInfo, DimRepr, Flag, IntoDim, IntoShape, Kept, No, Sealed, Shape, ShapeParts,
    ShapeRepr, StaticDim, StaticShape, Symbol, sizes,
};

/// One entry for each of `N` axes. generic-array would have rustc work out 256⁸ in typenum wherever a
/// generic function holds a tensor.
#[derive(Clone, Copy)]
pub struct AxisArray<X, const N: usize>(pub(crate) [X; N]);

impl<X, const N: usize> Deref for AxisArray<X, N> {
    type Target = [X];

    #[inline(always)]
    fn deref(&self) -> &[X] {
        &self.0
    }
}

impl<X, const N: usize> DerefMut for AxisArray<X, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [X] {
        &mut self.0
    }
}

impl<X, const N: usize> From<[X; N]> for AxisArray<X, N> {
    #[inline(always)]
    fn from(entries: [X; N]) -> Self {
        Self(entries)
    }
}

macro_rules! nested {
    ($x:ty;) => { $x };
    ($x:ty; $first:ident $($rest:ident)*) => { <$first as DimRepr>::Array<nested!($x; $($rest)*)> };
}

macro_rules! kept {
    ($dim:ident) => {
        Kept
    };
}
pub(super) use kept;

macro_rules! open {
    ($dim:ident) => {
        super::Dyn
    };
}

macro_rules! reversed {
    ([$($done:ident)*]) => { ($($done,)*) };
    ([$($done:ident)*] $first:ident $($rest:ident)*) => { reversed!([$first $($done)*] $($rest)*) };
}

macro_rules! any_open {
    () => { No };
    ($first:ident $($rest:ident)*) => { <<$first as DimRepr>::Open as Flag>::Or<any_open!($($rest)*)> };
}

macro_rules! tuple {
    ($rank:literal, $after:ty; $($dim:ident $axis:tt)*) => {
        impl<$($dim: Dim),*> ShapeRepr for ($($dim,)*) {
            type PerAxis<X: Copy + Default + Send + Sync + 'static> = AxisArray<X, $rank>;
            type Array<X: Copy + Send + Sync + 'static> = nested!(X; $($dim)*);
            type Open = any_open!($($dim)*);
            type Rank = super::Const<$rank>;
            type Coordinates<'a> = [usize; $rank];
            type AllOpen = ($(open!($dim),)*);
            type AllKept = ($(kept!($dim),)*);
            type After<First: Dim> = $after;

            const DIMS: Option<&'static [DimInfo]> = Some(&[$($dim::INFO),*]);
            const SIZES: &'static [usize] = &[$(sizes::or_zero($dim::INFO)),*];
            const STRIDES: &'static [isize] = &sizes::static_strides::<$rank>(Self::SIZES);

            #[inline(always)]
            #[allow(clippy::zero_repeat_side_effects)]
            fn per_axis<X: Copy + Default + Send + Sync + 'static>(_: usize) -> Self::PerAxis<X> {
                AxisArray([X::default(); $rank])
            }

            #[inline(always)]
            #[allow(clippy::unused_unit)]
            fn from_sizes(_sizes: &[usize]) -> Self {
                ($($dim::from_raw(_sizes[$axis]),)*)
            }

            #[inline(always)]
            fn coordinates(_coordinates: &[usize]) -> [usize; $rank] {
                [$(_coordinates[$axis]),*]
            }

            #[inline(always)]
            fn to_sizes(&self) -> Self::PerAxis<usize> {
                AxisArray([$(self.$axis.raw()),*])
            }

            #[inline(always)]
            fn swap_symbols(&mut self, _symbols: &mut [Symbol; 6]) {
                $(self.$axis.swap_symbol(&mut _symbols[$axis]);)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Shape for ($($dim,)*) {
            const RANK: Option<usize> = Some($rank);
        }

        #[diagnostic::do_not_recommend]
        impl<$($dim: StaticDim),*> StaticShape for ($($dim,)*) {}

        impl<$($dim),*> Sealed for ($($dim,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($dim: IntoDim),*> IntoShape for ($($dim,)*) {
            type Shape = ($($dim::Dim,)*);

            #[inline(always)]
            #[allow(clippy::unused_unit)]
            fn into_shape(self) -> Self::Shape {
                ($(self.$axis.into_dim(),)*)
            }
        }
    };
}

tuple!(0, (First,););
tuple!(1, (First, A); A 0);
tuple!(2, (First, A, B); A 0 B 1);
tuple!(3, (First, A, B, C); A 0 B 1 C 2);
tuple!(4, (First, A, B, C, D); A 0 B 1 C 2 D 3);
tuple!(5, (First, A, B, C, D, E); A 0 B 1 C 2 D 3 E 4);
tuple!(6, AnyShape; A 0 B 1 C 2 D 3 E 4 F 5);

impl ShapeParts for () {
    type Last = NoAxis;
    type Row = ();
    type LastKept = ();
    type WithoutLast = ();
    type Reversed = ();
    type WithLast<D: Dim> = (D,);
}

macro_rules! parts {
    ($([$($lead:ident)*])*) => {$(
        impl<$($lead: Dim,)* Z: Dim> ShapeParts for ($($lead,)* Z,) {
            type Last = Z;
            type Row = (Z,);
            type LastKept = ($($lead,)* Kept,);
            type WithoutLast = ($($lead,)*);
            type Reversed = reversed!([] $($lead)* Z);
            type WithLast<New: Dim> = ($($lead,)* New,);
        }
    )*};
}

parts!([] [A] [A B] [A B C] [A B C D] [A B C D E]);
