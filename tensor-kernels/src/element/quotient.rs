//! What a true division of each type gives.

use super::{Fractional, Number};

/// A number that `true_div` can divide, which every number is.
#[diagnostic::on_unimplemented(
    message = "arithmetic needs number elements, not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait TrueDiv: Number {
    /// `f32` for integers of 8 and 16 bits, `f64` for wider ones, and otherwise the type itself.
    type Quotient: Fractional;
}

#[diagnostic::do_not_recommend]
impl<T: Fractional> TrueDiv for T {
    type Quotient = T;
}

macro_rules! quotients {
    ($($quotient:ty: $($t:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl TrueDiv for $t {
            type Quotient = $quotient;
        }
    )*)*};
}

quotients! {
    f32: i8, i16, u8, u16;
    f64: i32, i64, u32, u64;
}
