//! Dual numbers: floats that carry their derivatives along.

mod math;

use core::any::Any;
use core::cmp::Ordering;
use core::iter::{Product, Sum};
use core::{fmt, ops};

use super::cast::Exact;
use super::math::formula::Lane;
use super::math::{Analytic, Arithmetic, FloatMath, Ordered};
use super::{
    Bits, Castable, DType, Divisible, Element, Float, Fractional, Modulus, Number, Primitive, Real,
    Repr, sealed,
};
use crate::derivatives::Derivative;

/// A number and its derivatives by `N` inputs, or by a matrix of `M` rows of them: the [`Float`] that
/// `jacobian` calls a function with. Half precision is carried in f32.
///
/// Comparisons see only the value. Converting to any other type, as `to_f64` does, leaves the
/// derivatives behind, so what is computed from the result counts as a constant.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = Dual::<f64, 1>::variable(3.0, 0);
/// assert_eq!(((x * x).value(), (x * x).slope(0)), (9.0, 6.0));
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dual<T: Float, const N: usize, const M: usize = 1> {
    value: T::Wide,
    slopes: [[T::Wide; N]; M],
}

impl<T: Float, const N: usize, const M: usize> Dual<T, N, M> {
    /// A number that depends on no input.
    #[must_use]
    #[inline(always)]
    pub fn constant(value: T) -> Self {
        Self::fixed(value.widen())
    }

    /// The input at the row-major position `index`.
    ///
    /// # Panics
    ///
    /// If there is no such input.
    #[must_use]
    #[inline(always)]
    pub fn variable(value: T, index: usize) -> Self {
        let mut variable = Self::constant(value);
        variable.slopes.as_flattened_mut()[index] = T::Wide::ONE;
        variable
    }

    /// The number itself.
    #[must_use]
    #[inline(always)]
    pub fn value(self) -> T {
        T::narrow(self.value)
    }

    /// The derivative by the input at the row-major position `index`.
    ///
    /// # Panics
    ///
    /// If there is no such input.
    #[must_use]
    #[inline(always)]
    pub fn slope(&self, index: usize) -> T {
        T::narrow(self.slopes.as_flattened()[index])
    }

    #[inline(always)]
    pub(super) const fn fixed(value: T::Wide) -> Self {
        Self { value, slopes: [[T::Wide::ZERO; N]; M] }
    }

    /// `value`, with `f` of each slope of this number and of `other`.
    #[inline(always)]
    fn zip(mut self, other: Self, value: T::Wide, f: impl Fn(T::Wide, T::Wide) -> T::Wide) -> Self {
        let (own, other) = (self.slopes.as_flattened_mut(), other.slopes.as_flattened());
        for i in 0..N * M {
            own[i] = f(own[i], other[i]);
        }
        Self { value, ..self }
    }

    /// The result `y` of the table's row `F` on this number. As in a gradient, a zero factor wins
    /// over an infinite one.
    #[inline(always)]
    fn through<F: Derivative<0>>(self, y: T::Wide) -> Self {
        let slope = Self::slope_of::<F, 0>(self.value, self.value, y);
        self.zip(self, y, |own, _| own.times_no_nan(slope))
    }

    /// The same for a row of two operands.
    #[inline(always)]
    fn through_with<F: Derivative<0> + Derivative<1>>(self, other: Self, y: T::Wide) -> Self {
        let left = Self::slope_of::<F, 0>(self.value, other.value, y);
        let right = Self::slope_of::<F, 1>(self.value, other.value, y);
        self.chained(other, y, [left, right])
    }

    /// The result `y` of a function that has these slopes by this number and `other`.
    #[inline(always)]
    fn chained(self, other: Self, y: T::Wide, [left, right]: [T::Wide; 2]) -> Self {
        self.zip(other, y, |a, b| a.times_no_nan(left) + b.times_no_nan(right))
    }

    /// `a² + b²`, if it is so far inside the range that slopes need none of their rows' rescaling.
    #[inline(always)]
    fn square_of_length(a: T::Wide, b: T::Wide) -> Option<T::Wide> {
        Some(a * a + b * b)
            .filter(|&square| square > T::Wide::of(1e-18) && square < T::Wide::of(1e18))
    }

    #[inline(always)]
    fn slope_of<F: Derivative<SIDE>, const SIDE: usize>(
        a: T::Wide,
        b: T::Wide,
        y: T::Wide,
    ) -> T::Wide {
        F::slope(Lane::<_, false>::new(a), Lane::new(b), Lane::new(y)).get()
    }
}

/// Implements traits for every dual number.
macro_rules! for_duals {
    ($($(#[$attribute:meta])* $name:path { $($items:tt)* })*) => {$(
        $(#[$attribute])*
        impl<T: Float, const N: usize, const M: usize> $name for Dual<T, N, M> { $($items)* }
    )*};
}
use for_duals;

for_duals! {
    sealed::Sealed {}
    #[diagnostic::do_not_recommend] Number {}
    #[diagnostic::do_not_recommend] Real {}
    #[diagnostic::do_not_recommend] Divisible {}
    #[diagnostic::do_not_recommend] Fractional {}
    #[diagnostic::do_not_recommend] Float {}

    #[diagnostic::do_not_recommend]
    Element {
        const DTYPE: DType = DType::Dual;
    }

    #[diagnostic::do_not_recommend]
    Primitive {
        const ZERO: Self = Self::fixed(T::Wide::ZERO);
        const ONE: Self = Self::fixed(T::Wide::ONE);
    }

    Modulus {
        type Magnitude = Self;
    }

    Repr {
        type Wide = Self;
        type Plain = Self;
        type Class = Bits;

        #[inline(always)]
        fn widen(self) -> Self {
            self
        }

        #[inline(always)]
        fn narrow(wide: Self) -> Self {
            wide
        }

        fn digest(&self) -> u64 {
            self.value.to_exact().digest()
        }

        fn dual_value(&self) -> Option<f64> {
            Some(self.to_f64())
        }
    }

    Castable {
        #[inline(always)]
        fn to_exact(self) -> Exact {
            self.value.to_exact()
        }

        #[inline(always)]
        fn from_exact(value: Exact) -> Self {
            Self::fixed(T::Wide::from_exact(value))
        }

        // A dual number keeps its slopes, also as the value of one that is nested deeper.
        #[inline(always)]
        fn from_other<A: Castable>(value: A) -> Self {
            match (&value as &dyn Any).downcast_ref() {
                Some(&same) => same,
                None => Self::fixed(T::Wide::from_other(value)),
            }
        }
    }

    Default {
        #[inline(always)]
        fn default() -> Self {
            Self::fixed(T::Wide::ZERO)
        }
    }

    PartialEq {
        #[inline(always)]
        fn eq(&self, other: &Self) -> bool {
            self.value == other.value
        }
    }

    PartialOrd {
        #[inline(always)]
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            self.value.partial_cmp(&other.value)
        }
    }

    fmt::Display {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            fmt::Display::fmt(&self.value(), f)
        }
    }

    fmt::Debug {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{:?} ", self.value())?;
            f.debug_list().entries((0..N * M).map(|index| self.slope(index))).finish()
        }
    }

    Sum {
        fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
            terms.fold(Primitive::ZERO, Self::plus)
        }
    }

    Product {
        fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
            factors.fold(Primitive::ONE, Self::times)
        }
    }

    ops::Neg {
        type Output = Self;

        #[inline(always)]
        fn neg(self) -> Self {
            self.negate()
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident, $assigning:ident $assign:ident = |$a:ident, $b:ident| $value:expr;)*) => {$(
        for_duals! {
            ops::$operator {
                type Output = Self;

                #[inline(always)]
                fn $method(self, $b: Self) -> Self {
                    let $a = self;
                    $value
                }
            }

            ops::$operator<T> {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: T) -> Self {
                    let ($a, $b) = (self, Self::constant(other));
                    $value
                }
            }

            ops::$assigning {
                #[inline(always)]
                fn $assign(&mut self, $b: Self) {
                    let $a = *self;
                    *self = $value;
                }
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign = |a, b| a.plus(b);
    Sub sub, SubAssign sub_assign = |a, b| a.minus(b);
    Mul mul, MulAssign mul_assign = |a, b| a.times(b);
    Div div, DivAssign div_assign = |a, b| a.over(b);
    Rem rem, RemAssign rem_assign = |a, b| a.floor_mod::<false>(b.copysign(a));
}

/// Lets a literal stand on either side of an operator, in a `jacobian` and in a `hessian`.
macro_rules! literals {
    ($($operator:ident $method:ident),*) => {$(
        literals!(@each f32, $operator $method);
        literals!(@each f64, $operator $method);
    )*};
    (@each $t:ty, $operator:ident $method:ident) => {
        literals!(@one [] $t, Dual<$t, N, M>, $operator $method);
        literals!(@one [A B] $t, Dual<Dual<$t, A, B>, N, M>, $operator $method);
        literals!(@one [A B] Dual<Dual<$t, A, B>, N, M>, $t, $operator $method, Self);
    };
    (@one $inner:tt $left:ty, $right:ty, $operator:ident $method:ident) => {
        literals!(@one $inner $left, $right, $operator $method, $right);
    };
    (@one [$($inner:ident)*] $left:ty, $right:ty, $operator:ident $method:ident, $dual:ty) => {
        #[diagnostic::do_not_recommend]
        impl<const N: usize, const M: usize, $(const $inner: usize),*> ops::$operator<$right> for $left {
            type Output = $dual;

            #[inline(always)]
            fn $method(self, other: $right) -> $dual {
                <$dual as ops::$operator>::$method(super::cast(self), super::cast(other))
            }
        }
    };
}

literals!(Add add, Sub sub, Mul mul, Div div);
