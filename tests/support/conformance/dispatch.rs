//! From an element type as a value to a generic function.

/// `dispatch!(Bound, dtype, function(arguments))` calls `function::<T>` for the `T` that `dtype`
/// names. One that does not meet the library's trait `Bound` is ruled out by the rule of that name.
///
/// A list such as `[F32 F64]` in place of the bound compiles the function for those types alone.
macro_rules! dispatch {
    ([$($name:ident)+], $dtype:expr, $function:ident $(::<$($known:ty),*>)? ($($argument:expr),*)) => {
        dispatch!(@match [$($name)+]
            $crate::conformance::ops::Refusal::from("the runner lacks the operation for the dtype"),
            $dtype, $function [$($($known),*)?] ($($argument),*))
    };
    ($bound:ident, $dtype:expr, $function:ident $(::<$($known:ty),*>)? ($($argument:expr),*)) => {
        dispatch!(@types $bound, $dtype, $function [$($($known),*)?] ($($argument),*))
    };
    (@types Element, $($rest:tt)*) => {
        dispatch!(@match [Bool I8 I32 I64 U8 F16 BF16 F32 F64 Complex64 Complex128 String]
            $crate::conformance::ops::Refusal::from("the runner does not know the dtype"), $($rest)*)
    };
    (@types Primitive, $($rest:tt)*) => {
        dispatch!(@rule Primitive [Bool I8 I32 I64 U8 F16 BF16 F32 F64 Complex64] $($rest)*)
    };
    (@types Number, $($rest:tt)*) => {
        dispatch!(@rule Number [I8 I32 I64 U8 F16 BF16 F32 F64 Complex64] $($rest)*)
    };
    (@types Real, $($rest:tt)*) => { dispatch!(@rule Real [I8 I32 I64 U8 F16 BF16 F32 F64] $($rest)*) };
    (@types Integer, $($rest:tt)*) => { dispatch!(@rule Integer [I8 I32 I64 U8] $($rest)*) };
    (@types Fractional, $($rest:tt)*) => { dispatch!(@rule Fractional [F16 BF16 F32 F64 Complex64] $($rest)*) };
    (@types Float, $($rest:tt)*) => { dispatch!(@rule Float [F16 BF16 F32 F64] $($rest)*) };
    (@rule $rule:ident $types:tt $($rest:tt)*) => {
        dispatch!(@match $types
            $crate::conformance::ops::Refusal::RuledOut($crate::conformance::rules::Rule::$rule), $($rest)*)
    };
    (@match [$($name:ident)*] $refusal:expr, $dtype:expr, $function:ident $known:tt $arguments:tt) => {
        match $dtype {
            $(tensor_core::DType::$name => dispatch!(@call $name $function $known $arguments),)*
            _ => Err($refusal),
        }
    };
    (@call $name:ident $function:ident [$($known:ty),*] $arguments:tt) => {
        $function::<$($known,)* $crate::conformance::dispatch::types::$name> $arguments
    };
}
pub(super) use dispatch;

/// The element types under the names of their `DType`s.
pub mod types {
    pub type Bool = bool;
    pub type I8 = i8;
    pub type I32 = i32;
    pub type I64 = i64;
    pub type U8 = u8;
    pub type F16 = tensor_core::f16;
    pub type BF16 = tensor_core::bf16;
    pub type F32 = f32;
    pub type F64 = f64;
    pub type Complex64 = tensor_core::Complex<f32>;
    pub type Complex128 = tensor_core::Complex<f64>;
    pub type String = tensor_core::ByteString;
}
