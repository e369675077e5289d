//! Making tensors from a rule.

use super::TensorBase;
use crate::element::math::Arithmetic;
use crate::element::{Element, Float, Number, Primitive, Repr, cast, with_slopes_of};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{At, Dim, IntoDim, IntoShape, Position, Shape, StaticShape};
use crate::storage::OwnedStorage;

/// A shape that may have two axes or more.
#[diagnostic::on_unimplemented(
    message = "cannot make an identity matrix of shape `{Self}`",
    note = "the shape needs two axes for the rows and columns, after any batch axes"
)]
pub trait HasDiagonal {}

#[diagnostic::do_not_recommend]
impl<S> HasDiagonal for S where At<-2>: Position<S> {}

/// `start + index * step`, which does not gather rounding errors as repeated sums would.
#[inline]
fn stepped<T: Number>(start: T, step: T, index: usize) -> T {
    let index: <T as Repr>::Wide = cast(index as u64);
    T::narrow(start.widen().plus(index.times(step.widen())))
}

/// What to divide `start` and `stop` by, so that the distance between them does not overflow.
#[inline]
fn span_unit<W: Arithmetic>(start: W, stop: W) -> W {
    if cast::<W, f64>(stop.minus(start)).is_infinite() { cast(2u8) } else { W::ONE }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// A tensor of `f` of each element's coordinates, called in row-major order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Tensor::<u8, shape![2, 3]>::from_fn(|[i, j]| (10 * i + j) as u8);
    /// assert_eq!(x, tensor![u8: [0, 1, 2], [10, 11, 12]]);
    /// ```
    #[doc(alias = "fromfunction", alias = "from_shape_fn")]
    #[inline]
    pub fn from_fn(f: impl FnMut(S::Coordinates<'_>) -> T) -> Self
    where
        S: StaticShape,
    {
        or_panic(Self::generated(S::SIZES, f))
    }

    /// [`from_fn`](Self::from_fn) with these sizes. For `AnyShape` the coordinates are a slice.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let n = 3;
    /// assert_eq!(Tensor::from_fn_of(dims![n], |[i]| 10 * i as i32).to_vec(), [0, 10, 20]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn from_fn_of(
        dims: impl IntoShape<Shape = S>,
        f: impl FnMut(S::Coordinates<'_>) -> T,
    ) -> Self {
        Self::generated(&dims.into_shape().to_sizes(), f)
    }

    #[inline]
    fn generated(sizes: &[usize], mut f: impl FnMut(S::Coordinates<'_>) -> T) -> Result<Self> {
        let mut at = S::per_axis::<usize>(sizes.len());
        Self::build("from_fn", sizes, |out| {
            out.extend_with(out.remaining(), |_| {
                let value = f(S::coordinates(&at));
                for (coordinate, &size) in at.iter_mut().zip(sizes).rev() {
                    *coordinate = if *coordinate + 1 < size { *coordinate + 1 } else { 0 };
                    if *coordinate > 0 {
                        break;
                    }
                }
                value
            });
        })
    }

    /// `start`, `start + step` and so on, in row-major order: a `range` of static shape.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Inline::<i32, shape![2, 2]>::counting(1, 2), inline![[1, 3], [5, 7]]);
    /// ```
    #[doc(alias = "iota", alias = "arange")]
    #[inline]
    pub fn counting(start: T, step: T) -> Self
    where
        T: Number,
        S: StaticShape,
    {
        or_panic(Self::build("counting", S::SIZES, |out| {
            out.extend_with(out.remaining(), |index| stepped(start, step, index));
        }))
    }

    /// Ones on the diagonal of the last two axes, which need not be square, and zeros elsewhere.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Tensor::<i32, shape![2, 3]>::eye(), tensor![[1, 0, 0], [0, 1, 0]]);
    /// ```
    #[doc(alias = "identity")]
    #[inline]
    pub fn eye() -> Self
    where
        T: Primitive,
        S: StaticShape + HasDiagonal,
    {
        or_panic(Self::diagonal_ones(S::SIZES))
    }

    /// [`eye`](Self::eye) with these sizes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let n = 2;
    /// assert_eq!(Tensor::<i32, _>::eye_of(dims![n, n]).to_vec(), [1, 0, 0, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a list has fewer than two sizes, or the result does not fit in memory.
    #[fallible]
    pub fn eye_of(dims: impl IntoShape<Shape = S>) -> Self
    where
        T: Primitive,
        S: HasDiagonal,
    {
        Self::diagonal_ones(&dims.into_shape().to_sizes())
    }

    #[inline]
    fn diagonal_ones(sizes: &[usize]) -> Result<Self>
    where
        T: Primitive,
    {
        let &[.., rows, columns] = sizes else {
            return Err(Error::new(ErrorKind::Shape, "eye", "shape [] has fewer than two axes")
                .shape(sizes));
        };
        Self::build("eye", sizes, |out| {
            for matrix in out.fill(T::ZERO).chunks_exact_mut((rows * columns).max(1)) {
                (0..rows.min(columns)).for_each(|i| matrix[i * columns + i] = T::ONE);
            }
        })
    }
}

impl<T: Element, D: Dim, K: OwnedStorage> TensorBase<T, (D,), K> {
    /// `count` evenly spaced values from `start` to `stop`, both included.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Tensor::linspace(0.0, 1.0, Const::<3>), tensor![0.0, 0.5, 1.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn linspace(start: T, stop: T, count: impl IntoDim<Dim = D>) -> Self
    where
        T: Float,
    {
        let count = count.into_dim().raw();
        let unit = span_unit(start.to_f64(), stop.to_f64());
        let first = start.to_f64() / unit;
        let step = (stop.to_f64() / unit - first) / (count as f64 - 1.0);
        Self::build("linspace", &[count], |out| {
            out.extend_with(count, |index| match index {
                0 => start,
                _ if index == count - 1 => stop,
                _ => {
                    let share = index as f64 / (count as f64 - 1.0);
                    with_slopes_of(
                        T::from_f64(stepped(first, step, index) * unit),
                        [(start, 1.0 - share), (stop, share)],
                    )
                }
            });
        })
    }
}

#[cfg(feature = "alloc")]
mod range {
    use core::ops::Range;

    use super::{Arithmetic, Error, ErrorKind, Result, cast, span_unit, with_slopes_of};
    use crate::element::{DType, Real};
    use crate::shape::Dyn;
    use crate::tensor::Tensor;

    impl<T: Real> Tensor<T, (Dyn,)> {
        /// The numbers of `range`, 1 apart. [`counting`](Self::counting) gives a static shape.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(Tensor::range(2..5), tensor![2, 3, 4]);
        /// ```
        ///
        /// # Panics
        ///
        /// If it ends before it starts, or the result does not fit in memory.
        #[doc(alias = "arange")]
        #[fallible]
        pub fn range(range: Range<T>) -> Self {
            Self::try_range_by(range.start, range.end, T::ONE)
        }

        /// `start`, `start + step` and so on, up to but without `stop`.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(Tensor::range_by(10, 0, -4), tensor![10, 6, 2]);
        /// ```
        ///
        /// # Panics
        ///
        /// If `step` is zero or leads away from `stop`, or the result does not fit in memory.
        #[doc(alias = "arange")]
        #[fallible]
        pub fn range_by(start: T, stop: T, step: T) -> Self {
            if !(step > T::ZERO && start <= stop || step < T::ZERO && start >= stop) {
                let message =
                    format_args!("range: a step of {step} does not lead from {start} to {stop}");
                return Err(Error::message(ErrorKind::Value, message));
            }
            if !T::DTYPE.is_integer() {
                return Self::float_range(start, stop, step);
            }
            let exact = |x: T| match T::DTYPE {
                DType::U64 => i128::from(cast::<T, u64>(x)),
                _ => i128::from(cast::<T, i64>(x)),
            };
            let count = exact(stop).abs_diff(exact(start)).div_ceil(exact(step).unsigned_abs());
            let count = usize::try_from(count).unwrap_or(usize::MAX);
            Self::build("range", &[count], |out| {
                let mut next = start.widen();
                out.extend_with(count, move |_| {
                    let own = next;
                    next = next.plus(step.widen());
                    T::narrow(own)
                })
            })
        }

        fn float_range(start: T, stop: T, step: T) -> Result<Self> {
            let unit: f64 = cast(span_unit(start.widen(), stop.widen()));
            let [first, last, stride] = [start, stop, step].map(|x| cast::<T, f64>(x) / unit);
            let rounded = |x: f64| cast::<T::Wide, f64>(cast(x));
            let value = |index: usize| match index {
                0 => start,
                _ => {
                    let value = cast::<f64, T::Wide>(
                        rounded(first + rounded(index as f64 * stride)) * unit,
                    );
                    with_slopes_of(T::narrow(value), [(start, 1.0), (step, index as f64)])
                }
            };
            // TensorFlow rounds the span and the quotient to the element type, which decides
            // whether a last value that all but reaches `stop` is in.
            let steps = libm::ceil(rounded(rounded(last - first) / stride)) as usize;
            let mut count = steps.max(usize::from(start != stop));
            // Values that round to `stop` or beyond are out. A count too large to build is left as it is.
            let is_out = |x: T| if step > T::ZERO { x >= stop } else { x <= stop };
            let mut inside = if count == usize::MAX { count } else { 0 };
            while inside < count {
                let middle = inside.midpoint(count);
                if is_out(value(middle)) { count = middle } else { inside = middle + 1 }
            }
            Self::build("range", &[count], |out| out.extend_with(count, value))
        }
    }
}
