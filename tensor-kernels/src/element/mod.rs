//! The types a tensor can hold, and the bounds that group them.

mod cast;
mod dtype;
mod dual;
mod float;
mod impls;
pub mod math;
mod quotient;
#[cfg(feature = "alloc")]
mod string;

use core::fmt::{Debug, Display};
use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

#[cfg(feature = "std")]
pub use cast::Exact;
pub use cast::{Castable, cast};
pub use dtype::DType;
pub use dual::Dual;
pub use float::{FloatConstants, FloatMethods};
use math::{Analytic, Arithmetic, BitMath, FloatMath, Ordered, Shift};
pub use num_complex::Complex;
pub use quotient::TrueDiv;
#[cfg(feature = "alloc")]
pub use string::ByteString;

mod sealed {
    /// Code that skips checks trusts an element's `DTYPE`, so no other crate may add one.
    pub trait Sealed {}
}

/// The side of [`Element`] that programs do not name.
pub trait Repr: sealed::Sealed + Sized {
    /// The type that arithmetic and sums are done in: f32 for the half types, otherwise `Self`.
    type Wide: Clone + PartialEq + Send + Sync + 'static;
    /// What an `Inline` holds: `Self`, except that strings are not `Copy` and so cannot be inline.
    type Plain: Copy + Send + Sync + 'static;
    /// [`Bits`] or [`Owning`].
    type Class;

    fn widen(self) -> Self::Wide;
    fn narrow(wide: Self::Wide) -> Self;

    /// A word that equal elements have in common, and that others seldom do.
    fn digest(&self) -> u64;

    /// The value of a dual number, to print.
    fn dual_value(&self) -> Option<f64> {
        None
    }
}

/// The class of the elements that are `Copy`.
pub enum Bits {}
/// The class of the elements that own memory.
pub enum Owning {}

/// A type that a tensor can hold: `bool`, the numbers, and `ByteString`.
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}`",
    label = "not an element type",
    note = "elements are bool, i8 to i64, u8 to u64, f16, bf16, f32, f64, Complex and ByteString"
)]
pub trait Element: Repr + Clone + Default + PartialEq + Debug + Send + Sync + 'static {
    /// This type as a value.
    const DTYPE: DType;
}

/// `bool` or a number: the elements that are `Copy`, can be cast, and fit in an `Inline`.
#[diagnostic::on_unimplemented(
    message = "this operation needs bool or number elements, not `{Self}`",
    note = "`to_number` parses a tensor of strings"
)]
pub trait Primitive:
    Element + Repr<Plain = Self, Class = Bits> + Castable + Copy + Display
{
    /// Zero, or `false`.
    const ZERO: Self;
    /// One, or `true`.
    const ONE: Self;
}

/// An integer, a float or a complex number.
#[diagnostic::on_unimplemented(
    message = "arithmetic needs number elements, not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait Number:
    Primitive
    + Repr<Wide: Arithmetic<Magnitude = <<Self as Modulus>::Magnitude as Repr>::Wide>>
    + Modulus
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
}

/// The type of an absolute value. It is apart from [`Number`] so that [`Real`] can fix it.
pub trait Modulus {
    /// The element itself, or the parts' type for a complex number.
    type Magnitude: Primitive;
}

/// An integer or a float: the numbers that have an order.
#[diagnostic::on_unimplemented(
    message = "this operation needs ordered elements (integers or floats), not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait Real: Number + Modulus<Magnitude = Self> + Repr<Wide: Ordered> + PartialOrd {}

/// A signed or unsigned integer of 8 to 64 bits.
#[diagnostic::on_unimplemented(
    message = "this operation needs integer elements, not `{Self}`",
    note = "convert first, as in `x.cast::<i64>()`"
)]
pub trait Integer: Real + Bitwise + Repr<Wide: Shift> + Ord + Into<i128> {}

/// `bool` or an integer: the elements that have `&`, `|`, `^` and `!`.
#[diagnostic::on_unimplemented(
    message = "logic needs bool or integer elements, not `{Self}`",
    note = "compare first, as in `x.not_equal(0.0)`"
)]
pub trait Bitwise: Primitive + Repr<Wide: BitMath> {}

/// A float or a complex number: the elements that have `sqrt`, `exp` and `/`.
#[diagnostic::on_unimplemented(
    message = "this function needs float or complex elements, not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait Fractional: Divisible + Div<Output = Self> + Neg<Output = Self> {}

/// The same types as [`Fractional`], under a name that gives `/` an error of its own.
#[diagnostic::on_unimplemented(
    message = "cannot use `/` on tensors of `{Self}`",
    note = "use `a.true_div(b)` for the true division, which gives floats, or `a.floor_div(b)` for the floor division"
)]
pub trait Divisible: Number + Repr<Wide: Analytic> {}

/// `f16`, `bf16`, `f32` or `f64`, or the [`Dual`] number of one. It has a float's operators, its
/// [methods](FloatMethods) and its [constants](FloatConstants).
#[diagnostic::on_unimplemented(
    message = "this operation needs float elements, not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait Float:
    Real
    + Fractional
    + Repr<Wide: FloatMath + FloatConstants>
    + FloatMethods
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + Product
{
    /// The nearest value to `value`: the way to write a constant in generic code.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn halve<T: Float, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
    ///     x * T::from_f64(0.5)
    /// }
    /// assert_eq!(halve(&tensor![f16: 3.0]), tensor![f16: 1.5]);
    /// ```
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        cast(value)
    }

    /// The same value as an `f64`.
    #[inline(always)]
    fn to_f64(self) -> f64 {
        cast(self)
    }
}

/// `bool`, under a name that gives logic on numbers an error of its own.
#[diagnostic::on_unimplemented(
    message = "logic needs bool elements, not `{Self}`",
    note = "compare first, as in `x.not_equal(0)`"
)]
pub trait Logical: Primitive + Repr<Wide = bool> {}

/// Writes a Python bytes literal.
#[inline]
pub fn write_bytes(out: &mut dyn core::fmt::Write, bytes: &[u8]) -> core::fmt::Result {
    let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { '"' } else { '\'' };
    write!(out, "b{quote}")?;
    for &byte in bytes {
        match char::from(byte) {
            other @ ('\'' | '"') if other != quote => out.write_char(other)?,
            _ => write!(out, "{}", byte.escape_ascii())?,
        }
    }
    out.write_char(quote)
}
