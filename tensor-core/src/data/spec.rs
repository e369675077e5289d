//! What an element's type says about it.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
#[cfg(feature = "std")]
use core::hash::BuildHasher;
#[cfg(feature = "std")]
use std::collections::HashMap;

use half::{bf16, f16};
use num_complex::Complex;

use super::Dataset;
use crate::element::{ByteString, DType, Element, Primitive};
use crate::shape::{Const, Dyn, Shape};
use crate::storage::Storage;
use crate::structure::{Nest, PartialShape, map_types, plain_values, tuples};
use crate::tensor::TensorBase;

/// The element type and static shape of one tensor in a dataset's element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TensorSpec {
    /// The element type.
    pub dtype: DType,
    /// The sizes that are in the type.
    pub shape: PartialShape,
    /// Whether the tensor is dense, ragged or sparse.
    pub kind: TensorKind,
}

/// The kinds of tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TensorKind {
    /// A `Tensor`, an `Inline` or a plain value.
    Dense,
    /// A ragged tensor.
    Ragged,
    /// A sparse tensor.
    Sparse,
}

/// Prints as `float32 (None, 2)`.
impl fmt::Display for TensorSpec {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            TensorKind::Dense => "",
            TensorKind::Ragged => "ragged ",
            TensorKind::Sparse => "sparse ",
        };
        write!(f, "{kind}{} {}", self.dtype, self.shape)
    }
}

impl Nest<TensorSpec> {
    /// The shape of each tensor.
    #[must_use]
    #[inline]
    pub fn shapes(&self) -> Nest<PartialShape> {
        self.map(|spec| spec.shape.clone())
    }

    /// The element type of each tensor.
    #[must_use]
    #[inline]
    pub fn dtypes(&self) -> Nest<DType> {
        self.map(|spec| spec.dtype)
    }
}

/// An element whose type gives its layout, element types and static shapes.
#[diagnostic::on_unimplemented(
    message = "elements of type `{Self}` have no element spec",
    note = "an element is a number, a string, a tensor or a dataset, or a tuple, map or `#[derive(Structure)]` struct of those"
)]
pub trait HasSpec {
    /// What the type says.
    fn spec() -> Nest<TensorSpec>;
}

/// A part of an element that has no parts of its own.
pub trait Leaf {}

/// # The element spec
impl<E: HasSpec> Dataset<E> {
    /// The layout, element types and static shapes of an element. Nothing is run.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let spec = Dataset::range(0..9).map(|n| (tensor![0.5, 1.5], n)).batch(4).element_spec();
    /// assert_eq!(spec.shapes().to_string(), "((None, 2), (None,))");
    /// assert_eq!(spec.dtypes().to_string(), "(float32, int64)");
    /// ```
    #[must_use]
    pub fn element_spec(&self) -> Nest<TensorSpec> {
        E::spec()
    }
}

/// Prints the element spec.
impl<E: HasSpec> fmt::Display for Dataset<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = E::spec();
        write!(f, "<Dataset shapes: {}, types: {}>", spec.shapes(), spec.dtypes())
    }
}

impl<E: HasSpec> fmt::Debug for Dataset<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[inline]
pub(super) fn leaf(kind: TensorKind, dtype: DType, shape: PartialShape) -> Nest<TensorSpec> {
    Nest::Leaf(TensorSpec { dtype, shape, kind })
}

fn dense<T: Element, S: Shape>() -> Nest<TensorSpec> {
    leaf(TensorKind::Dense, T::DTYPE, PartialShape::of::<S>())
}

/// The spec of a derived struct with these fields.
#[inline]
pub fn struct_spec(name: &'static str, fields: &[(&str, Nest<TensorSpec>)]) -> Nest<TensorSpec> {
    Nest::Struct(name, fields.iter().map(|(key, spec)| ((*key).into(), spec.clone())).collect())
}

macro_rules! leaves {
    ($([$($generics:tt)*] $leaf:ty => $spec:expr;)*) => {$(
        impl<$($generics)*> $crate::data::spec::Leaf for $leaf {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::data::HasSpec for $leaf {
            #[inline]
            fn spec() -> $crate::structure::Nest<$crate::data::TensorSpec> {
                $spec
            }
        }
    )*};
}
pub(super) use leaves;

leaves! {
    [T: Element, S: Shape, K: Storage] TensorBase<T, S, K> => dense::<T, S>();
    [T: Element] Vec<T> => dense::<T, (Dyn,)>();
    [T: Primitive, const N: usize] [T; N] => dense::<T, (Const<N>,)>();
    [E: HasSpec] Dataset<E> => Nest::Dataset(E::spec().into());
}

#[cfg(feature = "std")]
leaves!([] std::path::PathBuf => dense::<ByteString, ()>(););

macro_rules! scalar {
    ($plain:ty => $element:ty, $convert:expr) => {
        leaves!([] $plain => dense::<$element, ()>(););
    };
}

plain_values!(scalar);

macro_rules! tuple {
    ($($item:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: HasSpec),*> HasSpec for ($($item,)*) {
            fn spec() -> Nest<TensorSpec> {
                Nest::Tuple(alloc::vec![$($item::spec()),*])
            }
        }
    };
}

tuples!(tuple);

macro_rules! map {
    ([$($generics:tt)*] [$($bounds:tt)*] $map:ident [$($hasher:ident)?]) => {
        #[diagnostic::do_not_recommend]
        impl<K, X: HasSpec, $($generics)*> HasSpec for $map<K, X, $($hasher)?> {
            fn spec() -> Nest<TensorSpec> {
                Nest::AnyKeys(X::spec().into())
            }
        }
    };
}

map_types!(map);
