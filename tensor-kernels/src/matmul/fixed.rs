//! Products whose three sizes are constants.

use core::mem::MaybeUninit;

use super::Matrix;
use super::plain::{self, SCALAR_TARGET};
use super::scalar;
use super::tile::{self, HEIGHT, Tile};
use crate::element::{DType, Number};
use crate::isa::{InstructionSet, Vectorize};
use crate::same::same;
use crate::simd::{HAS_VECTORS, Lane, Vector};
use crate::{Isa, Output, Strided};

/// The largest size that gets a vector kernel of its own.
const SMALL: usize = 16;

/// The sizes of an `[M, K]` by `[K, N]` product.
pub trait Sizes {
    const M: usize;
    const K: usize;
    const N: usize;
}

/// Fills `out` with `a * b`.
#[inline(always)]
pub fn product<T: Number, Z: Sizes>(out: &mut Output<'_, T>, a: Strided<'_, T>, b: Strided<'_, T>) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if const { super::short::suits::<T, Z>() } {
        return match const { matches!(T::DTYPE, DType::F32) } {
            true => {
                super::short::product::<f32, Z>(same(out), matrices::<f32, Z>(same(a), same(b)))
            }
            false => {
                super::short::product::<f64, Z>(same(out), matrices::<f64, Z>(same(a), same(b)))
            }
        };
    }
    if const { SCALAR_TARGET || is_tiny::<Z>() } {
        in_blocks::<T, T, Z>(out, a, b);
    } else if const { is_small::<Z>() && matches!(T::DTYPE, DType::F32) } {
        small::<f32, Z>(same(out), same(a), same(b));
    } else if const { is_small::<Z>() && matches!(T::DTYPE, DType::F64) } {
        small::<f64, Z>(same(out), same(a), same(b));
    } else {
        super::matmul(Isa::best(), out, a, b, None);
    }
}

/// Fills `out` with `a * b`, summed in 32 bits.
#[inline(always)]
pub fn widening_product<Z: Sizes>(
    out: &mut Output<'_, i32>,
    a: Strided<'_, i8>,
    b: Strided<'_, i8>,
) {
    if const { SCALAR_TARGET || is_tiny::<Z>() } {
        in_blocks::<i8, i32, Z>(out, a, b);
    } else {
        super::widening(Isa::best(), out, a, b);
    }
}

pub(super) const fn is_tiny<Z: Sizes>() -> bool {
    Z::M.saturating_mul(Z::K).saturating_mul(Z::N) <= 100
}

/// Whether choosing a general kernel would take a noticeable share of the time.
const fn is_small<Z: Sizes>() -> bool {
    HAS_VECTORS && Z::M <= SMALL && Z::K <= SMALL && Z::N <= SMALL
}

#[inline(always)]
fn matrices<'a, T: Copy, Z: Sizes>(a: Strided<'a, T>, b: Strided<'a, T>) -> [Matrix<'a, T>; 2] {
    [
        Matrix::new(a.data, a.offset, [Z::M, Z::K], [a.strides[0], a.strides[1]]),
        Matrix::new(b.data, b.offset, [Z::K, Z::N], [b.strides[0], b.strides[1]]),
    ]
}

#[inline(always)]
fn in_blocks<T: Number, U: Number, Z: Sizes>(
    out: &mut Output<'_, U>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
) {
    // Arithmetic in software gains little from a block, and its calls take much code.
    let width = if SCALAR_TARGET { 2 } else { SMALL };
    let [a, b] = matrices::<T, Z>(a, b);
    assert!(out.remaining() == const { Z::M.saturating_mul(Z::N) });
    // SAFETY: the blocks tile the result, whose size was just checked, and only write values.
    // `Number` is sealed, so a dtype names its type.
    unsafe {
        let first = out.spare().as_mut_ptr().cast::<U>();
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if const { Z::K == 4 && Z::N == 4 && matches!((T::DTYPE, U::DTYPE), (DType::F32, DType::F32)) }
            && a.has_dense_rows()
            && b.has_dense_rows()
        {
            super::quads::product(first.cast(), same(a), same(b));
            return out.advance(Z::M * Z::N);
        }
        if const { SCALAR_TARGET && scalar::sums_in_registers::<U>() > 0 } {
            scalar::product::<T, U, Z>(first, a, b);
            return out.advance(Z::M * Z::N);
        }
        for row in 0..Z::M {
            for index in 0..Z::N / width {
                plain::block::<T, U, 1, SMALL>(first, a, b, [row, index * width], [1, width]);
            }
            let rest = Z::N % width;
            plain::block::<T, U, 1, SMALL>(first, a, b, [row, Z::N - rest], [1, rest]);
        }
        out.advance(Z::M * Z::N);
    }
}

#[inline(always)]
fn small<T: Lane, Z: Sizes>(out: &mut Output<'_, T>, a: Strided<'_, T>, b: Strided<'_, T>) {
    let [a, b] = matrices::<T, Z>(a, b);
    assert!(out.remaining() == Z::M * Z::N);
    let mut dense = [MaybeUninit::<T>::uninit(); SMALL * SMALL];
    // SAFETY: the sizes were checked, the vector's instructions are found before they are used, and
    // both kernels write a value to every slot.
    unsafe {
        if Isa::best().set() == InstructionSet::Baseline {
            without_vectors(out.spare(), a, b);
        } else {
            let (b, b_stride) = if b.has_dense_rows() {
                (b.first, b.row_stride)
            } else {
                for row in 0..Z::K {
                    for column in 0..Z::N {
                        dense[row * Z::N + column].write(b.get(row, column));
                    }
                }
                (dense.as_ptr().cast(), Z::N as isize)
            };
            let c = out.spare().as_mut_ptr().cast::<T>();
            let (a, a_strides) = (a.first, [a.row_stride, a.column_stride]);
            // Row-major operands get a kernel with constant addresses.
            if a_strides == [Z::K as isize, 1] && b_stride == Z::N as isize {
                T::Vector::enter(
                    #[inline(always)]
                    move || in_tiles::<T::Vector, Z>(c, a, [Z::K as isize, 1], b, Z::N as isize),
                );
            } else {
                T::Vector::enter(
                    #[inline(always)]
                    move || in_tiles::<T::Vector, Z>(c, a, a_strides, b, b_stride),
                );
            }
        }
        out.advance(Z::M * Z::N);
    }
}

#[inline(never)]
pub(super) fn without_vectors<T: Lane>(
    out: &mut [MaybeUninit<T>],
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
) {
    plain::Product { out, a, b }.run::<false>();
}

/// # Safety
///
/// As for [`tile::multiply`], of the whole product.
#[inline(always)]
unsafe fn in_tiles<V: Vector, Z: Sizes>(
    c: *mut V::Lane,
    a: *const V::Lane,
    a_strides: [isize; 2],
    b: *const V::Lane,
    b_stride: isize,
) {
    let mut tile = Tile {
        a,
        a_strides,
        b,
        b_stride,
        c,
        c_stride: Z::N,
        rows: 0,
        depth: Z::K,
        last_lanes: Z::N % V::LANES,
        accumulate: false,
    };
    // SAFETY: the tiles cover the columns exactly.
    unsafe {
        for _ in 0..Z::N / (2 * V::LANES) {
            column_of_tiles::<V, Z, HEIGHT, 2, false>(tile);
            (tile.b, tile.c) = (tile.b.add(2 * V::LANES), tile.c.add(2 * V::LANES));
        }
        if const { Z::N % (2 * V::LANES) > V::LANES } {
            column_of_tiles::<V, Z, HEIGHT, 2, true>(tile);
        } else if const { Z::N % (2 * V::LANES) == V::LANES } {
            column_of_tiles::<V, Z, 8, 1, false>(tile);
        } else if const { Z::N % V::LANES > 0 } {
            column_of_tiles::<V, Z, 8, 1, true>(tile);
        }
    }
}

/// Covers the rows with tiles of about equal height. The sums of unused rows are optimised away.
#[inline(always)]
unsafe fn column_of_tiles<
    V: Vector,
    Z: Sizes,
    const R: usize,
    const C: usize,
    const RAGGED: bool,
>(
    mut tile: Tile<V::Lane>,
) {
    tile.rows = Z::M.div_ceil(Z::M.div_ceil(R));
    let rest = Z::M % tile.rows;
    // SAFETY: the tiles cover the rows exactly.
    unsafe {
        for _ in 0..Z::M / tile.rows {
            tile::multiply::<V, R, C, RAGGED>(&tile);
            tile.a = tile.a.wrapping_offset(tile.rows as isize * tile.a_strides[0]);
            tile.c = tile.c.wrapping_add(tile.rows * Z::N);
        }
        if rest > 0 {
            tile::multiply::<V, R, C, RAGGED>(&Tile { rows: rest, ..tile });
        }
    }
}
