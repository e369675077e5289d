//! 3 x 3 convolution in tiles of 2 x 2 pixels, with 16 multiplications for 36: Winograd's F(2 x 2, 3 x 3).
//!
//! Its only constants are 1 and 1/2, and each result is computed from its own window alone. Larger
//! tiles would save more, but round worse and let a large pixel swamp its neighbours' results.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "an index names a place in several arrays")]

mod panels;

pub(super) use panels::by_panels;

use core::mem::MaybeUninit;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use super::Convolution;
use super::patches::rows;
use crate::isa::Vectorize;
use crate::matmul::{Epilogue, Matrix, Packed, RUN, Routines};
use crate::simd::Lane;
use crate::window::pixels;
use crate::{Isa, Output, parallel};

/// The channels that are transformed at once.
const WIDTH: usize = 16;
/// The bytes of the transformed tiles and their products that one thread keeps in cache.
const WORKING_BYTES: usize = 384 << 10;

type Lanes<T> = [T; WIDTH];

/// The tiles down and across each image.
fn grid<T>(conv: &Convolution<'_, T>) -> [usize; 2] {
    conv.window.output.map(|size| size.div_ceil(2))
}

/// Whether the products save more than the transforms of the images and the filter cost, if the filter's
/// takes the `least` tiles to repay.
pub(super) fn pays<T: Lane>(conv: &Convolution<'_, T>, least: usize) -> bool {
    let ([_, _, inputs, outputs], window) = (conv.filter.sizes, conv.window);
    let tiles = conv.input.sizes[0] * grid(conv)[0] * grid(conv)[1];
    (window.kernel, window.strides, window.dilations) == ([3, 3], [1, 1], [1, 1])
        && conv.may_transform
        && conv.input.sizes[3] == inputs
        && conv.input.strides[3] == 1
        && (WIDTH..=1024).contains(&inputs)
        && outputs >= WIDTH
        && tiles >= least
        && 3 * conv.pixels() >= 8 * tiles
}

/// Fills `out` and returns true, unless a result is not finite: the differences in a transform would
/// have made NaN of an infinity.
pub(super) fn convolve<T: Lane>(
    isa: Isa,
    routines: &Routines<T>,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> bool {
    let ([_, _, inputs, outputs], len) = (conv.filter.sizes, out.remaining());
    assert!(len == conv.pixels() * outputs);
    let packed = &Packed::new(routines, [inputs, outputs]);
    let pack = || {
        let mut planes = alloc::vec![T::ZERO; 16 * inputs * outputs];
        isa.vectorize_narrowly(Filters(&mut planes, &rows::<T, T>(&conv.filter, 0..9 * inputs)));
        packed.pack(Matrix::new(&planes, 0, [16 * inputs, outputs], [outputs as isize, 1]))
    };
    let [a, b, c, d] = conv.filter.strides.map(isize::cast_unsigned);
    let key = [packed.key(), conv.filter.offset, inputs, outputs, a, b, c, d];
    let kept = conv.weights.and_then(|weights| weights.get(&key, packed.bytes(16 * inputs), &pack));
    let own = core::cell::LazyCell::new(pack);
    let filters = kept.as_deref().unwrap_or_else(|| &own);

    let tiles = conv.input.sizes[0] * grid(conv)[0] * grid(conv)[1];
    let most = (WORKING_BYTES / (16 * (inputs + outputs) * size_of::<T>())).clamp(54, 120);
    // Each task clears its own planes, so a thread takes several only if they are long.
    let tasks = match (len * inputs, parallel::threads()) {
        (..0x10_0000, _) | (_, 1) => 1,
        (_, threads) => {
            (threads * (tiles / most / threads / 8).clamp(1, 4)).min(tiles.div_ceil(24))
        }
    };
    // SAFETY: only values are written.
    let (result, finite) = (&Pixels(unsafe { out.spare() }.as_mut_ptr()), AtomicBool::new(true));
    parallel::for_each(tasks, &|task| {
        let share = parallel::share_of(tiles, 6, [task, tasks]);
        let batch = share.len().div_ceil(share.len().div_ceil(most)).next_multiple_of(6);
        // A gap keeps the planes out of each other's cache sets.
        let [ins, outs] = [inputs, outputs].map(|size| (batch * size).next_multiple_of(64) + WIDTH);
        let mut planes = zeros(16 * (ins + outs));
        let planes = planes.as_mut().and_then(|planes| planes.get_mut());
        let Some((sources, products)) = planes.map(|planes| planes.split_at_mut(16 * ins)) else {
            return finite.store(false, Ordering::Relaxed);
        };
        for first in share.clone().step_by(batch) {
            let tiles = first..share.end.min(first + batch);
            isa.vectorize(Sources { planes: sources, conv, tiles: tiles.clone() });
            for (index, to) in products.chunks_exact_mut(outs).enumerate() {
                let from =
                    Matrix::new(sources, index * ins, [tiles.len(), inputs], [inputs as isize, 1]);
                let to = &mut Output::over(&mut to[..tiles.len() * outputs]);
                // SAFETY: the filters were packed for these sizes, as 16 whole matrices.
                unsafe { packed.add_product(to, from, filters, index) };
            }
            if !isa.vectorize(Results { result, planes: products, conv, tiles, part: 0..outputs }) {
                return finite.store(false, Ordering::Relaxed);
            }
        }
    });
    if !finite.into_inner() {
        return false;
    }
    // SAFETY: the tiles cover every pixel, and each task finished.
    unsafe { finish(out, outputs, epilogue) };
    true
}

/// Counts the rest of `out` as filled, and runs the `epilogue` on its pixels.
///
/// # Safety
///
/// Every slot must hold a value.
unsafe fn finish<T: Lane>(out: &mut Output<'_, T>, channels: usize, epilogue: Epilogue<'_, T>) {
    let len = out.remaining();
    out.part(len, |out| {
        // SAFETY: the caller's promise.
        unsafe { out.advance(len) };
        if let Some(epilogue) = epilogue {
            let run = RUN.next_multiple_of(channels);
            let piece = parallel::piece_len(len, 4).next_multiple_of(run);
            parallel::for_each_chunk(out.written(), piece, &|start, piece| {
                piece
                    .chunks_mut(run)
                    .enumerate()
                    .for_each(|(i, part)| epilogue(start + i * run, part));
            });
        }
    });
}

/// Working memory, which is kept from call to call as a large result's is.
fn zeros<T: Lane>(len: usize) -> Option<crate::Buffer<T>> {
    crate::Buffer::build(len, &mut |out| _ = out.fill(T::ZERO))
}

/// The slots of the whole result.
struct Pixels<T>(*mut MaybeUninit<T>);

// SAFETY: no two tasks share a channel of a tile, and no two tiles a pixel.
unsafe impl<T: Lane> Sync for Pixels<T> {}

#[inline(always)]
fn lanes<T: Lane>(values: &[T], at: usize) -> Lanes<T> {
    *values[at..].first_chunk().expect("the lanes lie inside")
}

#[inline(always)]
fn add<T: Lane>(mut a: Lanes<T>, b: Lanes<T>) -> Lanes<T> {
    for i in 0..WIDTH {
        a[i] += b[i];
    }
    a
}

#[inline(always)]
fn sub<T: Lane>(mut a: Lanes<T>, b: Lanes<T>) -> Lanes<T> {
    for i in 0..WIDTH {
        a[i] -= b[i];
    }
    a
}

/// Where each run of [`WIDTH`] channels starts. The last overlaps the one before.
#[inline(always)]
fn runs(channels: usize) -> impl Iterator<Item = usize> {
    (0..channels.div_ceil(WIDTH)).map(move |run| (run * WIDTH).min(channels - WIDTH))
}

/// Gives `write` each of the 16 weights that the 9 taps of a filter become.
#[inline(always)]
fn transform<T: Lane>(tap: impl Fn(usize) -> Lanes<T>, mut write: impl FnMut(usize, Lanes<T>)) {
    #[inline(always)]
    fn spread<T: Lane>(a: Lanes<T>, b: Lanes<T>, c: Lanes<T>) -> [Lanes<T>; 4] {
        let (mut plus, mut minus) = (add(add(a, c), b), sub(add(a, c), b));
        for i in 0..WIDTH {
            (plus[i], minus[i]) = (plus[i] * T::from_f64(0.5), minus[i] * T::from_f64(0.5));
        }
        [a, plus, minus, c]
    }

    let mut rows = [[[T::ZERO; WIDTH]; 4]; 3];
    for i in 0..3 {
        rows[i] = spread(tap(3 * i), tap(3 * i + 1), tap(3 * i + 2));
    }
    for j in 0..4 {
        let column = spread(rows[0][j], rows[1][j], rows[2][j]);
        for i in 0..4 {
            write(4 * i + j, column[i]);
        }
    }
}

/// Turns the 9 planes of a filter into 16.
struct Filters<'a, T>(&'a mut [T], &'a [T]);

impl<T: Lane> Vectorize for Filters<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self(to, from) = self;
        let plane = from.len() / 9;
        for at in runs(plane) {
            transform(
                #[inline(always)]
                |tap| lanes(from, tap * plane + at),
                #[inline(always)]
                |index, weights| to[index * plane + at..][..WIDTH].copy_from_slice(&weights),
            );
        }
    }
}

/// Writes a row in each of 16 planes for each tile's 4 x 4 input pixels.
struct Sources<'a, T> {
    planes: &'a mut [T],
    conv: &'a Convolution<'a, T>,
    tiles: Range<usize>,
}

impl<T: Lane> Vectorize for Sources<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        #[inline(always)]
        fn mix<T: Lane>([a, b, c, d]: [Lanes<T>; 4]) -> [Lanes<T>; 4] {
            [sub(a, c), add(b, c), sub(c, b), sub(b, d)]
        }

        let Self { planes, conv, tiles } = self;
        let ([_, height, width, channels], plane) = (conv.input.sizes, planes.len() / 16);
        let zeros = alloc::vec![T::ZERO; channels];
        assert!(channels >= WIDTH && tiles.len() * channels <= plane);
        for (tile, [image, y, x]) in pixels(tiles, grid(conv)).enumerate() {
            let mut under = [[zeros.as_ptr(); 4]; 4];
            for i in 0..4 {
                for j in 0..4 {
                    let [top, left] = conv.window.pad_before;
                    let (y, x) = ((2 * y + i).wrapping_sub(top), (2 * x + j).wrapping_sub(left));
                    if y < height && x < width {
                        let at = conv.input.position([image, y, x], 0);
                        under[i][j] = conv.input.data[at..][..channels].as_ptr();
                    }
                }
            }
            for at in runs(channels) {
                let mut rows = [[[T::ZERO; WIDTH]; 4]; 4];
                for i in 0..4 {
                    for j in 0..4 {
                        // SAFETY: each pixel has `channels` values, and the run ends among them.
                        rows[i][j] = unsafe { *under[i][j].add(at).cast() };
                    }
                    rows[i] = mix(rows[i]);
                }
                for j in 0..4 {
                    let column = mix([rows[0][j], rows[1][j], rows[2][j], rows[3][j]]);
                    for i in 0..4 {
                        let at = (4 * i + j) * plane + tile * channels + at;
                        // SAFETY: the tile's row lies inside its plane, as was asserted.
                        unsafe { *planes.as_mut_ptr().add(at).cast() = column[i] };
                    }
                }
            }
        }
    }
}

/// Writes each tile's pixels from its rows in 16 planes, and says whether all were finite.
struct Results<'a, T> {
    result: &'a Pixels<T>,
    planes: &'a [T],
    conv: &'a Convolution<'a, T>,
    tiles: Range<usize>,
    /// The channels that the planes hold.
    part: Range<usize>,
}

impl<T: Lane> Vectorize for Results<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> bool {
        #[inline(always)]
        fn mix<T: Lane>([a, b, c, d]: [Lanes<T>; 4]) -> [Lanes<T>; 2] {
            [add(add(a, b), c), sub(sub(b, c), d)]
        }

        let Self { result, planes, conv, tiles, part } = self;
        let ([height, width], all, channels) =
            (conv.window.output, conv.filter.sizes[3], part.len());
        let (plane, mut zeros) = (planes.len() / 16, [T::ZERO; WIDTH]);
        assert!(channels >= WIDTH && part.end <= all && tiles.len() * channels <= plane);
        for (tile, [image, y, x]) in pixels(tiles, grid(conv)).enumerate() {
            let corner = ((image * height + 2 * y) * width + 2 * x) * all + part.start;
            for at in runs(channels) {
                let mut rows = [[[T::ZERO; WIDTH]; 2]; 4];
                for i in 0..4 {
                    let mut row = [[T::ZERO; WIDTH]; 4];
                    for j in 0..4 {
                        let at = (4 * i + j) * plane + tile * channels + at;
                        // SAFETY: the tile's row lies inside its plane, as was asserted.
                        row[j] = unsafe { *planes.as_ptr().add(at).cast() };
                    }
                    rows[i] = mix(row);
                }
                for j in 0..2 {
                    let column = mix([rows[0][j], rows[1][j], rows[2][j], rows[3][j]]);
                    for i in 0..2 {
                        if 2 * y + i < height && 2 * x + j < width {
                            let at = corner + (i * width + j) * all + at;
                            // SAFETY: the pixel is one of the result's, and this tile's own.
                            unsafe { *result.0.add(at).cast() = column[i] };
                            zeros = add(zeros, sub(column[i], column[i]));
                        }
                    }
                }
            }
        }
        core::hint::black_box(zeros).iter().all(|&zero| zero == T::ZERO)
    }
}
