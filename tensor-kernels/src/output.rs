//! A kernel's destination.
#![allow(unsafe_code)]

use core::any::TypeId;
use core::mem::MaybeUninit;

/// Memory that is filled from the front, so that results need no zeroing first.
///
/// The first `filled` slots are initialised. They are dropped with the `Output`, as in a panic,
/// unless [`finish`](Self::finish) hands them over.
pub struct Output<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    filled: usize,
}

impl<'a, T> Output<'a, T> {
    #[inline(always)]
    pub fn new(slots: &'a mut [MaybeUninit<T>]) -> Self {
        Self { slots, filled: 0 }
    }

    /// Writes over `values`.
    #[inline(always)]
    pub fn over(values: &'a mut [T]) -> Self
    where
        T: Copy,
    {
        // SAFETY: the layouts are the same, nothing writes an uninitialised value to a slot (`spare`
        // forbids it), and a `Copy` value needs no drop.
        Self::new(unsafe { &mut *(core::ptr::from_mut(values) as *mut [MaybeUninit<T>]) })
    }

    /// The same destination, if `U` is `T`.
    #[inline(always)]
    pub fn downcast<U: 'static>(&mut self) -> Option<&mut Output<'a, U>>
    where
        T: 'static,
    {
        let same = TypeId::of::<T>() == TypeId::of::<U>();
        // SAFETY: the two types are one.
        same.then(|| unsafe { &mut *core::ptr::from_mut(self).cast() })
    }

    /// Has `fill` initialise every one of `slots`, and panics if it does not.
    ///
    /// [`finish`](Self::finish) alone cannot promise that, since `fill` may put another `Output` in the
    /// place of the one that it is lent.
    #[inline(always)]
    pub fn initialize(slots: &mut [MaybeUninit<T>], fill: impl FnOnce(&mut Output<'_, T>)) {
        let lent = core::ptr::from_ref(slots);
        let mut output = Output::new(slots);
        fill(&mut output);
        let is_whole = output.filled == lent.len() && core::ptr::eq(output.slots, lent);
        assert!(is_whole, "a kernel left its result unfinished");
        core::mem::forget(output);
    }

    /// A `Vec` of the `len` values that `fill` writes.
    #[cfg(feature = "alloc")]
    pub fn into_vec(len: usize, fill: impl FnOnce(&mut Output<'_, T>)) -> alloc::vec::Vec<T> {
        let mut values = alloc::vec::Vec::<T>::with_capacity(len);
        super::memory::pages::prefer_huge(values.as_mut_ptr().cast(), len * size_of::<T>());
        Output::initialize(&mut values.spare_capacity_mut()[..len], fill);
        // SAFETY: `initialize` returned, so the first `len` slots are filled.
        unsafe { values.set_len(len) };
        values
    }

    /// The number of slots still to fill.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.slots.len() - self.filled
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.slots[self.filled].write(value);
        self.filled += 1;
    }

    /// Appends `value(0)` to `value(count - 1)`, in a loop that vectorises.
    #[inline(always)]
    pub fn extend_with(&mut self, count: usize, mut value: impl FnMut(usize) -> T) {
        if core::mem::needs_drop::<T>() {
            return (0..count).for_each(|i| self.push(value(i)));
        }
        let slots = &mut self.slots[self.filled..][..count];
        // Where the compiler unrolls nothing, two at a time halve the cost of the loop.
        let pairs = if crate::unrolled::IS_WRITTEN_OUT { count / 2 } else { 0 };
        if const { crate::unrolled::IS_WRITTEN_OUT } {
            for pair in 0..pairs {
                slots[2 * pair].write(value(2 * pair));
                slots[2 * pair + 1].write(value(2 * pair + 1));
            }
        }
        // An index lets the compiler drop the bounds checks in `value`; an iterator would not.
        #[allow(clippy::needless_range_loop)]
        for i in 2 * pairs..count {
            slots[i].write(value(i));
        }
        self.filled += count;
    }

    /// Appends so many `rows` of `len` values, at least `N`. `block` gives the `N` from any place in a
    /// `row`. There is no loop for those left over: the last block overlaps the one before, so values
    /// should need no drop.
    #[inline(always)]
    pub(crate) fn extend_in_blocks<const N: usize, R: Copy>(
        &mut self,
        [rows, len]: [usize; 2],
        row: impl Fn(usize) -> R,
        block: impl Fn(R, usize) -> [T; N],
    ) {
        assert!(len >= N && rows.saturating_mul(len) <= self.remaining());
        let mut to = self.slots[self.filled..].as_mut_ptr();
        // SAFETY: each block ends inside its row, and `N` slots are laid out as `N` values.
        unsafe {
            for index in 0..rows {
                let (row, mut at) = (row(index), N);
                to.cast::<[T; N]>().write(block(row, 0));
                while at < len - N {
                    to.add(at).cast::<[T; N]>().write(block(row, at));
                    // Or the compiler would unroll the loop, or make a call of it.
                    at = crate::simd::opaque((at + N) as isize) as usize;
                }
                to.add(len - N).cast::<[T; N]>().write(block(row, len - N));
                to = to.add(len);
            }
        }
        self.filled += rows * len;
    }

    /// Appends `count` groups of values.
    #[inline(always)]
    pub fn extend_with_groups<const N: usize>(
        &mut self,
        count: usize,
        mut group: impl FnMut(usize) -> [T; N],
    ) {
        let slots = &mut self.slots[self.filled..].as_chunks_mut::<N>().0[..count];
        #[allow(clippy::needless_range_loop)]
        for i in 0..count {
            slots[i] = group(i).map(MaybeUninit::new);
        }
        self.filled += count * N;
    }

    #[inline(always)]
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Clone,
    {
        self.slots[self.filled..][..values.len()].write_clone_of_slice(values);
        self.filled += values.len();
    }

    /// Appends the first `count` values again.
    #[inline]
    pub fn extend_from_within(&mut self, count: usize)
    where
        T: Clone,
    {
        let (written, spare) = self.slots.split_at_mut(self.filled);
        // SAFETY: the first `filled` slots are initialised.
        spare[..count].write_clone_of_slice(unsafe { written[..count].assume_init_ref() });
        self.filled += count;
    }

    /// Fills the next `count` slots as a result of their own.
    #[inline(always)]
    pub fn part(&mut self, count: usize, fill: impl FnOnce(&mut Output<'_, T>)) {
        Output::initialize(&mut self.slots[self.filled..][..count], fill);
        self.filled += count;
    }

    /// Fills the remaining slots with `value` and returns them, for kernels that accumulate.
    #[inline(always)]
    pub fn fill(&mut self, value: T) -> &mut [T]
    where
        T: Clone,
    {
        let start = self.filled;
        self.extend_with(self.remaining(), |_| value.clone());
        &mut self.written()[start..]
    }

    /// What has been written so far.
    #[inline(always)]
    pub fn written(&mut self) -> &mut [T] {
        // SAFETY: the first `filled` slots are initialised.
        unsafe { self.slots[..self.filled].assume_init_mut() }
    }

    /// The slots still to fill, for kernels that write out of order.
    ///
    /// # Safety
    ///
    /// No uninitialised value may be written to them.
    #[inline(always)]
    pub unsafe fn spare(&mut self) -> &mut [MaybeUninit<T>] {
        &mut self.slots[self.filled..]
    }

    /// Counts the next `count` slots as filled.
    ///
    /// # Safety
    ///
    /// They must exist, and have been initialised through [`spare`](Self::spare).
    #[inline(always)]
    pub unsafe fn advance(&mut self, count: usize) {
        self.filled += count;
    }

    /// Fills the remaining slots in pieces of `piece` (the last may be shorter), on several threads
    /// if there are any. `fill` gets each piece's start, counted from the first of those slots.
    pub fn fill_pieces(&mut self, piece: usize, fill: &(dyn Fn(usize, &mut Output<'_, T>) + Sync))
    where
        T: Send,
    {
        super::parallel::for_each_chunk(&mut self.slots[self.filled..], piece, &|start, slots| {
            Output::initialize(slots, |output| fill(start, output));
        });
        self.filled = self.slots.len();
    }

    /// Like [`fill_pieces`](Self::fill_pieces), with pieces that suit values of this `cost` (see
    /// [`piece_len`](super::parallel::piece_len)). Small work is a direct call.
    #[inline(always)]
    pub fn fill_split(&mut self, cost: usize, fill: impl Fn(usize, &mut Output<'_, T>) + Sync)
    where
        T: Send,
    {
        match super::parallel::piece_len(self.remaining(), cost) {
            piece if piece < self.remaining() => self.fill_pieces(piece, &fill),
            _ => fill(0, self),
        }
    }

    /// Hands the values to the owner of the slots. Panics unless every slot is filled.
    #[inline(always)]
    pub fn finish(self) {
        assert!(self.filled == self.slots.len(), "a kernel left its result unfinished");
        core::mem::forget(self);
    }
}

impl<T> Drop for Output<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: these values are initialised, and nobody else owns them before `finish`.
        unsafe { core::ptr::drop_in_place(self.written()) }
    }
}

#[cfg(all(test, feature = "alloc", panic = "unwind"))]
mod tests {
    use alloc::sync::Arc;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::Buffer;
    use crate::scratch::Scratch;

    fn panics<R>(work: impl FnOnce() -> R) -> bool {
        catch_unwind(AssertUnwindSafe(work)).is_err()
    }

    #[test]
    fn a_full_output_in_the_place_of_an_empty_one_is_refused() {
        fn replace(out: &mut Output<'_, u8>) {
            *out = Output::new(&mut []);
        }
        assert!(panics(|| Output::into_vec(1, replace)));
        assert!(panics(|| Output::into_vec(1, |out| out.part(1, replace))));
        assert!(panics(|| Output::into_vec(1, |out| out.fill_pieces(1, &|_, out| replace(out)))));
        assert!(panics(|| Buffer::build(1, &mut replace)));
        assert!(panics(|| Scratch::<u8, 1>::new().refill(1, replace).len()));
    }

    #[test]
    fn a_panic_at_any_point_drops_each_value_once() {
        let token = Arc::new(());
        for stop in 0..=7 {
            let next = |at: usize| if at == stop { panic!() } else { token.clone() };
            let fill = |out: &mut Output<'_, Arc<()>>| {
                out.extend_with(2, next);
                out.extend_from_within(2);
                out.part(3, |out| out.extend_with(3, |at| next(2 + at)));
                out.push(next(5));
                out.fill(next(6));
            };
            assert_eq!(panics(|| assert_eq!(Output::into_vec(10, fill).len(), 10)), stop < 7);
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }
}
