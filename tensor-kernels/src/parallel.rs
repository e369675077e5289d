//! Splitting work over rayon's pool.
//!
//! Callers choose pieces from the sizes alone, never from the number of threads, so that results
//! do not depend on it. The tasks are trait objects, so that rayon's plumbing is compiled once.

/// How many of `len` items go in one piece, if each costs about as much as adding `cost` floats.
///
/// Waking the pool takes tens of microseconds, so work below a hundred or so stays in one piece.
#[inline(always)]
pub fn piece_len(len: usize, cost: usize) -> usize {
    const WORTH_SPLITTING: usize = 1 << 19;
    const PIECE: usize = 1 << 17;
    if cfg!(feature = "parallel") && len.saturating_mul(cost) >= WORTH_SPLITTING {
        PIECE.div_ceil(cost)
    } else {
        len
    }
}

/// Runs `task(0)` to `task(count - 1)`, in any order.
pub fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "parallel")]
    if count > 1 && threads() > 1 {
        return share(count, task);
    }
    (0..count).for_each(task);
}

/// The caller takes tasks too, so that none waits for a thread to wake.
#[cfg(feature = "parallel")]
fn share(count: usize, task: &(dyn Fn(usize) + Sync)) {
    use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use rayon_core::{Yield, current_thread_index};

    let (helpers, caller) = (count.min(threads()) - 1, current_thread_index());
    let [next, started, finished] = [0; 3].map(AtomicUsize::new);
    let work = || {
        let indices = core::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.take_while(|&index| index < count).for_each(task);
    };
    // A helper stays awake for the next operation, and meanwhile takes any other job of its pool.
    let linger = move || {
        if current_thread_index() != caller {
            wait_briefly(|| rayon_core::yield_now() == Some(Yield::Executed));
        }
    };
    rayon_core::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                started.fetch_add(1, Relaxed);
                work();
                rayon_core::spawn(linger);
                finished.fetch_add(1, Relaxed);
            });
        }
        work();
        // A caller in the pool can itself take back the helpers that have not started.
        let awaited = || if caller.is_some() { started.load(Relaxed) } else { helpers };
        wait_briefly(|| finished.load(Relaxed) >= awaited());
    });
}

/// Waits until it `is_over`, or for a few times as long as it takes to put a thread to sleep and wake it.
#[cfg(feature = "parallel")]
fn wait_briefly(mut is_over: impl FnMut() -> bool) {
    const PATIENCE: std::time::Duration = std::time::Duration::from_micros(300);
    let start = std::time::Instant::now();
    while !is_over() && start.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
}

/// The start of values that threads share out among themselves.
pub(crate) struct Base<T>(pub(crate) *mut T);

// SAFETY: threads use the pointer only to reach disjoint parts of `Send` values.
#[allow(unsafe_code)]
unsafe impl<T: Send> Sync for Base<T> {}

/// Runs `task` on each `chunk` values (the last may be fewer), with the index of the first.
#[allow(unsafe_code)]
pub fn for_each_chunk<T: Send>(
    values: &mut [T],
    chunk: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let (len, chunk) = (values.len(), chunk.max(1));
    let base = &Base(values.as_mut_ptr());
    for_each(len.div_ceil(chunk), &move |index| {
        let start = index * chunk;
        // SAFETY: each index comes once, so the chunks are disjoint, and they lie inside `values`.
        task(start, unsafe {
            core::slice::from_raw_parts_mut(base.0.add(start), chunk.min(len - start))
        });
    });
}

/// Like [`for_each_chunk`], with pieces that suit values of this `cost` (see [`piece_len`]). Small
/// work is a direct call.
#[inline(always)]
pub fn split<T: Send>(values: &mut [T], cost: usize, task: impl Fn(usize, &mut [T]) + Sync) {
    match piece_len(values.len(), cost) {
        piece if piece < values.len() => for_each_chunk(values, piece, &task),
        _ => task(0, values),
    }
}

/// The threads that share tasks, for kernels whose result is the same however it is cut.
pub fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon_core::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Share `index` of `count` in `len` items, cut between whole `unit`s. The first shares take a unit
/// more than the last, so that threads which take them in turn end together. None is empty if there are
/// as many units as shares.
pub(crate) fn share_of(
    len: usize,
    unit: usize,
    [index, count]: [usize; 2],
) -> core::ops::Range<usize> {
    let units = len.div_ceil(unit);
    let edge =
        |at: usize| len.min((at * (units / count) + at.min(units % count)).saturating_mul(unit));
    edge(index)..edge(index + 1)
}

#[test]
fn shares_cover_the_items_and_differ_by_a_unit_at_most() {
    for (len, unit) in (1..200).flat_map(|len| [1, 6, 64].map(|unit| (len, unit))) {
        for count in 1..=usize::div_ceil(len, unit).min(9) {
            let shares = (0..count).map(|index| share_of(len, unit, [index, count]));
            assert!(shares.clone().flatten().eq(0..len));
            let most = len.div_ceil(unit).div_ceil(count);
            for share in shares {
                assert!(share.start % unit == 0 && !share.is_empty());
                assert!(share.len().div_ceil(unit) + 1 >= most);
            }
        }
    }
}
