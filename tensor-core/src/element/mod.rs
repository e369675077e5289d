//! The types a tensor can hold, and the bounds on them as operations state them.

pub(crate) mod needs;
pub mod op;

pub use tensor_core_kernels::element::*;
pub use tensor_core_kernels::linalg::Field;

/// A `value` that was worked out in plain numbers, with the slopes of the sum of these weighted
/// terms if `T` is a dual number.
#[inline(always)]
pub(crate) fn with_slopes_of<T: Real>(value: T, terms: [(T, f64); 2]) -> T {
    use math::Arithmetic;
    if const { !matches!(T::DTYPE, DType::Dual) } {
        return value;
    }
    T::narrow(terms.into_iter().fold(value.widen(), |sum, (x, weight)| {
        let slopes = x.widen().minus(cast(cast::<T, f64>(x)));
        sum.plus(slopes.times(cast(weight)))
    }))
}
