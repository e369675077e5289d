//! Steps that work on threads of their own.
//!
//! They do not use rayon's pool: a step may wait on a file for as long as it likes, and the kernels
//! that it calls need that pool free.

use std::collections::VecDeque;
use std::iter;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::vec::Vec;

use super::dataset::{Dataset, Iter};
use super::pass::Pass;
use super::steps::or_error;
use crate::error::{Error, ErrorKind, Result};

/// # Threads
///
/// A panic on one of these threads is resumed in the consumer, in the place of its element. Dropping
/// the iterator stops the threads, and waits for each to finish the element it is on.
impl<E: Send + 'static> Dataset<E> {
    /// Like [`map`](Self::map), on `threads` threads at once, or one for each core if that is 0. The
    /// order is kept. It pays when `f` takes tens of microseconds or more.
    ///
    /// If `f` gives a `Result`, follow this with `try_map(|item| item)`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(Dataset::range(0..4).par_map(2, |n| n * n).iter().flatten().eq([0, 1, 4, 9]));
    /// ```
    #[doc(alias = "num_parallel_calls")]
    pub fn par_map<U: Send + 'static>(
        &self,
        threads: usize,
        f: impl Fn(E) -> U + Send + Sync + 'static,
    ) -> Dataset<U> {
        let f: Arc<dyn Fn(E) -> U + Send + Sync> = Arc::new(f);
        let threads = match threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        self.step(self.len(), move |input, pass| or_error(Workers::start(input, pass, threads, &f)))
    }

    /// Runs the steps before this one on a thread, which stays up to `depth` elements ahead.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Dataset::range(0..100).batch(10).prefetch(2).iter().count(), 10);
    /// ```
    pub fn prefetch(&self, depth: usize) -> Self {
        /// The channel allocates its whole capacity at once.
        const MAX_DEPTH: usize = 1 << 16;
        let input = self.clone();
        if depth == 0 {
            return self.map(|element| element);
        }
        Self::new(self.lineage(), self.len(), move |pass| {
            let mut crew = Crew::new(pass);
            let (input, pass) = (input.clone(), crew.pass.clone());
            // The thread holds one more element while it waits to send it.
            let (sender, receiver) = mpsc::sync_channel(depth.min(MAX_DEPTH) - 1);
            let started = crew.spawn(move || {
                let produce = || input.open(&pass).all(|item| sender.send(Ok(item)).is_ok());
                if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(produce)) {
                    let _ = sender.send(Err(panic));
                }
            });
            // A tuple's fields drop in order, so the thread's `send` fails before it is joined.
            let ahead = (receiver, crew);
            or_error(started.map(|()| {
                iter::from_fn(move || {
                    let (receiver, _) = &ahead;
                    receiver.recv().ok().map(resumed)
                })
            }))
        })
    }
}

fn resumed<X>(outcome: thread::Result<X>) -> X {
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// Threads that are stopped and joined when this is dropped. Drop what they may wait on first.
struct Crew {
    pass: Pass,
    threads: Vec<JoinHandle<()>>,
}

impl Crew {
    #[inline]
    fn new(pass: &Pass) -> Self {
        Self { pass: pass.stoppable(), threads: Vec::new() }
    }

    fn spawn(&mut self, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let thread =
            thread::Builder::new().name("dataset".into()).spawn(work).map_err(|error| {
                Error::message(
                    ErrorKind::Io,
                    format_args!("cannot start a dataset's thread: {error}"),
                )
            })?;
        self.threads.push(thread);
        Ok(())
    }
}

impl Drop for Crew {
    #[inline]
    fn drop(&mut self) {
        self.pass.stop();
        for thread in self.threads.drain(..) {
            // Each thread catches its own panics.
            let _ = thread.join();
        }
    }
}

type Outcome<U> = thread::Result<Result<U>>;

/// An ordered map. The consumer hands out elements, each with a channel for its result.
struct Workers<E, U> {
    input: Iter<E>,
    pending: VecDeque<Receiver<Outcome<U>>>,
    jobs: Sender<(Result<E>, mpsc::SyncSender<Outcome<U>>)>,
    crew: Crew,
}

impl<E: Send + 'static, U: Send + 'static> Workers<E, U> {
    /// Jobs handed out for each thread, so that one slow element does not leave the others idle.
    const AHEAD: usize = 4;

    fn start(
        input: Iter<E>,
        pass: &Pass,
        threads: usize,
        f: &Arc<dyn Fn(E) -> U + Send + Sync>,
    ) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        let mut workers = Self { input, pending: VecDeque::new(), jobs, crew: Crew::new(pass) };
        for _ in 0..threads {
            let (queue, f, pass) = (queue.clone(), f.clone(), workers.crew.pass.clone());
            workers.crew.spawn(move || {
                let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
                for (item, reply) in iter::from_fn(take) {
                    if !pass.is_stopped() {
                        let _ = reply.send(panic::catch_unwind(AssertUnwindSafe(|| item.map(&*f))));
                    }
                }
            })?;
        }
        Ok(workers)
    }
}

impl<E: Send + 'static, U: Send + 'static> Iterator for Workers<E, U> {
    type Item = Result<U>;

    fn next(&mut self) -> Option<Result<U>> {
        let room = Self::AHEAD * self.crew.threads.len() - self.pending.len();
        for item in self.input.by_ref().take(room) {
            let (reply, result) = mpsc::sync_channel(1);
            self.jobs.send((item, reply)).ok()?;
            self.pending.push_back(result);
        }
        self.pending.pop_front()?.recv().ok().map(resumed)
    }
}
