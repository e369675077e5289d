//! Element types as values.

use core::fmt;

/// An element type as a value. It prints under TensorFlow's name, such as `float32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// `bool`
    Bool,
    /// `i8`
    I8,
    /// `i16`
    I16,
    /// `i32`
    I32,
    /// `i64`
    I64,
    /// `u8`
    U8,
    /// `u16`
    U16,
    /// `u32`
    U32,
    /// `u64`
    U64,
    /// `f16`
    F16,
    /// `bf16`
    BF16,
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// `Complex<f32>`
    Complex64,
    /// `Complex<f64>`
    Complex128,
    /// `ByteString`
    String,
    /// Any `Dual`, which exists only inside a `jacobian`. Unlike the others, it stands for many types.
    Dual,
}

impl DType {
    /// TensorFlow's name for the type.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "int8",
            Self::I16 => "int16",
            Self::I32 => "int32",
            Self::I64 => "int64",
            Self::U8 => "uint8",
            Self::U16 => "uint16",
            Self::U32 => "uint32",
            Self::U64 => "uint64",
            Self::F16 => "float16",
            Self::BF16 => "bfloat16",
            Self::F32 => "float32",
            Self::F64 => "float64",
            Self::Complex64 => "complex64",
            Self::Complex128 => "complex128",
            Self::String => "string",
            Self::Dual => "dual",
        }
    }

    /// Whether this is a signed or unsigned integer.
    #[must_use]
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(
            self,
            Self::I8
                | Self::I16
                | Self::I32
                | Self::I64
                | Self::U8
                | Self::U16
                | Self::U32
                | Self::U64
        )
    }

    /// Whether this is a real floating-point type.
    #[must_use]
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// Whether this is a dual number.
    #[doc(hidden)]
    #[must_use]
    #[inline]
    pub const fn is_dual(self) -> bool {
        matches!(self, Self::Dual)
    }

    /// Whether elements of this and of `other` are sure to be of one type.
    #[doc(hidden)]
    #[must_use]
    pub const fn names_same_type(self, other: Self) -> bool {
        self as u8 == other as u8 && !self.is_dual()
    }

    /// Whether this is a complex type.
    #[must_use]
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
