//! A group as straight-line code: `(((), first), second)`, where each node adds one value.
//!
//! Evaluating a program computes every value for one element. All of it is inlined into the loop, so
//! values live in registers, a shared one is computed once, and those that a pass does not need are
//! dropped by the compiler.
#![allow(unsafe_code)]

use super::survey::Survey;
use crate::element::Primitive;
use crate::kernels::Output;
#[cfg(feature = "alloc")]
use crate::primitives::{Value, group::Plan, group::Slot, primitive::fused::Pending};
#[cfg(feature = "alloc")]
use crate::storage::Buffer;

/// The elements that are asked for at a time, ahead of their use.
pub(super) const FETCH: usize = 256;

/// Asks the cache for [`FETCH`] elements.
#[inline(always)]
pub(super) fn fetch<T>(first: *const T) {
    for line in 0..FETCH * size_of::<T>() / 64 {
        crate::kernels::prefetch_far(first.wrapping_byte_add(64 * line));
    }
}

/// A run of elements of the result.
#[derive(Clone, Copy)]
pub struct Span<'a, O> {
    /// The row-major index of the first.
    pub(super) start: usize,
    /// Its row in its block of rows, and its place in that block.
    pub(super) row: usize,
    pub(super) place: usize,
    pub(super) len: usize,
    /// What the result's buffer holds there, if it began as an operand or a product.
    pub(super) own: &'a [O],
}

/// How long a span may be.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The most elements that every operand can give at once.
    pub(super) step: usize,
    /// If an operand is read where it lies, run by run, no span crosses a multiple of this.
    pub(super) run: Option<usize>,
}

/// What operands learn, and give, once a group is known to run.
pub struct Binding<'a, O> {
    pub(super) sizes: &'a [usize],
    /// Their product, which is not 0.
    pub(super) len: usize,
    pub(super) pace: Pace,
    /// Whether the result may still take over an operand's buffer.
    #[cfg(feature = "alloc")]
    pub(super) wants_buffer: bool,
    #[cfg(feature = "alloc")]
    pub(super) buffer: Option<Buffer<O>>,
    pub(super) result: core::marker::PhantomData<O>,
}

/// One step of a program, after steps whose values are `Env`.
pub trait Node<Env>: Sync {
    type Value: Copy;
    /// What one thread keeps between spans.
    type State<'s>
    where
        Self: 's;
    /// What the loop over one span reads.
    type Window<'w>;
    #[cfg(feature = "alloc")]
    const SLOT: Slot;

    /// Whether its window is a run of elements.
    const IS_READ: bool = false;
    /// Whether some arguments need a call, which would keep the loop out of vectors. With `FMA`,
    /// `eval` leaves those out.
    const HAS_RARE: bool = false;

    fn survey(&mut self, survey: &mut Survey);
    fn state<'s>(&'s self, sizes: &'s [usize]) -> Self::State<'s>;
    fn window<'w, O: Primitive>(
        state: &'w mut Self::State<'_>,
        span: Span<'w, O>,
    ) -> Self::Window<'w>;
    fn eval<const FMA: bool>(window: &Self::Window<'_>, i: usize, env: &Env) -> Self::Value;

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, _: &mut Binding<'_, O>) {}

    #[inline(always)]
    fn is_rare(_: &Env) -> bool {
        false
    }

    /// Asks the cache for the [`FETCH`] elements from `start`, if it has any.
    #[inline(always)]
    fn fetch(_: &Self::State<'_>, _start: usize) {}

    /// That run, whose elements must be `U`s.
    #[inline(always)]
    fn run<'w, U: Primitive>(_: &Self::Window<'w>) -> &'w [U] {
        &[]
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trail(&self) -> Option<&Value> {
        None
    }

    /// Adds its value to a recording, if it is an operand.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, _: &mut Pending, _product: Option<&Value>) {}
}

/// A list of nodes.
///
/// # Safety
///
/// `init` must initialise its place.
pub unsafe trait Program: Sync {
    /// `(((), first), second)`
    type Values: Copy;
    type State<'s>
    where
        Self: 's;
    type Window<'w>;
    /// Whether there is a reduction, so that the work goes row by row.
    const ROWWISE: bool;
    /// Whether the result is a reduction that does not keep its axis.
    const DROPS_AXIS: bool = false;
    /// A bit for each slot, from the newest back, whose node [`IS_READ`](Node::IS_READ).
    const READ: u32;
    /// Whether a node [`HAS_RARE`](Node::HAS_RARE) arguments.
    const HAS_RARE: bool;
    /// The same nodes as data, for a gradient.
    #[cfg(feature = "alloc")]
    const PLAN: Option<&'static Plan>;

    fn survey(&mut self, survey: &mut Survey);
    fn bind<O: Primitive>(&mut self, binding: &mut Binding<'_, O>);
    /// Builds the state where it will stay: it has kilobytes of scratch for each operand, and
    /// nesting it by value would copy those again at each level.
    ///
    /// # Safety
    ///
    /// `place` must be valid for writes.
    unsafe fn init<'s>(&'s self, sizes: &'s [usize], place: *mut Self::State<'s>);
    /// Computes the reductions of a block of whole rows. Given where its `result` goes, it meanwhile
    /// fetches that memory, and the next block's operands.
    fn enter<O: Primitive, const FMA: bool>(
        state: &mut Self::State<'_>,
        block: Span<'_, O>,
        row_len: usize,
        pace: Pace,
        result: Option<*const O>,
    );
    /// Has each node [`fetch`](Node::fetch).
    fn fetch(state: &Self::State<'_>, start: usize);
    fn window<'w, O: Primitive>(
        state: &'w mut Self::State<'_>,
        span: Span<'w, O>,
    ) -> Self::Window<'w>;
    fn eval<const FMA: bool>(window: &Self::Window<'_>, i: usize) -> Self::Values;
    /// Whether a node met such an argument on the way to these values.
    fn is_rare(values: &Self::Values) -> bool;
    /// The [`run`](Node::run) of the slot `back` places before the newest.
    fn run<'w, U: Primitive>(window: &Self::Window<'w>, back: usize) -> &'w [U];

    #[cfg(feature = "alloc")]
    fn trails(&self, trails: &mut impl FnMut(Option<&Value>));
    #[cfg(feature = "alloc")]
    fn show(&self, pending: &mut Pending, product: Option<&Value>);
}

// SAFETY: the state is empty.
unsafe impl Program for () {
    type Values = ();
    type State<'s> = ();
    type Window<'w> = ();
    const ROWWISE: bool = false;
    const READ: u32 = 0;
    const HAS_RARE: bool = false;
    #[cfg(feature = "alloc")]
    const PLAN: Option<&'static Plan> = None;

    #[inline(always)]
    fn survey(&mut self, _: &mut Survey) {}

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, _: &mut Binding<'_, O>) {}

    #[inline(always)]
    unsafe fn init<'s>(&'s self, _: &'s [usize], _: *mut ()) {}

    #[inline(always)]
    fn enter<O: Primitive, const FMA: bool>(
        (): &mut (),
        _: Span<'_, O>,
        _: usize,
        _: Pace,
        _: Option<*const O>,
    ) {
    }

    #[inline(always)]
    fn fetch((): &(), _: usize) {}

    #[inline(always)]
    fn window<'w, O: Primitive>((): &'w mut (), _: Span<'w, O>) {}

    #[inline(always)]
    fn eval<const FMA: bool>((): &(), _: usize) {}

    #[inline(always)]
    fn is_rare((): &()) -> bool {
        false
    }

    #[inline(always)]
    fn run<'w, U: Primitive>((): &Self::Window<'w>, _: usize) -> &'w [U] {
        &[]
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self, _: &mut impl FnMut(Option<&Value>)) {}

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, _: &mut Pending, _: Option<&Value>) {}
}

// SAFETY: `init` writes both fields.
unsafe impl<P: Program, N: Node<P::Values>> Program for (P, N) {
    type Values = (P::Values, N::Value);
    type State<'s>
        = (P::State<'s>, N::State<'s>)
    where
        Self: 's;
    type Window<'w> = (P::Window<'w>, N::Window<'w>);
    const ROWWISE: bool = P::ROWWISE;
    const READ: u32 = P::READ << 1 | N::IS_READ as u32;
    const HAS_RARE: bool = P::HAS_RARE || N::HAS_RARE;
    #[cfg(feature = "alloc")]
    const PLAN: Option<&'static Plan> = Some(&Plan { before: P::PLAN, slot: N::SLOT });

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        self.0.survey(survey);
        self.1.survey(survey);
    }

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, binding: &mut Binding<'_, O>) {
        self.0.bind(binding);
        self.1.bind(binding);
    }

    #[inline(always)]
    unsafe fn init<'s>(&'s self, sizes: &'s [usize], place: *mut Self::State<'s>) {
        // SAFETY: the fields of a valid place are valid.
        unsafe {
            self.0.init(sizes, &raw mut (*place).0);
            write_with(&raw mut (*place).1, || self.1.state(sizes));
        }
    }

    #[inline(always)]
    fn enter<O: Primitive, const FMA: bool>(
        state: &mut Self::State<'_>,
        block: Span<'_, O>,
        row_len: usize,
        pace: Pace,
        result: Option<*const O>,
    ) {
        P::enter::<O, FMA>(&mut state.0, block, row_len, pace, result);
    }

    #[inline(always)]
    fn fetch(state: &Self::State<'_>, start: usize) {
        P::fetch(&state.0, start);
        N::fetch(&state.1, start);
    }

    #[inline(always)]
    fn window<'w, O: Primitive>(
        state: &'w mut Self::State<'_>,
        span: Span<'w, O>,
    ) -> Self::Window<'w> {
        (P::window(&mut state.0, span), N::window(&mut state.1, span))
    }

    #[inline(always)]
    fn eval<const FMA: bool>(window: &Self::Window<'_>, i: usize) -> Self::Values {
        let env = P::eval::<FMA>(&window.0, i);
        (env, N::eval::<FMA>(&window.1, i, &env))
    }

    #[inline(always)]
    fn is_rare((env, _): &Self::Values) -> bool {
        P::is_rare(env) | N::is_rare(env)
    }

    #[inline(always)]
    fn run<'w, U: Primitive>(window: &Self::Window<'w>, back: usize) -> &'w [U] {
        if back == 0 { N::run(&window.1) } else { P::run(&window.0, back - 1) }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trails(&self, trails: &mut impl FnMut(Option<&Value>)) {
        self.0.trails(trails);
        trails(self.1.trail());
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, product: Option<&Value>) {
        self.0.show(pending, product);
        self.1.show(pending, product);
    }
}

/// Appends what `pick` takes from the values of each of the first `len` elements of `window`. Those that
/// meet a rare argument are computed again, one by one.
#[inline(always)]
pub(super) fn extend<P: Program, T: Primitive, const FMA: bool>(
    out: &mut Output<'_, T>,
    len: usize,
    window: &P::Window<'_>,
    pick: impl Fn(P::Values) -> T,
) {
    let mut any = false;
    out.extend_with(
        len,
        #[inline(always)]
        |i| {
            let values = P::eval::<FMA>(window, i);
            if const { FMA && P::HAS_RARE } {
                any |= P::is_rare(&values);
            }
            pick(values)
        },
    );
    if const { FMA && P::HAS_RARE } && any {
        let first = out.written().len() - len;
        for (i, result) in out.written()[first..].iter_mut().enumerate() {
            if P::is_rare(&P::eval::<FMA>(window, i)) {
                *result = pick(with_calls::<P>(window, i));
            }
        }
    }
}

#[cold]
#[inline(never)]
fn with_calls<P: Program>(window: &P::Window<'_>, i: usize) -> P::Values {
    P::eval::<false>(window, i)
}

/// Not inlined in a debug build, where the temporaries of all nodes would share one frame.
///
/// # Safety
///
/// `place` must be valid for writes.
#[inline]
pub(super) unsafe fn write_with<X>(place: *mut X, make: impl FnOnce() -> X) {
    // SAFETY: the caller's promise.
    unsafe { place.write(make()) }
}

/// An element of a tensor.
#[derive(Clone, Copy)]
pub struct Each<T>(pub(super) T);

/// A plain number.
#[derive(Clone, Copy)]
pub struct Once<T>(pub(super) T);

/// The values of a program whose last one is a tensor's.
pub trait Ends {
    type Element: Primitive;

    fn last(self) -> Self::Element;
}

impl<Env, T: Primitive> Ends for (Env, Each<T>) {
    type Element = T;

    #[inline(always)]
    fn last(self) -> T {
        self.1.0
    }
}
