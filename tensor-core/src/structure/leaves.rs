//! The structures that hold no others: tensors and plain values.

use alloc::string::String;

use half::{bf16, f16};
use num_complex::Complex;

use super::module::unlike;
use super::{Construct, Mapper, Module, PairVisitor, Path, Source, Structure, Visitor, VisitorMut};
use crate::element::{ByteString, Element, Primitive};
use crate::error::Result;
use crate::ragged::{Ragged, RaggedShape};
use crate::shape::{Shape, StaticShape};
use crate::sparse::Sparse;
use crate::storage::Storage;
use crate::tensor::create::scalar;
use crate::tensor::{Inline, Tensor, TensorBase};
use crate::variable::Variable;

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, K: Storage> Structure for TensorBase<T, S, K> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        visitor.tensor(path, self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Module for Tensor<T, S> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        visitor.tensor(path, self);
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        visitor.pair(path, self, other);
        Ok(())
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        mapper.tensor(path, self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Construct for Tensor<T, S> {
    const IS_TENSOR: bool = true;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        source.tensor(path)
    }
}

/// An `Inline` is walked as a `Tensor` and copied back, so a gradient with respect to one is an error.
#[diagnostic::do_not_recommend]
impl<T: Primitive, S: StaticShape> Module for Inline<T, S> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        let mut tensor = self.to_tensor();
        visitor.tensor(path, &mut tensor);
        *self = tensor.to_inline();
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        let mut tensor = self.to_tensor();
        visitor.pair(path, &mut tensor, &other.to_tensor());
        *self = tensor.to_inline();
        Ok(())
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        mapper.tensor(path, &self.to_tensor()).to_inline()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Primitive, S: StaticShape> Construct for Inline<T, S> {
    const IS_TENSOR: bool = true;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        Some(source.tensor::<T, S>(path)?.to_inline())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Structure for Variable<T, S> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        visitor.variable(path, self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Module for Variable<T, S> {
    fn walk_mut<V: VisitorMut>(&mut self, path: &Path<'_>, visitor: &mut V) {
        let mut tensor = self.read();
        if path.twin(self).is_some() {
            return visitor.tensor(&path.repeated(), &mut tensor);
        }
        path.meet(self, self);
        visitor.tensor(path, &mut tensor);
        self.assign(tensor);
    }

    fn walk_with<V: PairVisitor>(
        &mut self,
        other: &Self,
        path: &Path<'_>,
        visitor: &mut V,
    ) -> Result<()> {
        let mut tensor = self.read();
        if let Some(twin) = path.twin(self) {
            if twin.address() != other.address() {
                let difference =
                    "one shares this `Variable` with an earlier field and another does not";
                return Err(unlike(path, difference));
            }
            visitor.pair(&path.repeated(), &mut tensor, &other.read());
            return Ok(());
        }
        path.meet(self, other);
        visitor.pair(path, &mut tensor, &other.read());
        self.try_assign(tensor)
    }

    fn map_tensors<M: Mapper>(&self, path: &Path<'_>, mapper: &mut M) -> Self {
        if let Some(copy) = path.twin(self) {
            drop(mapper.tensor(&path.repeated(), &self.read()));
            return copy;
        }
        let value = mapper.tensor(path, &self.read());
        let copy = Self::standing_for(M::STANDS_IN.then(|| self.clone()), value);
        path.meet(self, &copy);
        copy
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Construct for Variable<T, S> {
    const IS_TENSOR: bool = true;

    fn construct<R: Source>(path: &Path<'_>, source: &mut R) -> Option<Self> {
        source.tensor::<T, S>(path).map(Self::new)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: RaggedShape> Structure for Ragged<T, S> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        let (sizes, ragged) = (self.bounding_shape(), 1..=self.ragged_rank());
        let is_static = |axis: usize| S::DIMS.is_some_and(|dims| dims[axis].size.is_some());
        let size = |(axis, &size)| (!ragged.contains(&axis) || is_static(axis)).then_some(size);
        visitor.other(path, sizes.iter().enumerate().map(size).collect());
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape> Structure for Sparse<T, S> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        visitor.other(path, self.shape().iter().copied().collect());
    }
}

#[cfg(feature = "ndarray")]
#[diagnostic::do_not_recommend]
impl<A: ndarray::RawData, D: ndarray::Dimension> Structure for ndarray::ArrayBase<A, D> {
    fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
        visitor.other(path, self.shape().iter().copied().collect());
    }
}

/// Calls `$each!(type => element type, conversion from a reference)` for every plain value.
macro_rules! plain_values {
    ($each:ident) => {
        $crate::structure::plain_values!($each: bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16,
            f32, f64, Complex<f32>, Complex<f64>, ByteString);
        $each!(usize => u64, |value: &usize| *value as u64);
        $each!(String => ByteString, |text: &String| ByteString::from(text.as_str()));
        $each!(&str => ByteString, |text: &&str| ByteString::from(*text));
    };
    ($each:ident: $($element:ty),*) => {
        $($each!($element => $element, <$element>::clone);)*
    };
}
pub(crate) use plain_values;

macro_rules! scalar_structure {
    ($plain:ty => $element:ty, $convert:expr) => {
        #[diagnostic::do_not_recommend]
        impl Structure for $plain {
            fn walk<V: Visitor>(&self, path: &Path<'_>, visitor: &mut V) {
                visitor.tensor(path, &scalar::<$element>($convert(self)));
            }
        }
    };
}

plain_values!(scalar_structure);
