//! Products of constant sizes on a processor with no vectors, a strip of one row at a time.
//!
//! The steps are written out. The compiler finds loops this large not worth unrolling, and unrolls none
//! when it optimises for size, which would leave the sums in memory.

use super::Matrix;
use super::fixed::Sizes;
use crate::bare::lanes;
use crate::element::math::Arithmetic;
use crate::element::{DType, Number, cast};
use crate::unrolled::IS_WRITTEN_OUT;

/// The running sums that leave registers for the operands and addresses, or 0 for a type whose
/// arithmetic is in software. That gains little from a strip, and its calls take much code.
pub(super) const fn sums_in_registers<T: Number>() -> usize {
    match T::DTYPE {
        DType::F32 if cfg!(target_abi = "eabihf") => 16,
        dtype if dtype.is_integer() && size_of::<T>() <= 4 => 8,
        _ => 0,
    }
}

/// # Safety
///
/// The operands must have the sizes `Z`, and `out` must be the whole row-major result.
#[inline(always)]
pub(super) unsafe fn product<T: Number, U: Number, Z: Sizes>(
    out: *mut U,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
) {
    // SAFETY: each is a row of the result.
    unsafe {
        if const { IS_WRITTEN_OUT && Z::M <= 4 && Z::K <= 4 && Z::N <= 4 } {
            return lanes!(row < Z::M => strips::<T, U, Z>(out, a, b, row));
        }
        for row in 0..Z::M {
            strips::<T, U, Z>(out, a, b, row);
        }
    }
}

const fn width<U: Number, Z: Sizes, const IS_LAST: bool>() -> usize {
    match sums_in_registers::<U>() {
        0 => 1,
        whole if IS_LAST => Z::N % whole,
        whole => whole,
    }
}

#[inline(always)]
unsafe fn strips<T: Number, U: Number, Z: Sizes>(
    out: *mut U,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    row: usize,
) {
    let (whole, rest) = const { (width::<U, Z, false>(), width::<U, Z, true>()) };
    // SAFETY: the strips tile the row.
    unsafe {
        if const { Z::N >= width::<U, Z, false>() } {
            for index in 0..Z::N / whole {
                strip::<T, U, Z, false>(out, a, b, [row, index * whole]);
            }
        }
        if const { width::<U, Z, true>() > 0 } {
            strip::<T, U, Z, true>(out, a, b, [row, Z::N - rest]);
        }
    }
}

#[inline(always)]
unsafe fn strip<T: Number, U: Number, Z: Sizes, const IS_LAST: bool>(
    out: *mut U,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    [row, column]: [usize; 2],
) {
    // Adding to minus zero changes nothing, so the first addition is optimised away.
    let z = if Z::K == 0 { U::Wide::ZERO } else { U::Wide::ZERO.negate() };
    // `[z; 16]` would be a loop.
    let mut sums = [z, z, z, z, z, z, z, z, z, z, z, z, z, z, z, z];
    // SAFETY: each step is a column of `a`, and the strip lies inside the result.
    unsafe {
        if const { Z::K >= 8 } {
            for round in 0..Z::K / 8 {
                lanes!(p < 8 => step::<T, U, Z, IS_LAST>(&mut sums, a, b, [row, 8 * round + p, column]));
            }
        }
        lanes!(p < Z::K % 8 => step::<T, U, Z, IS_LAST>(&mut sums, a, b, [row, Z::K / 8 * 8 + p, column]));
        lanes!(j < width::<U, Z, IS_LAST>() => out.add(row * Z::N + column + j).write(U::narrow(sums[j])));
    }
}

#[inline(always)]
unsafe fn step<T: Number, U: Number, Z: Sizes, const IS_LAST: bool>(
    sums: &mut [U::Wide; 16],
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    [row, p, column]: [usize; 3],
) {
    // SAFETY: the caller names elements of both.
    unsafe {
        let x: U::Wide = cast(a.get(row, p));
        lanes!(j < width::<U, Z, IS_LAST>() => sums[j] = sums[j].plus(x.times(cast(b.get(p, column + j)))));
    }
}
