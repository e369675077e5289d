//! The rows of the operation table as types, for kernels to be generic over.

use core::marker::PhantomData;

use crate::element::math::{self, Analytic, Arithmetic, FloatMath, Ordered, Shift};
use crate::element::{
    Bitwise, Divisible, Element, Float, Fractional, Integer, Logical, Number, Primitive, Real,
    Repr, cast,
};

/// A function of one element.
pub trait UnaryFn<T: Element>: 'static {
    type Out: Element;
    const OP: UnaryOp;

    fn apply<const FMA: bool>(x: T) -> Self::Out;
}

/// A function of two elements.
pub trait BinaryFn<T: Element>: 'static {
    type Out: Element;
    const OP: BinaryOp;
    /// Why a right operand may be refused, if one can be.
    const REFUSAL: Option<&'static str> = None;

    fn apply<const FMA: bool>(a: T, b: T) -> Self::Out;

    #[inline(always)]
    fn refuses(_b: T) -> bool {
        false
    }
}

/// The conversion to `U`, which is not a row because its result is a parameter.
pub struct Cast<U>(PhantomData<U>);

impl<T: Primitive, U: Primitive> UnaryFn<T> for Cast<U> {
    type Out = U;
    const OP: UnaryOp = UnaryOp::Cast;

    #[inline(always)]
    fn apply<const FMA: bool>(x: T) -> U {
        cast(x)
    }
}

/// In a row that has a slope, gives a result that is a dual number that slope.
macro_rules! mend {
    ($y:ident, $slope:expr, |$place:ident| $mend:expr) => {
        let mut $y = $y;
        if const { T::DTYPE.is_dual() } {
            let $place = &mut $y;
            $mend;
        }
    };
}

macro_rules! unary_functions {
    ($(
        $(#[$doc:meta])* $op:ident $method:ident [$bound:ident] -> $out:ty {
            value: |$x:ident| $value:expr, $(slope: $slope:expr,)? onnx: $onnx:literal,
        }
    )*) => {
        /// A function of one element, as a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum UnaryOp { Cast, $($op),* }

        impl UnaryOp {
            /// The method's name.
            pub const fn name(self) -> &'static str {
                match self { Self::Cast => "cast", $(Self::$op => stringify!($method)),* }
            }
        }

        $(
            #[doc = concat!("The function behind `", stringify!($method), "`.")]
            pub struct $op;

            impl<T: $bound> UnaryFn<T> for $op {
                type Out = $out;
                const OP: UnaryOp = UnaryOp::$op;

                #[inline(always)]
                fn apply<const FMA: bool>(x: T) -> $out {
                    let $x = x.widen();
                    let y = $value;
                    $(mend!(y, $slope, |y| Arithmetic::mend_unary::<Self>($x, y));)?
                    <$out>::narrow(y)
                }
            }
        )*
    };
}

macro_rules! binary_functions {
    ($(
        $(#[$doc:meta])* $op:ident $try_method:ident $($method:ident)? [$bound:ident] -> $out:ty {
            value: |$a:ident, $b:ident| $value:expr,
            $(slope: $slope:expr,)?
            $(refuse: |$refused:ident| $refuses:expr => $why:literal,)?
            onnx: $onnx:literal,
        }
    )*) => {
        /// A function of two elements, as a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($op),* }

        impl BinaryOp {
            /// The method's name, without its `try_`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$op => const { stringify!($try_method).split_at(4).1 }),* }
            }
        }

        $(
            #[doc = concat!("The function behind `", stringify!($try_method), "`.")]
            pub struct $op;

            impl<T: $bound> BinaryFn<T> for $op {
                type Out = $out;
                const OP: BinaryOp = BinaryOp::$op;

                #[inline(always)]
                fn apply<const FMA: bool>(a: T, b: T) -> $out {
                    let ($a, $b) = (a.widen(), b.widen());
                    let y = $value;
                    $(mend!(y, $slope, |y| Arithmetic::mend_binary::<Self>($a, $b, y));)?
                    <$out>::narrow(y)
                }

                $(
                    const REFUSAL: Option<&'static str> = if T::DTYPE.is_integer() { Some($why) } else { None };

                    #[inline(always)]
                    fn refuses(b: T) -> bool {
                        let $refused = b.widen();
                        $refuses
                    }
                )?
            }
        )*
    };
}

tensor_core_tables::unary_table!(unary_functions);
tensor_core_tables::binary_table!(binary_functions);
