//! The element bounds as operations state them. Each holds just where the bound of the same name
//! does, and carries the operation as a parameter, so that its error can name it.

macro_rules! needs {
    ($($name:ident: $bound:ident, $message:tt, $note:tt;)*) => {$(
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "these elements are `{Self}`",
            note = $note
        )]
        pub trait $name<Op>: super::$bound {}

        #[diagnostic::do_not_recommend]
        impl<T: super::$bound, Op> $name<Op> for T {}
    )*};
}

needs! {
    Element: Element, "`{Op}` needs a tensor's elements, not `{Self}`",
        "in generic code, bound the type by `Element`";
    Primitive: Primitive, "`{Op}` needs bool or number elements, not `{Self}`",
        "`to_number` parses a tensor of strings";
    Logical: Logical, "`{Op}` needs bool elements, not `{Self}`",
        "compare first, as in `x.not_equal(0)`";
    Bitwise: Bitwise, "`{Op}` needs bool or integer elements, not `{Self}`",
        "convert first, as in `x.cast::<i64>()`; in generic code, bound the type by `Integer`";
    Number: Number, "`{Op}` needs number elements, not `{Self}`",
        "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Number`";
    Real: Real, "`{Op}` needs ordered elements (integers or floats), not `{Self}`",
        "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Real`";
    Signal: Real, "`{Op}` needs real elements, not `{Self}`",
        "`fft` and `fftn` transform complex numbers; in generic code, bound the type by `Float + Sample`";
    Integer: Integer, "`{Op}` needs integer elements, not `{Self}`",
        "convert first, as in `x.cast::<i64>()`; in generic code, bound the type by `Integer`";
    Index: Integer, "`{Op}` needs integer indices, not `{Self}`",
        "convert first, as in `x.cast::<i64>()`; in generic code, bound the type by `Integer`";
    Divisible: Divisible, "`{Op}` needs float or complex elements, not `{Self}`",
        "`true_div` divides integers and gives floats, and `floor_div` rounds down";
    Fractional: Fractional, "`{Op}` needs float or complex elements, not `{Self}`",
        "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Float`";
    Field: Field, "`{Op}` needs float or complex elements, not `{Self}`",
        "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Float` or `Field`";
    Float: Float, "`{Op}` needs float elements, not `{Self}`",
        "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Float`";
}
