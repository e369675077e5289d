//! Seeded inputs for the kernels' property tests.

use std::vec::Vec;

use super::{Output, Strided};

/// SplitMix64: the same sequence on every target.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    /// True once in `times`.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A number in `low..high`.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A whole number in `-8..=8`, whose sums and products are exact in any order.
    pub fn small(&mut self) -> i8 {
        self.below(17) as i8 - 8
    }

    /// Sizes around the kernels' vector and block widths, 0 and 1 among them, whose product is at
    /// most `limit`.
    pub fn sizes(&mut self, rank: usize, limit: usize) -> Vec<usize> {
        const SIZES: [usize; 18] =
            [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 10, 16, 19, 33, 70, 256, 300, 1100];
        loop {
            let size = |_| if self.one_in(40) { 0 } else { self.pick(&SIZES) };
            let sizes: Vec<usize> = (0..rank).map(size).collect();
            if sizes.iter().map(|&size| size.max(1) as u64).product::<u64>() <= limit as u64 {
                return sizes;
            }
        }
    }
}

/// A buffer with a layout.
pub struct Operand<T> {
    pub data: Vec<T>,
    pub offset: usize,
    pub sizes: Vec<usize>,
    pub strides: Vec<isize>,
}

impl<T: Clone> Operand<T> {
    /// `data` in row-major order.
    pub fn contiguous(sizes: &[usize], data: Vec<T>) -> Self {
        let mut strides = std::vec![0; sizes.len()];
        super::row_major(sizes, &mut strides);
        Self { data, offset: 0, sizes: sizes.to_vec(), strides }
    }

    /// Random values, row-major or with axes that are permuted, spaced, reversed and broadcast.
    pub fn random(rng: &mut Rng, sizes: &[usize], mut value: impl FnMut(&mut Rng) -> T) -> Self {
        let mut order: Vec<usize> = (0..sizes.len()).rev().collect();
        if rng.one_in(3) {
            (1..order.len()).for_each(|i| order.swap(i, rng.below(i + 1)));
        }
        let irregular = rng.one_in(2);
        let mut offset = rng.below(3);
        let (mut span, mut strides) = (1, std::vec![0; sizes.len()]);
        for axis in order {
            if irregular && rng.one_in(4) {
                continue;
            }
            let stride = if irregular { rng.pick(&[span, span, span + 1, span * 2]) } else { span };
            strides[axis] = stride as isize;
            if irregular && rng.one_in(4) {
                strides[axis] *= -1;
                offset += stride * sizes[axis].saturating_sub(1);
            }
            span = stride * sizes[axis].max(1);
        }
        let data = (0..span + 2).map(|_| value(rng)).collect();
        Self { data, offset, sizes: sizes.to_vec(), strides }
    }

    pub fn strided(&self) -> Strided<'_, T> {
        Strided {
            data: &self.data,
            offset: self.offset,
            sizes: &self.sizes,
            strides: &self.strides,
        }
    }

    /// The element with these coordinates.
    pub fn at(&self, index: &[usize]) -> T {
        // Iterator adaptors here would take most of the tests' time in a debug build.
        let (mut position, mut axis) = (self.offset as isize, 0);
        while axis < index.len() {
            position += index[axis] as isize * self.strides[axis];
            axis += 1;
        }
        self.data[position as usize].clone()
    }

    /// The elements in row-major order.
    pub fn to_vec(&self) -> Vec<T> {
        let mut values = Vec::new();
        for_each_index(&self.sizes, |index| values.push(self.at(index)));
        values
    }
}

/// Visits the coordinates of every element in row-major order.
pub fn for_each_index(sizes: &[usize], mut visit: impl FnMut(&[usize])) {
    let mut index = std::vec![0; sizes.len()];
    for _ in 0..sizes.iter().product() {
        visit(&index);
        let mut axis = sizes.len();
        while axis > 0 {
            axis -= 1;
            index[axis] += 1;
            if index[axis] < sizes[axis] {
                break;
            }
            index[axis] = 0;
        }
    }
}

/// The `len` values that `kernel` writes.
#[allow(unsafe_code)]
pub fn collect<T>(len: usize, kernel: impl FnOnce(&mut Output<'_, T>)) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    Output::initialize(&mut values.spare_capacity_mut()[..len], kernel);
    // SAFETY: `initialize` returned, so all `len` slots are initialised and ours.
    unsafe { values.set_len(len) };
    values
}
