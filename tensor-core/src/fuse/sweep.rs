//! The loop over a program, compiled once for each instruction set.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::program::{Ends, Pace, Program, Span, extend};
use super::rowwise::rows_in_block;
use crate::element::Primitive;
use crate::kernels::isa::Vectorize;
use crate::kernels::reader::CHUNK;
use crate::kernels::scratch::Scratch;
use crate::kernels::{Isa, Output, parallel};

/// Fewer elements are likely to lie in the second-level cache.
const NEAR: usize = 1 << 17;

/// A bound program, and how to walk it.
pub(super) struct Sweep<'a, P, O> {
    pub(super) program: &'a P,
    pub(super) sizes: &'a [usize],
    pub(super) pace: Pace,
    /// The product that the group follows, if it is not computed into the result's buffer.
    pub(super) product: &'a [O],
    /// Whether the result has one element for each row.
    pub(super) per_row: bool,
    /// The elements that one thread takes at a time: whole rows, if there is a reduction.
    pub(super) piece: usize,
}

impl<O: Primitive, P: Program<Values: Ends<Element = O>>> Sweep<'_, P, O> {
    #[inline(always)]
    fn row_len(&self) -> usize {
        self.sizes.last().copied().unwrap_or(1)
    }

    /// Writes the whole result.
    pub(super) fn fill(&self, out: &mut Output<'_, O>) {
        let scale = if self.per_row { self.row_len() } else { 1 };
        if out.remaining() * scale <= self.piece {
            return self.part(0, out, false);
        }
        out.fill_pieces(self.piece / scale, &|start, out| self.part(start * scale, out, false));
    }

    /// Turns the whole of an operand, or of a product, into the result.
    pub(super) fn update(&self, values: &mut [O]) {
        if values.len() <= self.piece {
            return self.update_part(0, values);
        }
        parallel::for_each_chunk(values, self.piece, &|start, values| {
            self.update_part(start, values)
        });
    }

    /// The same for the elements from index `start` on.
    pub(super) fn update_part(&self, start: usize, values: &mut [O]) {
        let mut out = Output::over(values);
        self.part(start, &mut out, true);
        out.finish();
    }

    #[inline(never)]
    fn part(&self, start: usize, out: &mut Output<'_, O>, in_place: bool) {
        let mut state = MaybeUninit::uninit();
        // SAFETY: `Program::init` initialises the state, which is dropped once, after its last use.
        unsafe {
            self.program.init(self.sizes, state.as_mut_ptr());
            Isa::best().vectorize(Part {
                sweep: self,
                state: state.assume_init_mut(),
                start,
                out,
                in_place,
            });
            state.assume_init_drop();
        }
    }
}

struct Part<'a, 's, 'o, P: Program, O> {
    sweep: &'s Sweep<'s, P, O>,
    state: &'a mut P::State<'s>,
    start: usize,
    out: &'a mut Output<'o, O>,
    /// Whether `out` was made by `Output::over`, so that its unfilled slots hold values to read.
    in_place: bool,
}

impl<O: Primitive, P: Program<Values: Ends<Element = O>>> Vectorize for Part<'_, '_, '_, P, O> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { sweep, state, mut start, out, in_place } = self;
        let pace = if in_place { Pace { step: CHUNK, ..sweep.pace } } else { sweep.pace };
        let product = |start: usize| sweep.product.get(start..).unwrap_or_default();
        let row_len = if P::ROWWISE { sweep.row_len() } else { out.remaining() };
        let results = if P::ROWWISE && sweep.per_row { 1 } else { row_len };
        let mut saved = Scratch::<O, CHUNK>::new();
        let (most, mut left) = match P::ROWWISE {
            true => (rows_in_block(row_len), out.remaining() / results),
            false => (1, 1),
        };
        let is_far = P::ROWWISE
            && !cfg!(target_os = "none")
            && sweep.sizes.iter().product::<usize>() >= NEAR;
        while left > 0 {
            let rows = most.min(left);
            // SAFETY: nothing is written through this.
            let result = is_far.then(|| unsafe { out.spare() }.as_ptr().cast());
            let own = if in_place {
                // SAFETY: `in_place` says that these slots are initialised, and they are only read.
                unsafe { out.spare().assume_init_ref() }
            } else {
                product(start)
            };
            let block = Span { start, row: 0, place: 0, len: rows * row_len, own };
            P::enter::<O, FMA>(state, block, row_len, pace, result);
            for row in 0..rows {
                let mut column = 0;
                while column < results {
                    let (place, mut len) =
                        (row * row_len + column, pace.step.min(results - column));
                    if let Some(run) = pace.run.filter(|_| !P::ROWWISE) {
                        len = len.min(run - (start + place) % run);
                    }
                    let own = if in_place {
                        // SAFETY: as above.
                        let ahead = unsafe { out.spare()[..len].assume_init_ref() };
                        saved.refill(len, |saved| saved.extend_from_slice(ahead))
                    } else {
                        product(start + place)
                    };
                    let span = Span { start: start + place, row, place, len, own };
                    let window = P::window(state, span);
                    extend::<P, O, FMA>(out, len, &window, Ends::last);
                    column += len;
                }
            }
            (start, left) = (start + rows * row_len, left - rows);
        }
    }
}
