//! The same elements in another shape.

pub(crate) mod shape;

use self::shape::{Request, assert_count, sources_of};
use crate::element::Element;
use crate::error::Result;
use crate::kernels::{Isa, Strided, copy, row_major, small};
use crate::primitives::sizes::reshaped;
use crate::shape::{Concrete, Origins, Reshape, Shape, Shaping};
use crate::storage::{InlineLen, InlineLenOf, Storage, is_small};
use crate::tensor::{Extent, TensorBase, record};

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](super::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The elements, in row-major order, in the shape that `dims` gives. One size may be `-1`.
    ///
    /// A `Tensor` whose elements lie in that order shares its buffer with the result.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(x.reshape(dims![3, -1]), tensor![[1, 2], [3, 4], [5, 6]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes give another number of elements.
    #[inline]
    #[fallible]
    pub fn reshape<D: Reshape<S>>(&self, dims: D) -> TensorBase<T, D::Output, K::Owned> {
        let _ = <InlineLenOf<T, D::Output, K>>::LEN;
        const { assert_count::<S, D::Output>() };
        self.reshape_by(dims)
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// A reshape whose result the caller names, for any size and for generic code. Static sizes are
    /// checked when the program is built.
    ///
    /// A named dim takes the size that it has here. Of the other open dims, the last is inferred,
    /// and any before it take the sizes of this tensor's `None` axes, in order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn rows<Batch: Dim>(x: &Tensor<f32, shape![Batch, 8, 8]>) -> Tensor<f32, shape![Batch, 64]> {
    ///     x.reshape_as()
    /// }
    /// assert_eq!(rows(&Tensor::<f32, shape![5, 8, 8]>::zeros()).shape(), [5, 64]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes give another number of elements.
    #[inline]
    #[fallible]
    pub fn reshape_as<R: Shape>(&self) -> TensorBase<T, R, K::Owned> {
        const { assert_count::<S, R>() };
        self.reshape_named()
    }

    #[inline]
    fn reshape_named<R: Shape>(&self) -> Result<TensorBase<T, R, K::Owned>> {
        let dims = const {
            R::DIMS
                .expect("`reshape_as` needs a shape of known rank; `into_shape` gives `AnyShape`")
        };
        let mut sources = None;
        let mut result = self.reshape_to(|| {
            let sizes = self.sizes();
            let sources = sources.insert(sources_of(sizes, S::DIMS, dims)?);
            let known =
                sources.iter().zip(dims).map(|(from, dim)| dim.size.or(from.map(|at| sizes[at])));
            Ok(known.map(|size| size.map_or(-1, |size| size as i128)).collect())
        })?;
        if let Some(sources) = sources {
            let extent = |axis: usize| sources[axis].map_or(Extent::Inferred, Extent::Axis);
            result.sized_like(Shaping::Reshape, self, self, extent);
        }
        Ok(result)
    }

    #[inline(always)]
    pub(crate) fn reshape_by<R: Shape>(
        &self,
        dims: impl Request,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        let mut origins = Origins::default();
        let mut result = self.reshape_to(|| Ok(dims.request(&mut origins)))?;
        result.sized_by(Shaping::Reshape, self, origins);
        Ok(result)
    }

    /// `request` is called only if a size is open or the call is recorded.
    #[inline(always)]
    pub(crate) fn reshape_to<R: Shape>(
        &self,
        request: impl FnOnce() -> Result<crate::kernels::AxisVec<i128>>,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        if const { S::LEN.is_some() && R::LEN.is_some() } {
            let mut result = self.with_sizes(R::SIZES)?;
            record!(
                result = Compute::<T>::call(Reshape::requested(&crate::error::or_panic(request()))),
                self
            );
            return Ok(result);
        }
        let request = request()?;
        let mut result = self.with_sizes(&reshaped(self.sizes(), &request)?)?;
        record!(result = Compute::<T>::call(Reshape::requested(&request)), self);
        Ok(result)
    }

    /// The elements under `sizes`, which must count as many. Nothing is recorded.
    #[inline(always)]
    pub(crate) fn with_sizes<R: Shape>(
        &self,
        sizes: &[usize],
    ) -> Result<TensorBase<T, R, K::Owned>> {
        let mut parts = self.parts();
        let x = parts.elements;
        if x.as_slice().is_none() {
            return TensorBase::build("reshape", sizes, |out| {
                match const { is_small::<T, R, K::Owned>() } {
                    true => small::map(out, small::Flat::new(x), T::clone),
                    false => copy::copy(Isa::best(), out, x),
                }
            });
        }
        let mut strides = R::per_axis(sizes.len());
        row_major(sizes, &mut strides);
        parts.elements = Strided { sizes, strides: &strides, ..x };
        TensorBase::share("reshape", parts)
    }
}
