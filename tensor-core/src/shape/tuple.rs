//! Tuples of dims as shapes.

use generic_array::GenericArray;
use typenum::{U0, U1, U2, U3, U4, U5, U6};

use super::dim::NoAxis;
use super::{
    AnyShape, Dim, DimInfo, DimRepr, Flag, IntoDim, IntoShape, Kept, No, Sealed, Shape, ShapeParts,
    ShapeRepr, StaticDim, StaticShape, Symbol, sizes,
};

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
    ($rank:literal $len:ty, $after:ty; $($dim:ident $axis:tt)*) => {
        impl<$($dim: Dim),*> ShapeRepr for ($($dim,)*) {
            type PerAxis<X: Copy + Default + Send + Sync + 'static> = GenericArray<X, $len>;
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
                GenericArray::from_array([X::default(); $rank])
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
                GenericArray::from_array([$(self.$axis.raw()),*])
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

tuple!(0 U0, (First,););
tuple!(1 U1, (First, A); A 0);
tuple!(2 U2, (First, A, B); A 0 B 1);
tuple!(3 U3, (First, A, B, C); A 0 B 1 C 2);
tuple!(4 U4, (First, A, B, C, D); A 0 B 1 C 2 D 3);
tuple!(5 U5, (First, A, B, C, D, E); A 0 B 1 C 2 D 3 E 4);
tuple!(6 U6, AnyShape; A 0 B 1 C 2 D 3 E 4 F 5);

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
