//! The vector kernels of the steps on blocks. They work in place and pack nothing, which suits the many
//! small and thin blocks of a factorisation.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "an index often names a register and an address")]

use super::super::field::*;
use super::LEAF;
use super::block::{Block, Source};
use crate::Isa;
use crate::element::{DType, Primitive, cast};
use crate::isa::InstructionSet;
use crate::simd::{HAS_VECTORS, Lane, Vector};

/// The terms of a product that are summed in registers. So many rows of a tile's `b` stay in cache.
const DEPTH: usize = 128;

/// A step on the elements `data`.
pub trait Kernel<T> {
    /// Gives `false` if it has left the work undone.
    ///
    /// # Safety
    ///
    /// The processor must have `V`, and `T` must be its lane.
    unsafe fn run<V: Vector>(&self, data: &mut [T]) -> bool;
}

/// Runs `kernel` if the element type and the instruction set have vectors.
#[inline(always)]
pub fn run<T: Field>(isa: Isa, data: &mut [T], kernel: impl Kernel<T>) -> bool {
    #[inline(always)]
    unsafe fn on<L: Lane, T>(isa: Isa, data: &mut [T], kernel: &impl Kernel<T>) -> bool {
        // SAFETY: an `Isa` names only a set that was detected, and the caller vouches for the lane.
        unsafe {
            match isa.set() {
                InstructionSet::Baseline => false,
                InstructionSet::Avx512 => kernel.run::<L::Widest>(data),
                _ => kernel.run::<L::Vector>(data),
            }
        }
    }

    // SAFETY: `Element` is sealed, so a dtype names its type.
    unsafe {
        if const { HAS_VECTORS && matches!(T::DTYPE, DType::F32) } {
            on::<f32, T>(isa, data, &kernel)
        } else if const { HAS_VECTORS && matches!(T::DTYPE, DType::F64) } {
            on::<f64, T>(isa, data, &kernel)
        } else {
            false
        }
    }
}

/// The address of a block that is not empty, once it is known to lie inside its elements. `own` are
/// the target's.
#[inline(always)]
fn first<T, L>(own: *mut [T], (data, block): Source<'_, T>) -> *mut L {
    let (data, [m, n]) =
        (data.map_or(own, |data| core::ptr::from_ref(data).cast_mut()), block.sizes);
    assert!(m > 0 && n > 0 && block.strides.iter().all(|&stride| stride > 0));
    let reach = |size: usize, axis: usize| (size - 1).saturating_mul(block.strides[axis] as usize);
    let last = block.offset.saturating_add(reach(m, 0)).saturating_add(reach(n, 1));
    assert!(last < data.len(), "a block reaches outside its matrix");
    data.cast::<L>().wrapping_add(block.offset)
}

#[inline(always)]
unsafe fn store<V: Vector>(x: V, to: *mut V::Lane, count: usize) {
    // SAFETY: the caller vouches for `count` lanes.
    unsafe { if count == V::LANES { x.store(to) } else { x.store_first(to, count) } }
}

/// `c -= a b`
pub struct Product<'a, T> {
    pub c: Block,
    pub a: Source<'a, T>,
    pub b: Source<'a, T>,
}

/// The rows of tiles that cover some columns of a [`Product`].
#[derive(Clone, Copy)]
struct Strip<L> {
    a: *const L,
    b: *const L,
    c: *mut L,
    /// Those of `a`, and then from row to row of `b` and `c`.
    strides: [usize; 4],
    rows: usize,
    depth: usize,
    last_lanes: usize,
}

impl<T> Kernel<T> for Product<'_, T> {
    unsafe fn run<V: Vector>(&self, data: &mut [T]) -> bool {
        let (data, &Self { c, a, b }) = (&raw mut *data, self);
        let ([rows, k], [_, n]) = (a.1.sizes, b.1.sizes);
        assert!(
            b.1.sizes[0] == k && c.sizes == [rows, n] && b.1.strides[1] == 1 && c.strides[1] == 1
        );
        let strides =
            [a.1.strides[0], a.1.strides[1], b.1.strides[0], c.strides[0]].map(|x| x as usize);
        let [a, b, c] = [a, b, (None, c)].map(|block| first::<T, V::Lane>(data, block));
        for top in (0..k).step_by(DEPTH) {
            let mut left = 0;
            while left < n {
                // Four vectors are better as two and two. With 16 registers, three would spill a sum.
                let vectors = match (n - left).div_ceil(V::LANES) {
                    4 => 2,
                    more => more.min(if V::REGISTERS >= 32 { 3 } else { 2 }),
                };
                let (width, depth) = ((n - left).min(vectors * V::LANES), DEPTH.min(k - top));
                let last_lanes = width - (vectors - 1) * V::LANES;
                // SAFETY: the strips tile the blocks, which were checked.
                unsafe {
                    let (a, b, c) =
                        (a.add(top * strides[1]), b.add(top * strides[2] + left), c.add(left));
                    let strip = &Strip { a, b, c, strides, rows, depth, last_lanes };
                    match vectors {
                        1 => tiles::<V, 8, 1>(strip),
                        2 if const { V::REGISTERS >= 32 } => tiles::<V, 8, 2>(strip),
                        _ if const { V::REGISTERS >= 32 } => tiles::<V, 8, 3>(strip),
                        _ if last_lanes == V::LANES && (rows > 16 || rows % 6 == 0) => {
                            tiles::<V, 6, 2>(strip)
                        }
                        _ => tiles::<V, 4, 2>(strip),
                    }
                }
                left += width;
            }
        }
        true
    }
}

/// Works down a strip in tiles of `R` rows and `C` vectors. Six rows leave no register for a mask, so there
/// the last vector must be full.
#[inline(never)]
unsafe fn tiles<V: Vector, const R: usize, const C: usize>(strip: &Strip<V::Lane>) {
    let &Strip { a, b, c, strides: [down, across, b_stride, c_stride], rows, depth, last_lanes } =
        strip;
    // SAFETY: a missing row repeats the last, and of the last vector only `last_lanes` are touched.
    unsafe {
        V::enter(
            #[inline(always)]
            || {
                let full = if R == 6 { C } else { C - 1 };
                let (zero, minus) = (V::splat(V::Lane::ZERO), V::splat(-V::Lane::ONE));
                for top in (0..rows).step_by(R) {
                    let (mut sums, mut left) = ([[zero; C]; R], [a; R]);
                    for i in 0..R {
                        left[i] = a.add((top + i).min(rows - 1) * down);
                    }
                    let (mut b, mut along) = (b, 0);
                    for _ in 0..depth {
                        let mut right = [zero; C];
                        for j in 0..C {
                            let from = b.add(j * V::LANES);
                            right[j] = if j < full {
                                V::load(from)
                            } else {
                                V::load_first(from, last_lanes)
                            };
                        }
                        for i in 0..R {
                            let x = V::splat(*left[i].offset(along));
                            for j in 0..C {
                                sums[i][j] = x.times_plus(right[j], sums[i][j]);
                            }
                        }
                        (b, along) = (
                            b.wrapping_add(b_stride),
                            crate::simd::opaque(along + across as isize),
                        );
                    }
                    // All loads come first, since one would wait for a partial store near it.
                    for i in 0..R {
                        for j in 0..C {
                            let from = c.add((top + i).min(rows - 1) * c_stride + j * V::LANES);
                            let old = if j < full {
                                V::load(from)
                            } else {
                                V::load_first(from, last_lanes)
                            };
                            sums[i][j] = sums[i][j].times_plus(minus, old);
                        }
                    }
                    for i in 0..R {
                        for j in 0..C {
                            let to = c.add((top + i).min(rows - 1) * c_stride + j * V::LANES);
                            store(sums[i][j], to, if j < full { V::LANES } else { last_lanes });
                        }
                    }
                }
            },
        );
    }
}

/// The lower triangular system `weights` in the rows of `b`, which count from the last if it `is_reversed`.
pub struct System<'a, T> {
    pub b: Block,
    pub weights: &'a [[T; LEAF]; LEAF],
    pub is_reversed: bool,
}

impl<T: Field> Kernel<T> for System<'_, T> {
    unsafe fn run<V: Vector>(&self, data: &mut [T]) -> bool {
        let (&Self { b, weights, is_reversed }, [len, n]) = (self, self.b.sizes);
        assert!(len <= LEAF && b.strides[1] == 1);
        let (first, mut factors) =
            (first::<T, V::Lane>(data, (None, b)), [[V::Lane::ZERO; LEAF]; LEAF]);
        let mut rows = [first; LEAF];
        for i in 0..LEAF {
            (0..LEAF).for_each(|j| factors[i][j] = -cast::<T, V::Lane>(weights[i][j]));
            factors[i][i] = -V::Lane::ONE / factors[i][i];
            if i < len {
                rows[i] = first.wrapping_add(
                    b.strides[0] as usize * if is_reversed { len - 1 - i } else { i },
                );
                // A pivot's reciprocal may be out of range where a quotient is not.
                if !crate::element::math::Arithmetic::is_in_range(crate::element::Repr::widen(
                    factors[i][i],
                )) {
                    return false;
                }
            }
        }
        // SAFETY: only the block's lanes are touched, and only its rows are written.
        unsafe {
            V::enter(
                #[inline(always)]
                || {
                    let zero = V::splat(-V::Lane::ZERO);
                    for left in (0..n).step_by(V::LANES) {
                        let (count, mut x) = (V::LANES.min(n - left), [zero; LEAF]);
                        for i in 0..LEAF {
                            x[i] = V::load_first(rows[i].add(left), count);
                        }
                        for j in 0..LEAF {
                            x[j] = x[j].times_plus(V::splat(factors[j][j]), zero);
                            for i in 0..LEAF {
                                if i > j {
                                    x[i] = x[j].times_plus(V::splat(factors[i][j]), x[i]);
                                }
                            }
                        }
                        for i in 0..LEAF {
                            if i < len {
                                store(x[i], rows[i].add(left), count);
                            }
                        }
                    }
                },
            );
        }
        true
    }
}

pub struct Transpose<'a, T> {
    pub to: Block,
    pub from: Source<'a, T>,
}

impl<T> Kernel<T> for Transpose<'_, T> {
    unsafe fn run<V: Vector>(&self, data: &mut [T]) -> bool {
        // SAFETY: the caller vouches for the widest vector, which brings the other.
        unsafe { self.tiled::<<V::Lane as Lane>::Vector>(data) }
    }
}

impl<T> Transpose<'_, T> {
    /// A tile is a vector high and 128 bits wide. The last ones overlap their neighbours.
    unsafe fn tiled<V: Vector>(&self, data: &mut [T]) -> bool {
        let (data, [m, n], side) = (&raw mut *data, self.from.1.sizes, 16 / size_of::<V::Lane>());
        if m < V::LANES || n < side {
            return false;
        }
        assert!(self.to.sizes == [n, m] && self.to.strides[1] == 1 && self.from.1.strides[1] == 1);
        let [from, to] = [self.from, (None, self.to)].map(|block| first::<T, V::Lane>(data, block));
        let (down, stride) = (self.from.1.strides[0] as usize, self.to.strides[0] as usize);
        // SAFETY: each tile lies inside both blocks, which were checked.
        unsafe {
            V::enter(
                #[inline(always)]
                || {
                    let side = 16 / size_of::<V::Lane>();
                    for i in (0..m).step_by(V::LANES).map(|i| i.min(m - V::LANES)) {
                        for j in (0..n).step_by(side).map(|j| j.min(n - side)) {
                            let (from, apart) = (from.add(i * down + j), (side * down) as isize);
                            let (first, second) = (
                                V::load_blocks(from, apart),
                                V::load_blocks(from.add(down), apart),
                            );
                            let to = to.add(j * stride + i);
                            let [low, high] = if side == 2 {
                                first.zip(second)
                            } else {
                                let even = first.zip(V::load_blocks(from.add(2 * down), apart));
                                let odd = second.zip(V::load_blocks(from.add(3 * down), apart));
                                let [third, fourth] = even[1].zip(odd[1]);
                                third.store(to.add(2 * stride));
                                fourth.store(to.add(3 * stride));
                                even[0].zip(odd[0])
                            };
                            low.store(to);
                            high.store(to.add(stride));
                        }
                    }
                },
            );
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "reaches outside"]
    fn a_block_whose_end_wraps_round_is_refused() {
        let width = usize::MAX / 8 + 2;
        first::<f32, f32>(&mut [0.0; 8], (None, Block::of(width, 0..8, 0..width)));
    }
}
