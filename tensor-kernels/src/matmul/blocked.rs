//! One f32 or f64 product, cut into blocks that fit the caches.
//!
//! A block of `b` stays in the second-level cache while strips of `a`, a tile high, pass through
//! the first. The order of every sum is fixed by the depth of the blocks, which comes from the
//! sizes alone, so the result does not depend on how threads share it.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::ahead::Ahead;
use super::routines::Routines;
use super::tile::{HEIGHT, Tile};
use super::{Epilogue, Matrix, RUN, TASK_WORK, WAIT, pack, scratch};
use crate::memory::Derived;
use crate::simd::Lane;
use crate::{Output, parallel};

/// The bytes of a packed block of `b`: half of a small second-level cache.
const BLOCK_BYTES: usize = 256 << 10;
/// The bytes of one row of a strip of `a`.
const DEPTH_BYTES: usize = 1536;
/// The most rows that share a packed block of `b`.
const BAND: usize = 256 * HEIGHT;
/// Up to this size, `b` is read in place from the first-level cache.
pub(super) const RESIDENT_BYTES: usize = 24 << 10;

/// A matrix that is never stored whole.
pub trait Gather<T>: Sync {
    fn rows(&self) -> usize;

    /// A number of columns that tend to lie together in memory.
    fn run_len(&self) -> usize;

    /// A block, if it happens to be stored as a matrix.
    fn in_place(&self, rows: Range<usize>, columns: Range<usize>) -> Option<Matrix<'_, T>>;

    /// Fills `out` with a block, in row-major order.
    fn gather(&self, rows: Range<usize>, columns: Range<usize>, out: &mut Output<'_, T>);
}

/// The left operand of a product.
#[derive(Clone, Copy)]
pub enum Left<'a, T> {
    Stored(Matrix<'a, T>),
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "convolution gathers patches"))]
    Gathered(&'a dyn Gather<T>),
}

impl<T> Left<'_, T> {
    #[inline(always)]
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Stored(a) => a.rows,
            Self::Gathered(a) => a.rows(),
        }
    }
}

/// Where a product goes: rows that are `stride` apart, from the front of `slots`.
pub struct Target<'a, T> {
    pub slots: &'a mut [MaybeUninit<T>],
    pub stride: usize,
    /// The index that the epilogue knows the first slot by.
    pub start: usize,
    pub epilogue: Epilogue<'a, T>,
}

/// Writes `a * b` to `target`. No size may be zero. `weights` belongs to the buffer of `b`.
pub fn multiply<T: Lane>(
    routines: &Routines<T>,
    target: Target<'_, T>,
    a: Left<'_, T>,
    b: Matrix<'_, T>,
    weights: Option<&Derived>,
) {
    let (m, k, n) = (a.rows(), b.rows, b.columns);
    assert!(m > 0 && k > 0 && n > 0);
    let run_len = if let Left::Gathered(a) = a { Some(a.run_len()) } else { None };
    let mut blocking =
        Blocking::new(routines.panel, &a, &b, depth::<T>(routines.panel, run_len, k));
    // Many rows share the cost of packing, and then a copy would only take memory.
    let weights = weights.filter(|_| blocking.packs_b && m <= 1024 && k * n >= 1 << 13);
    let packed = core::cfg_select! {
        feature = "alloc" => weights.and_then(|weights| {
            let packed = super::Packed::new(routines, [blocking.depth, n]);
            let [down, across] = [b.row_stride, b.column_stride].map(isize::cast_unsigned);
            let key = [packed.key(), blocking.depth, b.first.addr(), k, n, down, across];
            weights.get(&key, packed.bytes(k), &|| packed.pack(b))
        }),
        _ => weights.and(None::<&[T]>),
    };
    let packed = packed.as_ref().map(|packed| packed.as_ptr());
    blocking.fetches |= packed.is_some() && m <= 256;
    share_out(routines, target, a, b, blocking, packed);
}

/// As [`multiply`], for a `b` that exists only as `packed`.
#[cfg(feature = "alloc")]
pub(super) fn multiply_packed(
    target: Target<'_, f32>,
    a: Left<'_, f32>,
    panels: super::Panels,
    packed: &[f32],
) {
    assert!(a.rows() > 0 && packed.len() == panels.packed_len());
    // It only lends its sizes. Its rows are not dense, so it is never read in place.
    let b = Matrix::new(packed, 0, panels.sizes(), [0, 0]);
    let mut blocking = Blocking::new(panels.routines.panel, &a, &b, panels.depth);
    assert!(blocking.packs_b);
    blocking.fetches = (HEIGHT + 1..=256).contains(&a.rows());
    share_out(panels.routines, target, a, b, blocking, Some(packed.as_ptr()));
}

/// Cuts the product into tasks, and runs them.
fn share_out<T: Lane>(
    routines: &Routines<T>,
    Target { slots, stride, start, epilogue }: Target<'_, T>,
    a: Left<'_, T>,
    b: Matrix<'_, T>,
    blocking: Blocking,
    packed: Option<*const T>,
) {
    let (m, k, n) = (a.rows(), b.rows, b.columns);
    assert!(n <= stride && !matches!(a, Left::Stored(a) if a.columns != k));
    assert!((m - 1).saturating_mul(stride).saturating_add(n) <= slots.len());
    // Only a task's first block is not fetched ahead.
    let blocks_stand_alone = blocking.packs_b && !blocking.packs_a && !blocking.fetches;
    let block_width = blocking.width;
    let job = Job {
        routines,
        blocking,
        a,
        b,
        packed,
        c: slots.as_mut_ptr().cast(),
        stride,
        start,
        epilogue,
    };

    let tasks = m.max(WAIT).saturating_mul(k).saturating_mul(n) / TASK_WORK;
    if tasks < 2 && m <= BAND {
        return job.task(0..m, 0..n);
    }
    let tasks = if tasks < 2 { 1 } else { tasks.min(parallel::threads()) };
    // Tasks side by side read different parts of `b`. Each block across gathers `a` anew in any case.
    let bands = m.div_ceil(BAND);
    let across = match a {
        Left::Stored(_) if 2 * n > m => tasks.min(n.div_ceil(4 * routines.panel)),
        Left::Gathered(_) if n > 2 * m => tasks.min(n.div_ceil(block_width)),
        _ => 1,
    };
    let down = bands.next_multiple_of(tasks / across).min(m.div_ceil(HEIGHT));
    // A task for each block across costs nothing more, and a thread that is held up then takes fewer.
    let across = match across > 1 && blocks_stand_alone && matches!(a, Left::Stored(_)) {
        true => n.div_ceil(block_width).next_multiple_of(across),
        false => across,
    };
    let across = across.min(n.div_ceil(routines.panel));
    let task = |index: usize| {
        let rows = parallel::share_of(m, HEIGHT, [index / across, down]);
        job.task(rows, parallel::share_of(n, routines.panel, [index % across, across]));
    };
    let count = down * across;
    if tasks > 1 { parallel::for_each(count, &task) } else { (0..count).for_each(task) }
}

/// How a product is cut, and which operands are copied.
struct Blocking {
    depth: usize,
    width: usize,
    packs_a: bool,
    packs_b: bool,
    /// Whether each block of `b` is fetched [`Ahead`].
    fetches: bool,
    /// Whether a block's steps are spread evenly over `b`, so that the next goes on where each ended.
    /// The depth is then a power of two.
    spreads: bool,
}

impl Blocking {
    #[inline(always)]
    fn new<T: Lane>(panel: usize, a: &Left<'_, T>, b: &Matrix<'_, T>, depth: usize) -> Self {
        let (m, n, size) = (a.rows(), b.columns, size_of::<T>());
        let allocates = cfg!(feature = "alloc");
        let in_place = |depth, width| Self {
            depth,
            width,
            packs_a: false,
            packs_b: false,
            fetches: false,
            spreads: false,
        };
        if b.has_dense_rows() {
            let row_bytes = n.saturating_mul(size);
            if row_bytes.saturating_mul(depth) <= RESIDENT_BYTES {
                return in_place(depth, n);
            }
            if !allocates || (m <= HEIGHT && matches!(a, Left::Stored(_))) {
                // A few rows at a time, so that the processor's prefetcher can follow each.
                let streams = if m == 1 { 8 } else { 16 };
                let blocks =
                    in_place(if row_bytes > 512 { streams } else { depth }, n.min(16384 / size));
                return Self {
                    spreads: row_bytes > 512 && m == 1 && matches!(a, Left::Stored(_)),
                    ..blocks
                };
            }
        }
        if !allocates {
            let depth = scratch::ON_STACK / size / panel;
            return Self { packs_b: true, ..in_place(depth, panel) };
        }
        // Down a transposed `a`, each step would take a cache line for one tile's few values.
        let packs_a = matches!(a, Left::Stored(a) if a.row_stride == 1 && n > 2 * panel
            && a.column_stride.unsigned_abs().saturating_mul(depth * size) > RESIDENT_BYTES);
        // Short rows with no gap are nearly a panel as they lie, if no vector straddles two cache lines.
        let panels = if m <= 16 * HEIGHT { 4 } else { 1 };
        if b.has_dense_rows()
            && b.row_stride == n as isize
            && n <= panels * panel
            && ((n * size) | b.first.addr()).is_multiple_of(64)
        {
            return Self { packs_a, ..in_place(depth, n) };
        }
        // With few rows to share it, a block leaves room in the cache for the next.
        let fetches = b.row_stride == 1 && m <= 256;
        let bytes = if fetches { BLOCK_BYTES * 2 / 3 } else { BLOCK_BYTES };
        let widest = (bytes / size / depth).min(1024).next_multiple_of(panel);
        Self {
            depth,
            width: even_part(n, widest).next_multiple_of(panel),
            packs_a,
            packs_b: true,
            fetches,
            spreads: false,
        }
    }
}

/// The rows of a block of `b`, which has `k`. `run_len` is that of an `a` which is gathered.
#[inline(always)]
pub(super) fn depth<T>(panel: usize, run_len: Option<usize>, k: usize) -> usize {
    let deepest = DEPTH_BYTES / size_of::<T>();
    match run_len {
        // Blocks that divide a long run can be read in place.
        Some(len) if len >= deepest / 3 => {
            (deepest / 3..=deepest).rfind(|&depth| len.is_multiple_of(depth)).unwrap_or(deepest)
        }
        Some(_) => even_part(k, deepest),
        // Each block adds to the result once more, so they are as deep as leaves four panels.
        None => even_part(k, deepest.max(BLOCK_BYTES / size_of::<T>() / (4 * panel))),
    }
}

/// The size of the fewest equal parts of `len` that are at most `limit`.
#[inline(always)]
fn even_part(len: usize, limit: usize) -> usize {
    if len <= limit { len } else { len.div_ceil(len.div_ceil(limit)) }
}

/// The rows to take at once, whole tiles of them, if each has `len` values to keep in cache.
#[inline(always)]
fn strip_rows(len: usize) -> usize {
    HEIGHT * (RUN >> (HEIGHT * len).ilog2()).max(1)
}

/// A checked product. Its tasks must be disjoint blocks of the result.
struct Job<'a, T> {
    routines: &'a Routines<T>,
    blocking: Blocking,
    a: Left<'a, T>,
    b: Matrix<'a, T>,
    /// All of `b`, if it has been packed already in blocks of this depth and the whole width.
    packed: Option<*const T>,
    c: *mut T,
    stride: usize,
    start: usize,
    epilogue: Epilogue<'a, T>,
}

// SAFETY: tasks write to disjoint blocks through `c`, and all else is shared read-only.
unsafe impl<T: Lane> Sync for Job<'_, T> {}

impl<T: Lane> Job<'_, T> {
    fn task(&self, rows: Range<usize>, columns: Range<usize>) {
        let Blocking { depth, width, packs_a, packs_b, .. } = self.blocking;
        let b_len =
            if packs_b && self.packed.is_none() { depth.min(self.b.rows) * width } else { 0 };
        let a_len = match self.a {
            Left::Gathered(_) => (strip_rows(depth.max(width)) + 2) * depth,
            Left::Stored(_) if packs_a => rows.len().next_multiple_of(HEIGHT) * depth,
            Left::Stored(_) => 0,
        };
        let mut work = |buffer: *mut T| {
            // SAFETY: the buffer has the room just worked out, and the block is this task's own.
            unsafe { self.blocks(rows.clone(), columns.clone(), buffer.add(b_len), buffer) }
        };
        match a_len + b_len {
            0 => work(core::ptr::dangling_mut()),
            len => scratch::with(len, &mut work),
        }
    }

    unsafe fn blocks(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        a_buffer: *mut T,
        b_buffer: *mut T,
    ) {
        let (blocking, k) = (&self.blocking, self.b.rows);
        for steps in parts(0..k, blocking.depth) {
            if let (Left::Stored(a), true) = (self.a, blocking.packs_a) {
                let a = a.with_rows(rows.clone()).with_columns(steps.clone());
                // SAFETY: the blocking found the columns dense, and the caller made room.
                unsafe { pack::left(a_buffer, a) };
            }
            for part in parts(columns.clone(), blocking.width) {
                let b = self.rows_at(self.b, &steps).with_columns(part.clone());
                let mut tile = Tile {
                    a: a_buffer,
                    a_strides: [1, HEIGHT as isize],
                    b: b.first,
                    b_stride: b.row_stride,
                    c: self.c,
                    c_stride: self.stride,
                    rows: 0,
                    depth: steps.len(),
                    last_lanes: 0,
                    accumulate: steps.start > 0,
                };
                if let Some(block) = self.packed_block(&steps, part.start) {
                    (tile.b, tile.b_stride) = (block, self.routines.panel as isize);
                } else if blocking.packs_b {
                    // SAFETY: the caller made room.
                    unsafe { (self.routines.pack)(b_buffer, &b) };
                    (tile.b, tile.b_stride) = (b_buffer, self.routines.panel as isize);
                }
                let ahead = self.ahead(rows.len(), &steps, &part, &columns);
                // SAFETY: the tile has this block of `b`, and earlier steps have initialised `c`.
                unsafe {
                    self.strips(tile, [rows.clone(), steps.clone(), part], ahead.as_ref(), a_buffer)
                };
            }
        }
    }

    /// The rows of `x`, which has one for each step, that belong to these `steps`.
    #[inline(always)]
    fn rows_at<'m>(&self, x: Matrix<'m, T>, steps: &Range<usize>) -> Matrix<'m, T> {
        let Blocking { depth, spreads, .. } = self.blocking;
        if !spreads || steps.len() < depth {
            return x.with_rows(steps.clone());
        }
        let shift = depth.trailing_zeros();
        let mut rows = x.with_rows(steps.start >> shift..x.rows);
        (rows.rows, rows.row_stride) = (depth, x.row_stride * (x.rows >> shift) as isize);
        rows
    }

    /// Where the packed block for these `steps` starts, from a column that starts a panel.
    fn packed_block(&self, steps: &Range<usize>, column: usize) -> Option<*const T> {
        let width = self.b.columns.next_multiple_of(self.routines.panel);
        Some(self.packed?.wrapping_add(steps.start * width + column * steps.len()))
    }

    /// The block of `b` that follows the one at `steps` and `part` in a task of these `columns`.
    fn ahead(
        &self,
        rows: usize,
        steps: &Range<usize>,
        part: &Range<usize>,
        columns: &Range<usize>,
    ) -> Option<Ahead> {
        let Blocking { depth, width, fetches: true, .. } = self.blocking else { return None };
        let (steps, left) = match part.end == columns.end {
            true => (steps.end..self.b.rows.min(steps.end + depth), columns.start),
            false => (steps.clone(), part.end),
        };
        let mut next =
            self.b.with_rows(steps.clone()).with_columns(left..columns.end.min(left + width));
        if let Some(block) = self.packed_block(&steps, left) {
            // It is only fetched, never read, as one long column.
            (next.first, next.rows, next.row_stride) = (block, next.rows * next.columns, 1);
            next.columns = 1;
        }
        Ahead::new(next, (rows / HEIGHT * (part.len() / self.routines.panel)).max(1))
    }

    /// Multiplies these rows of `a` by the block of `b` that `tile` starts.
    #[inline(always)]
    unsafe fn strips(
        &self,
        mut tile: Tile<T>,
        [rows, steps, columns]: [Range<usize>; 3],
        ahead: Option<&Ahead>,
        a_buffer: *mut T,
    ) {
        let Blocking { depth, width, packs_a, packs_b, .. } = self.blocking;
        let epilogue = self.epilogue.filter(|_| steps.end == self.b.rows);
        let height = strip_rows(depth.max(width));
        let (mut row, mut finished) = (rows.start, rows.start);
        while row < rows.end {
            // A sliver at the bottom joins the strip above it.
            tile.rows = if rows.end - row <= height + 2 { rows.end - row } else { height };
            let strip = row..row + tile.rows;
            let stored = match self.a {
                Left::Stored(_) if packs_a => None,
                Left::Stored(a) => {
                    Some(self.rows_at(a.transposed(), &steps).transposed().with_rows(strip.clone()))
                }
                Left::Gathered(a) => a.in_place(strip.clone(), steps.clone()),
            };
            // SAFETY: the rows, steps and columns lie inside the operands and the result. The
            // buffer holds every strip if `a` is packed, and one if it is gathered.
            unsafe {
                if let Some(a) = stored {
                    assert!(a.rows == tile.rows && a.columns == tile.depth);
                    (tile.a, tile.a_strides) = (a.first, [a.row_stride, a.column_stride]);
                } else if let Left::Gathered(a) = self.a {
                    let len = tile.rows * tile.depth;
                    let mut out =
                        Output::new(core::slice::from_raw_parts_mut(a_buffer.cast(), len));
                    a.gather(strip, steps.clone(), &mut out);
                    out.finish();
                    (tile.a, tile.a_strides) = (a_buffer, [tile.depth as isize, 1]);
                } else {
                    tile.a = a_buffer.add((row - rows.start) * tile.depth);
                }
                tile.c = self.c.add(row * self.stride + columns.start);
                self.routines.block(tile, columns.len(), [packs_a, packs_b], ahead);
            }
            row += tile.rows;
            if let Some(epilogue) = epilogue
                && (row == rows.end || (row - finished) * columns.len() >= RUN)
            {
                let together = if columns.len() == self.stride { row - finished } else { 1 };
                for run in parts(finished..row, together) {
                    let (at, len) = (run.start * self.stride + columns.start, columns.len());
                    // SAFETY: these values are finished, and belong to this task alone.
                    epilogue(self.start + at, unsafe {
                        core::slice::from_raw_parts_mut(self.c.add(at), together * len)
                    });
                }
                finished = row;
            }
        }
    }
}

/// Cuts a range into parts of `len`, but for the last, without the division that `step_by` takes.
#[inline(always)]
fn parts(mut range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || {
        let start = range.start;
        range.start = range.end.min(start + len);
        (start < range.end).then_some(start..range.start)
    })
}
