//! The same for few tiles and a filter that is held only as [`Panels`]. A transformed copy of all of it would
//! take nearly twice its memory, so each part is transformed where it is used, and stays in the cache.

use core::sync::atomic::{AtomicBool, Ordering};

use super::{Pixels, Results, Sources, WIDTH, finish, grid, transform, zeros};
use crate::conv::Convolution;
use crate::isa::Vectorize;
use crate::matmul::{Epilogue, Matrix, Packed, Panels};
use crate::simd::prefetch;
use crate::{Isa, Output, parallel};

/// The input channels in a part.
const DEPTH: usize = 64;

/// As [`convolve`](super::convolve).
pub fn by_panels(
    isa: Isa,
    out: &mut Output<'_, f32>,
    conv: &Convolution<'_, f32>,
    (panels, packed): (Panels, &[f32]),
    epilogue: Epilogue<'_, f32>,
) -> bool {
    let ([_, _, inputs, outputs], panel) = (conv.filter.sizes, panels.panel());
    assert!(out.remaining() == conv.pixels() * outputs);
    if !panel.is_multiple_of(WIDTH) || !outputs.is_multiple_of(panel) {
        return false;
    }
    let tiles = conv.input.sizes[0] * grid(conv)[0] * grid(conv)[1];
    // A gap keeps the planes out of each other's cache sets.
    let [ins, outs, weights] =
        [tiles * inputs, tiles * panel, DEPTH * panel].map(|len| len.next_multiple_of(64) + WIDTH);
    let Some(mut sources) = zeros(16 * ins) else { return false };
    let sources = sources.get_mut().expect("it is new");
    isa.vectorize(Sources { planes: sources, conv, tiles: 0..tiles });

    // SAFETY: only values are written.
    let (result, finite) = (&Pixels(unsafe { out.spare() }.as_mut_ptr()), AtomicBool::new(true));
    let tasks = parallel::threads().min(outputs / panel);
    parallel::for_each(tasks, &|task| {
        let mut room = zeros(16 * (weights + outs));
        let Some((filters, products)) =
            room.as_mut().and_then(|room| Some(room.get_mut()?.split_at_mut(16 * weights)))
        else {
            return finite.store(false, Ordering::Relaxed);
        };
        for left in parallel::share_of(outputs, panel, [task, tasks]).step_by(panel) {
            for top in (0..inputs).step_by(DEPTH) {
                let depth = DEPTH.min(inputs - top);
                isa.vectorize(Part { planes: filters, panels, packed, corner: [top, left], depth });
                for (index, (to, filter)) in
                    products.chunks_exact_mut(outs).zip(filters.chunks_exact(weights)).enumerate()
                {
                    let from = Matrix::new(
                        sources,
                        index * ins + top,
                        [tiles, depth],
                        [inputs as isize, 1],
                    );
                    let to = &mut Output::over(&mut to[..tiles * panel]);
                    // SAFETY: the products are values already, and the filter is one whole panel.
                    unsafe {
                        to.advance(if top > 0 { tiles * panel } else { 0 });
                        Packed::new(panels.routines(), [depth, panel]).add_product_at(
                            to,
                            from,
                            filter.as_ptr(),
                        );
                    }
                }
            }
            if !isa.vectorize(Results {
                result,
                planes: products,
                conv,
                tiles: 0..tiles,
                part: left..left + panel,
            }) {
                return finite.store(false, Ordering::Relaxed);
            }
        }
    });
    // SAFETY: the panels cover every channel of every pixel, and each task finished.
    finite.into_inner().then(|| unsafe { finish(out, outputs, epilogue) }).is_some()
}

/// Writes 16 planes, each a panel of `depth` rows, from the input and the output channel at the `corner`.
struct Part<'a> {
    planes: &'a mut [f32],
    panels: Panels,
    packed: &'a [f32],
    corner: [usize; 2],
    depth: usize,
}

impl Vectorize for Part<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { planes, panels, packed, corner: [top, left], depth } = self;
        let (plane, panel, inputs) = (planes.len() / 16, panels.panel(), panels.sizes()[0] / 9);
        assert!(depth * panel <= plane && panel.is_multiple_of(WIDTH));
        let mut row = 0;
        while row < depth {
            // These rows follow one another for every tap.
            let taps: [&[f32]; 9] = core::array::from_fn(|tap| {
                panels.rest_of_panel(packed, [tap * inputs + top + row, left])
            });
            let len = taps.iter().fold((depth - row) * panel, |len, own| len.min(own.len()));
            for at in (0..len).step_by(WIDTH) {
                let to = planes[row * panel + at..].as_mut_ptr();
                // SAFETY: `len` is whole rows of each tap, and they lie inside each plane.
                unsafe {
                    transform(
                        #[inline(always)]
                        |tap| {
                            let from = taps[tap].as_ptr().add(at);
                            prefetch(from.wrapping_add(8 * WIDTH));
                            *from.cast()
                        },
                        #[inline(always)]
                        |index, weights: [f32; WIDTH]| *to.add(index * plane).cast() = weights,
                    );
                }
            }
            row += len / panel;
        }
    }
}
