//! The node that reduces the last axis.
#![allow(unsafe_code)]

use core::marker::PhantomData;

use super::nodes::Get;
use super::program::{Binding, Each, FETCH, Pace, Program, Span, extend, fetch, write_with};
use super::survey::{SHORTEST_ROW, Survey};
use crate::element::Primitive;
use crate::kernels::Output;
use crate::kernels::reduce::{Reducer, reduce_slice};
use crate::kernels::scratch::Scratch;
#[cfg(feature = "alloc")]
use crate::primitives::{Value, group::Plan, group::Slot, primitive::fused::Pending};

/// The longest block of rows that is stored on the stack.
const STACK_ROW: usize = if cfg!(target_os = "none") { 64 } else { 1024 };

/// The most rows in a block.
const BLOCK_ROWS: usize = if cfg!(target_os = "none") { 1 } else { 32 };

/// The rows that each pass takes before the next pass begins. The passes over one row wait on each
/// other, so a short row alone would leave the processor idle.
#[inline(always)]
pub(super) fn rows_in_block(row_len: usize) -> usize {
    (STACK_ROW / row_len).clamp(1, BLOCK_ROWS)
}

#[cfg(feature = "alloc")]
const ROW_ALIGN: usize = align_of::<Row<u8>>();

/// The reduction `R` of slot `I`, written `(program, Rowwise, ())`.
///
/// It adds two slots: slot `I` again, read back from the stored row so that later passes need not
/// compute it, and the row's total.
pub struct Rowwise<R, I, const KEEP: bool>(pub PhantomData<fn() -> (R, I)>);

/// A load waits for an earlier store whose address has the same last 12 bits. Two rows a little over
/// 4 KiB apart would so chain each vector of a pass to the one before, and halve the speed of `exp`.
/// Rows therefore start at multiples of 1 KiB.
#[repr(C)]
#[cfg_attr(not(target_os = "none"), repr(align(1024)))]
pub struct Row<T> {
    short: Scratch<T, STACK_ROW>,
    #[cfg(feature = "alloc")]
    long: alloc::vec::Vec<T>,
    totals: [T; BLOCK_ROWS],
}

impl<T: Primitive> Row<T> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            short: Scratch::new(),
            #[cfg(feature = "alloc")]
            long: alloc::vec::Vec::new(),
            totals: [T::ZERO; BLOCK_ROWS],
        }
    }

    #[inline]
    fn resize(&mut self, len: usize) {
        #[cfg(feature = "alloc")]
        if len > STACK_ROW {
            return self.long.resize(len + ROW_ALIGN / size_of::<T>(), T::ZERO);
        }
        self.short.filled(len, T::ZERO);
    }

    /// The elements of the block's rows, and their totals.
    #[inline(always)]
    fn parts(&mut self) -> (&mut [T], &mut [T; BLOCK_ROWS]) {
        #[cfg(feature = "alloc")]
        if !self.long.is_empty() {
            let skipped = self.long.as_ptr().addr().wrapping_neg() % ROW_ALIGN / size_of::<T>();
            let len = self.long.len() - ROW_ALIGN / size_of::<T>();
            return (&mut self.long[skipped..][..len], &mut self.totals);
        }
        (self.short.values(), &mut self.totals)
    }
}

/// The start and length of the next run, of at most `step`, in a row that is done up to `column`.
///
/// A few elements at the end would be taken one at a time. They cost less as the end of a whole
/// vector that repeats some work.
#[inline(always)]
fn whole_vectors(column: usize, row_len: usize, step: usize) -> (usize, usize) {
    const VECTOR: usize = if cfg!(target_os = "none") { 1 } else { 8 };
    match row_len - column {
        left if left >= VECTOR => (column, step.min(left - left % VECTOR)),
        left if left > 1 && row_len >= VECTOR => (row_len - VECTOR, VECTOR),
        left => (column, left),
    }
}

/// An element of a tensor, whose type this names.
pub trait IsEach {
    type Element: Primitive;

    fn element(self) -> Self::Element;
}

impl<T: Primitive> IsEach for Each<T> {
    type Element = T;

    #[inline(always)]
    fn element(self) -> T {
        self.0
    }
}

type Element<P, I> = <<<P as Program>::Values as Get<I>>::Value as IsEach>::Element;

/// Whether slot `I` is an operand, whose rows need no copy unless they lie apart.
const fn is_read<P: Program<Values: Get<I>>, I>() -> bool {
    P::READ >> <P::Values as Get<I>>::BACK & 1 == 1
}

// SAFETY: `init` writes both fields.
unsafe impl<P: Program, R, I: 'static, const KEEP: bool> Program for (P, Rowwise<R, I, KEEP>, ())
where
    P::Values: Get<I, Value: IsEach>,
    R: Reducer<Element<P, I>>,
{
    type Values = ((P::Values, Each<Element<P, I>>), Each<Element<P, I>>);
    type State<'s>
        = (P::State<'s>, Row<Element<P, I>>)
    where
        Self: 's;
    type Window<'w> = (P::Window<'w>, &'w [Element<P, I>], Element<P, I>);
    const ROWWISE: bool = true;
    const DROPS_AXIS: bool = !KEEP;
    const READ: u32 = P::READ << 2;
    const HAS_RARE: bool = P::HAS_RARE;
    #[cfg(feature = "alloc")]
    const PLAN: Option<&'static Plan> = Some(&Plan {
        before: Some(&Plan {
            before: P::PLAN,
            slot: const { Slot::again::<Element<P, I>>().of(&[<P::Values as Get<I>>::BACK]) },
        }),
        slot: const { Slot::reduce::<Element<P, I>, R>(KEEP) },
    });

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        self.0.survey(survey);
        survey.require(cfg!(feature = "alloc") || survey.row_len() <= STACK_ROW);
        survey.reduction(<P::Values as Get<I>>::BACK);
    }

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, binding: &mut Binding<'_, O>) {
        self.0.bind(binding);
    }

    #[inline(always)]
    unsafe fn init<'s>(&'s self, sizes: &'s [usize], place: *mut Self::State<'s>) {
        // SAFETY: the fields of a valid place are valid, and the row is written before it is used.
        unsafe {
            self.0.init(sizes, &raw mut (*place).0);
            write_with(&raw mut (*place).1, Row::new);
            let row_len = sizes[sizes.len() - 1];
            (*place).1.resize((rows_in_block(row_len) * row_len).min(sizes.iter().product()));
        }
    }

    #[inline(always)]
    fn enter<O: Primitive, const FMA: bool>(
        (state, stored): &mut Self::State<'_>,
        block: Span<'_, O>,
        row_len: usize,
        pace: Pace,
        result: Option<*const O>,
    ) {
        // The last pass that computes has the time to fetch.
        let (earlier, result) = if is_read::<P, I>() { (result, None) } else { (None, result) };
        P::enter::<O, FMA>(state, block, row_len, pace, earlier);
        let step = if result.is_some() { pace.step.min(FETCH) } else { pace.step };
        let (values, totals) = stored.parts();
        // Before the first total, nothing tells one row from the next.
        let width = if P::ROWWISE || pace.run.is_some() { row_len } else { block.len };
        let (mut row, mut first) = (0, 0);
        // Where operands are copied in steps, short rows are quicker to copy together than to find.
        let in_place = is_read::<P, I>()
            && (pace.step == usize::MAX || (SHORTEST_ROW..=pace.step).contains(&row_len));
        while first < block.len && !in_place {
            let mut column = 0;
            while column < width {
                let len;
                (column, len) = whole_vectors(column, width, step);
                let place = first + column;
                if let Some(result) = result.filter(|_| len >= FETCH / 2) {
                    P::fetch(state, block.start + block.len + place);
                    fetch(result.wrapping_add(place));
                }
                let own = block.own.get(place..).unwrap_or_default();
                let window =
                    P::window(state, Span { start: block.start + place, row, place, len, own });
                extend::<P, _, FMA>(
                    &mut Output::over(&mut values[place..]),
                    len,
                    &window,
                    #[inline(always)]
                    |values| Get::<I>::get(&values).element(),
                );
                column += len;
            }
            (row, first) = (row + 1, first + width);
        }
        let rows = values[..block.len].chunks_exact(row_len).enumerate();
        for (total, (row, mut values)) in totals.iter_mut().zip(rows) {
            if const { is_read::<P, I>() } && in_place {
                let place = row * row_len;
                let own = block.own.get(place..).unwrap_or_default();
                let span = Span { start: block.start + place, row, place, len: row_len, own };
                values = P::run(&P::window(state, span), <P::Values as Get<I>>::BACK);
            }
            *total = reduce_slice::<_, R, FMA>(values);
        }
    }

    #[inline(always)]
    fn fetch((state, _): &Self::State<'_>, start: usize) {
        P::fetch(state, start);
    }

    #[inline(always)]
    fn window<'w, O: Primitive>(
        (state, stored): &'w mut Self::State<'_>,
        span: Span<'w, O>,
    ) -> Self::Window<'w> {
        let (values, totals) = stored.parts();
        (P::window(state, span), &values[span.place..][..span.len], totals[span.row])
    }

    #[inline(always)]
    fn eval<const FMA: bool>((window, stored, total): &Self::Window<'_>, i: usize) -> Self::Values {
        let env = P::eval::<FMA>(window, i);
        let again =
            if const { is_read::<P, I>() } { Get::<I>::get(&env).element() } else { stored[i] };
        ((env, Each(again)), Each(*total))
    }

    #[inline(always)]
    fn is_rare(((env, _), _): &Self::Values) -> bool {
        P::is_rare(env)
    }

    #[inline(always)]
    fn run<'w, U: Primitive>(window: &Self::Window<'w>, back: usize) -> &'w [U] {
        if back < 2 { &[] } else { P::run(&window.0, back - 2) }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self, trails: &mut impl FnMut(Option<&Value>)) {
        self.0.trails(trails);
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, product: Option<&Value>) {
        self.0.show(pending, product);
    }
}
