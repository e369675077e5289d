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

    /// About as many pauses as it takes to put a thread to sleep and wake it.
    const PATIENCE: usize = 2000;
    let helpers = count.min(threads()) - 1;
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let indices = core::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.take_while(|&index| index < count).for_each(task);
    };
    rayon_core::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                work();
                finished.fetch_add(1, Relaxed);
            });
        }
        work();
        if rayon_core::current_thread_index().is_none() {
            let waits = (0..PATIENCE).take_while(|_| finished.load(Relaxed) < helpers);
            waits.for_each(|_| core::hint::spin_loop());
        }
    });
}

/// Runs `task` on each `chunk` values (the last may be fewer), with the index of the first.
#[allow(unsafe_code)]
pub fn for_each_chunk<T: Send>(
    values: &mut [T],
    chunk: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    struct Base<T>(*mut T);
    // SAFETY: threads use the pointer only to reach disjoint chunks of `Send` values.
    unsafe impl<T: Send> Sync for Base<T> {}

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
