//! The parts of the shape traits that only this crate can name.

use core::fmt::Debug;
use core::ops::DerefMut;

use super::{Dim, DimInfo, Flag, Shape, Symbol, sizes};

/// Seals the traits whose other supertraits do not.
pub trait Sealed {}

/// The private side of [`Shape`].
pub trait ShapeRepr: Sized + Clone + Debug + PartialEq + Send + Sync + 'static {
    /// One `X` for each axis.
    type PerAxis<X: Copy + Default + Send + Sync + 'static>: DerefMut<Target = [X]>
        + Clone
        + Send
        + Sync;
    /// Nested arrays of this shape, if it is static.
    type Array<X: Copy + Send + Sync + 'static>: Copy + Send + Sync + 'static;
    /// Whether any size is known only at run time.
    type Open: Flag;
    /// The rank as a dim.
    type Rank: Dim;
    /// Those of one element: an array, or a slice for `AnyShape`.
    type Coordinates<'a>;
    /// This shape with `Dyn` for every dim.
    type AllOpen: Shape;
    /// This shape with `Kept` for every dim.
    type AllKept: Shape;
    /// This shape after a new first axis. At rank 6 it is `AnyShape`, so check the rank first.
    type After<D: Dim>: Shape;

    /// What the type says about each axis, or `None` if even the rank is open.
    const DIMS: Option<&'static [DimInfo]>;
    /// The number of elements, if every size is static.
    const LEN: Option<usize> = sizes::static_len(Self::DIMS);
    /// The sizes, which mean something only if `LEN` is `Some`.
    const SIZES: &'static [usize];
    /// The row-major strides of `SIZES`.
    const STRIDES: &'static [isize];

    /// A default `X` for each axis. Only `AnyShape` reads `rank`.
    fn per_axis<X: Copy + Default + Send + Sync + 'static>(rank: usize) -> Self::PerAxis<X>;
    fn coordinates(coordinates: &[usize]) -> Self::Coordinates<'_>;
    /// The shape of these sizes, which must fit the type.
    fn from_sizes(sizes: &[usize]) -> Self;
    fn to_sizes(&self) -> Self::PerAxis<usize>;

    /// Exchanges the origins of the open dims with `symbols`. An `AnyShape` has none.
    #[inline(always)]
    fn swap_symbols(&mut self, _symbols: &mut [Symbol; 6]) {}
}
