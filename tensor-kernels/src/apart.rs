//! Keeping the build of this crate short.

/// Runs `work` through a function pointer, which the optimiser turns back into a direct call.
///
/// Before rustc inlines anything into a function, it searches all that the function can reach for a
/// cycle, and it does so for each of our generic functions in every release build. The search stops
/// at a pointer, so this belongs around the large callees that most operations share. A debug
/// build makes no such search.
#[inline(always)]
pub fn apart<R, F: FnOnce() -> R>(work: F) -> R {
    #[inline(always)]
    fn call<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    if cfg!(debug_assertions) {
        return work();
    }
    let call: fn(F) -> R = call;
    call(work)
}
