//! Small operations that are made of others, and so need no kernel or gradient of their own.

use num_complex::Complex;

use super::argument::Argument;
use super::binary::{binary, check_target};
use super::elementwise::Combined;
use crate::element::{Element, Float, Number, TrueDiv, needs, op};
use crate::error::{Error, ErrorKind, or_panic};
use crate::kernels::functions::{Atan2, Div, Maximum, Minimum, Mul};
use crate::primitives::primitive::parts::{Joined, Parts, Split};
use crate::shape::compute::Later;
use crate::shape::{AnyShape, Broadcast, BroadcastsInto, Dim, Dyn, Kept, Sealed, Shape};
use crate::storage::{Storage, StorageRules};
use crate::tensor::{IntoTensor, TensorBase, lend};

/// The storage of a result computed from `K` and the operands `A` and `B`.
pub(super) type WithBoth<T, K, A, B> =
    <<K as StorageRules>::With<<A as IntoTensor<T>>::Storage> as StorageRules>::With<
        <B as IntoTensor<T>>::Storage,
    >;

/// An operand whose shape broadcasts into `S`. As two bounds, it could not be stated on a [`Later`].
pub trait IntoTensorWithin<T: Element, S>: IntoTensor<T> {}

impl<T: Element, S, X: IntoTensor<T, Shape: BroadcastsInto<S>>> IntoTensorWithin<T, S> for X {}

/// A shape that may have rank 1.
#[diagnostic::on_unimplemented(
    message = "cannot take an outer product with shape `{Self}`, which is not a vector",
    note = "`flatten(..)` makes a vector of any tensor"
)]
pub trait Vector: Sealed {
    /// The only dim.
    type Dim: Dim;
}

#[diagnostic::do_not_recommend]
impl<D: Dim> Vector for (D,) {
    type Dim = D;
}

#[diagnostic::do_not_recommend]
impl Vector for AnyShape {
    type Dim = Dyn;
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Each element brought into `min..=max`, which are broadcast. NaN stays NaN, and where `min`
    /// exceeds `max` it wins. Each bound is a scalar, a tensor or any other [`IntoTensor`].
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![-5, 3, 300].clip(0, 255), tensor![0, 3, 255]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the run-time sizes of a bound do not broadcast into this tensor's.
    #[doc(alias = "clip_by_value", alias = "clamp")]
    #[inline]
    #[fallible]
    pub fn clip<A: IntoTensor<T>, B>(
        &self,
        min: A,
        max: B,
    ) -> TensorBase<T, S, WithBoth<T, K, A, Later<A::Shape, B>>>
    where
        T: needs::Real<op::clip>,
        A::Shape: BroadcastsInto<S>,
        Later<A::Shape, B>: IntoTensorWithin<T, S>,
    {
        lend!(min, max);
        check_target::<S, A::Shape>("clip", self.sizes(), min.sizes())?;
        check_target::<S, <B as IntoTensor<T>>::Shape>("clip", self.sizes(), max.sizes())?;
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_small::<T, S, WithBoth<T, K, A, B>>() }
            && !(self.is_tracked() || min.is_tracked() || max.is_tracked())
        {
            let (x, min, max) = (self.strided(), min.strided(), max.strided());
            let [low, high] =
                [min, max].map(|bound| crate::tensor::Broadcasted::<S>::new(bound, x.sizes.len()));
            let operands = [x, low.of(min, x.sizes), high.of(max, x.sizes)];
            return TensorBase::build("clip", x.sizes, |out| {
                crate::kernels::map::clip(crate::kernels::Isa::best(), out, operands)
            });
        }
        let mut capped: TensorBase<T, S, WithBoth<T, K, A, B>> =
            binary::<Minimum, T, _, _, _, _, _, _>(
                Argument::Borrowed(self),
                Argument::Borrowed(max),
            )?;
        binary::<Maximum, T, _, _, _, _, _, _>(
            Argument::Owned(&mut capped),
            Argument::Borrowed(min),
        )
    }

    /// Python's `/`: integers are converted to floats first, as [`TrueDiv`] says.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, -7].true_div(2), tensor![f64: 0.5, -3.5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast.
    #[doc(alias = "divide", alias = "truediv", alias = "true_divide")]
    #[inline]
    #[fallible]
    pub fn true_div<R: IntoTensor<T>>(&self, other: R) -> Combined<T::Quotient, T, S, K, R>
    where
        T: TrueDiv,
        S: Broadcast<R::Shape>,
    {
        lend!(other);
        let (mut a, mut b) = (self.cast::<T::Quotient>(), other.cast::<T::Quotient>());
        binary::<Div, T::Quotient, _, _, _, _, _, _>(
            Argument::Owned(&mut a),
            Argument::Owned(&mut b),
        )
    }

    /// The matrix of each element of this vector times each of `other`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].outer([3, 4, 5]), tensor![[3, 4, 5], [6, 8, 10]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank is not a vector.
    #[doc(alias = "tensordot")]
    #[inline]
    #[fallible]
    pub fn outer<R: IntoTensor<T, Shape: Vector>, D: Dim>(
        &self,
        other: R,
    ) -> TensorBase<T, (D, <R::Shape as Vector>::Dim), K::With<R::Storage>>
    where
        T: needs::Number<op::outer>,
        S: Vector<Dim = D>,
    {
        lend!(other);
        if self.rank() != 1 || other.rank() != 1 {
            let error = Error::new(ErrorKind::Shape, "outer", "shapes [] and [] must be vectors");
            return Err(error.shape(self.sizes()).shape(other.sizes()));
        }
        let column = self.expanded::<(D, Kept)>(1)?;
        let row = other.expanded::<(Kept, <R::Shape as Vector>::Dim)>(0)?;
        binary::<Mul, T, _, _, _, _, _, _>(Argument::Borrowed(&column), Argument::Borrowed(&row))
    }
}

/// # The parts of complex numbers
impl<F: Float, S: Shape, K: Storage> TensorBase<Complex<F>, S, K>
where
    Complex<F>: Number,
{
    /// The real part of each element.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// assert_eq!(tensor![Complex<f32>: (1.0, 2.0), (3.0, -4.0)].real(), tensor![1.0, 3.0]);
    /// ```
    #[inline]
    pub fn real(&self) -> TensorBase<F, S, K::Owned> {
        self.cast()
    }

    /// The imaginary part of each element.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// assert_eq!(tensor![Complex<f32>: (1.0, 2.0), (3.0, -4.0)].imag(), tensor![2.0, -4.0]);
    /// ```
    #[inline]
    pub fn imag(&self) -> TensorBase<F, S, K::Owned> {
        or_panic(TensorBase::evaluate::<Split<F, F>, _>(Parts::Imaginary, &[self.operand()]))
    }

    /// The angle of each element from the positive real axis, from -π to π.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// assert_close!(tensor![Complex<f32>: (2.0, 0.0), (3.0, 4.0)].angle(), [0.0, 0.9273], atol = 1e-4);
    /// ```
    #[doc(alias = "arg")]
    #[inline]
    pub fn angle(&self) -> TensorBase<F, S, K::Owned> {
        or_panic(self.imag().with::<Atan2, _>(&self.real()))
    }
}

impl<F: Float, S: Shape, K: Storage> TensorBase<F, S, K>
where
    Complex<F>: Number,
{
    /// The complex numbers with these real parts and those imaginary ones, which broadcast.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// assert_eq!(tensor![1.0, 3.0].complex(2.0), tensor![Complex<f32>: (1.0, 2.0), (3.0, 2.0)]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast.
    #[fallible]
    pub fn complex<R: IntoTensor<F>>(&self, imag: R) -> Combined<Complex<F>, F, S, K, R>
    where
        S: Broadcast<R::Shape>,
    {
        lend!(imag);
        let join = Parts::Join(Complex::<F>::DTYPE);
        TensorBase::evaluate::<Joined<F, F>, _>(join, &[self.operand(), imag.operand()])
    }
}
