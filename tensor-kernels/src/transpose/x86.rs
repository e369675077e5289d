//! Patches of a transposition in SSE2, AVX2 and AVX-512.

use core::arch::x86_64::*;

use super::{Block, LINE};
use crate::Isa;
use crate::element::Element;
use crate::isa::InstructionSet;
use crate::simd::prefetch;

impl<T: Element> Block<T> {
    /// Copies the block and returns true, if it holds a patch of some vector.
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy).
    #[inline(always)]
    pub(super) unsafe fn copy_in_vectors(&self, isa: Isa, rows: usize, columns: usize) -> bool {
        let (sizes, size) = ([rows, columns], size_of::<T>());
        // SAFETY: the caller's promise. Each arm has checked its set and its sizes, and a patch is in range.
        unsafe {
            if const { matches!(size_of::<T>(), 4 | 8) } {
                match isa.set() {
                    InstructionSet::Avx512 if self.suits_squares(sizes) => self.copy_avx512(sizes),
                    InstructionSet::Baseline => return false,
                    _ if rows >= 8 || rows >= 4 && columns >= 8 => self.copy_avx2(rows, columns),
                    _ => return false,
                }
            } else if const { size_of::<T>() > 2 } || rows * size < 16 || columns < 8 {
                return false;
            } else if const { size_of::<T>() == 1 } && columns >= 16 {
                self.for_each_patch(sizes, [16, 16], |patch| patch.zipped::<16>());
            } else {
                self.for_each_patch(sizes, [16 / size, 8], |patch| patch.zipped::<8>());
            }
        }
        true
    }

    /// Whether squares of a line a side fit, and pay. Out of step with the cache's lines, each of their
    /// loads and stores takes two, which only the wait for a large operand hides.
    #[inline(always)]
    fn suits_squares(&self, [rows, columns]: [usize; 2]) -> bool {
        const NEAR: usize = 256 << 10;
        let [from, to] = [self.stride, self.width].map(|len| len.unsigned_abs() * size_of::<T>());
        let is_in_step = (self.from.addr() | self.to.addr() | from | to).is_multiple_of(LINE);
        rows.min(columns) * size_of::<T>() >= LINE && (is_in_step || from * columns > NEAR)
    }

    /// Copies 16 bytes of each of `N` columns. Interleaving the first half of them with the second, once
    /// for each bit of `N`, puts them in row-major order.
    ///
    /// # Safety
    ///
    /// The patch is in range, and its elements have 1 or 2 bytes.
    #[inline(always)]
    unsafe fn zipped<const N: usize>(&self) {
        // SAFETY: the caller's promise, and the target has SSE2.
        unsafe {
            let mut lines: [__m128i; N] =
                core::array::from_fn(|column| _mm_loadu_si128(self.at(0, column).from.cast()));
            for _ in 0..N.ilog2() {
                let before = lines;
                for at in 0..N / 2 {
                    let (a, b) = (before[at], before[at + N / 2]);
                    (lines[2 * at], lines[2 * at + 1]) = match size_of::<T>() {
                        1 => (_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)),
                        _ => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
                    };
                }
            }
            for (at, line) in lines.into_iter().enumerate() {
                if N * size_of::<T>() == 16 {
                    _mm_storeu_si128(self.at(at, 0).to.cast(), line);
                } else {
                    _mm_storeu_si64(self.at(2 * at, 0).to.cast(), line);
                    _mm_storeu_si64(
                        self.at(2 * at + 1, 0).to.cast(),
                        _mm_unpackhi_epi64(line, line),
                    );
                }
            }
        }
    }

    /// Copies squares whose side is a line of the cache, in the manner of [`zipped`](Self::zipped).
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy), with elements of 4 or 8 bytes, and at least one such square.
    #[target_feature(enable = "avx512f")]
    unsafe fn copy_avx512(&self, sizes: [usize; 2]) {
        let (side, quarter) = (64 / size_of::<T>(), 16 / size_of::<T>());
        self.for_each_patch(
            sizes,
            [side; 2],
            #[inline(always)]
            // SAFETY: each patch is in range, and the function has AVX-512.
            |patch| unsafe {
                let mut lines = [_mm512_setzero_si512(); 16];
                for (column, line) in lines[..side].iter_mut().enumerate() {
                    let from = patch.at(0, column).from;
                    // The processor follows too few columns by itself.
                    prefetch(from.wrapping_add(2 * side));
                    *line = from.cast::<__m512i>().read_unaligned();
                }
                // The squares of 128 bits a side are turned where they lie, and then change places.
                for _ in 0..quarter.ilog2() {
                    let before = lines;
                    for pair in 0..side / 2 {
                        let at = 2 * pair;
                        let first = at - at % quarter + at % quarter / 2;
                        let (a, b) = (before[first], before[first + quarter / 2]);
                        (lines[at], lines[at + 1]) = match size_of::<T>() {
                            4 => (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)),
                            _ => (_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)),
                        };
                    }
                }
                for _ in 0..2 {
                    let before = lines;
                    for at in 0..side / 2 {
                        let first = at + at / quarter * quarter;
                        let (a, b) = (before[first], before[first + quarter]);
                        lines[at] = _mm512_shuffle_i32x4::<0x88>(a, b);
                        lines[at + side / 2] = _mm512_shuffle_i32x4::<0xDD>(a, b);
                    }
                }
                for (row, &line) in lines[..side].iter().enumerate() {
                    patch.at(row, 0).to.cast::<__m512i>().write_unaligned(line);
                }
            },
        );
    }

    /// # Safety
    ///
    /// As for [`copy`](Self::copy), with elements of 4 or 8 bytes, at least 4 of them one way and 8
    /// the other.
    #[target_feature(enable = "avx2")]
    unsafe fn copy_avx2(&self, rows: usize, columns: usize) {
        if const { size_of::<T>() == 4 } && columns < 8 {
            return self.for_each_patch(
                [rows, columns],
                [8, 4],
                #[inline(always)]
                // SAFETY: each patch is in range.
                |strip| unsafe { strip.upright_strip_avx2() },
            );
        }
        self.for_each_patch(
            [rows, columns],
            [4, 32 / size_of::<T>()],
            #[inline(always)]
            // SAFETY: each patch is in range.
            |strip| unsafe { strip.strip_avx2() },
        );
    }

    /// Copies 8 rows of 4 elements of 4 bytes.
    ///
    /// # Safety
    ///
    /// The processor has AVX2, and the strip is in range.
    #[inline(always)]
    unsafe fn upright_strip_avx2(&self) {
        // SAFETY: the caller's promise.
        unsafe {
            let column = |at: usize| self.at(0, at).from.cast::<__m256>().read_unaligned();
            let (a, b, c, d) = (column(0), column(1), column(2), column(3));
            let pairs = [
                (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)),
                (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)),
            ];
            let to = |row: usize| self.at(row, 0).to.cast();
            for (i, (a, b)) in pairs.into_iter().enumerate() {
                _mm256_storeu2_m128(to(2 * i + 4), to(2 * i), _mm256_shuffle_ps::<0x44>(a, b));
                _mm256_storeu2_m128(to(2 * i + 5), to(2 * i + 1), _mm256_shuffle_ps::<0xee>(a, b));
            }
        }
    }

    /// Copies 4 rows of 32 bytes. Elements of these sizes are plain numbers, with no padding.
    ///
    /// # Safety
    ///
    /// The processor has AVX2, and the strip is in range.
    #[inline(always)]
    unsafe fn strip_avx2(&self) {
        // SAFETY: the caller's promise.
        unsafe {
            // Half of the shuffling is free: each load puts two columns in the halves of a register.
            macro_rules! load {
                ($row:expr, $low:expr, $high:expr) => {
                    _mm256_loadu2_m128(
                        self.at($row, $high).from.cast(),
                        self.at($row, $low).from.cast(),
                    )
                };
            }
            let pairs = if size_of::<T>() == 4 {
                let (a, b, c, d) = (load!(0, 0, 4), load!(0, 1, 5), load!(0, 2, 6), load!(0, 3, 7));
                [
                    (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)),
                    (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)),
                ]
            } else {
                [(load!(0, 0, 2), load!(0, 1, 3)), (load!(2, 0, 2), load!(2, 1, 3))]
            };
            for (i, (a, b)) in pairs.into_iter().enumerate() {
                _mm256_storeu_ps(self.at(2 * i, 0).to.cast(), _mm256_shuffle_ps::<0x44>(a, b));
                _mm256_storeu_ps(self.at(2 * i + 1, 0).to.cast(), _mm256_shuffle_ps::<0xee>(a, b));
            }
        }
    }
}
