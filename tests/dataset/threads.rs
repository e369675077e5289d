use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use tensor_core::prelude::*;

use crate::steps::counted;
use crate::{all, items};

#[test]
fn a_parallel_map_runs_at_once_and_keeps_the_order() {
    // The first three elements finish only if they run together, and the first finishes last.
    let together = Barrier::new(3);
    let doubled = Dataset::range(0..50).par_map(3, move |n| {
        if n < 3 {
            together.wait();
            std::thread::sleep(Duration::from_millis(10 * (2 - n) as u64));
        }
        n * 2
    });
    assert!(all(&doubled).into_iter().eq((0..100).step_by(2)));
}

#[test]
fn prefetch_works_ahead_of_the_consumer_up_to_its_depth() {
    let (sender, drawn) = mpsc::channel();
    let mut ahead = Dataset::range(0..100).map(move |n| sender.send(n).unwrap()).prefetch(3).iter();
    ahead.next();
    assert!(drawn.iter().take(4).eq(0..4));
    assert!(drawn.recv_timeout(Duration::from_millis(30)).is_err());
}

#[test]
fn errors_cross_threads_in_their_place() {
    let flawed = Dataset::range(0..3).try_map(|n| if n == 1 { Err("bad") } else { Ok(n) });
    assert_eq!(items(&flawed.par_map(0, |n| n).prefetch(1)), [Ok(0), Err("bad".into()), Ok(2)]);
}

#[test]
fn a_panic_in_a_worker_reaches_the_consumer_after_the_elements_before_it() {
    let fragile = |n: i64| if n == 2 { panic::resume_unwind(Box::new("broke")) } else { n };
    let numbers = Dataset::range(0..9);
    let nested = numbers.par_map(2, fragile).prefetch(2);
    for dataset in [numbers.par_map(2, fragile), numbers.map(fragile).prefetch(4), nested] {
        let seen = Mutex::new(Vec::new());
        let consume = || dataset.iter().for_each(|n| seen.lock().unwrap().push(n.unwrap()));
        let payload = panic::catch_unwind(AssertUnwindSafe(consume)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"broke"));
        assert_eq!(*seen.lock().unwrap(), [0, 1]);
    }
}

#[test]
fn dropping_an_iterator_ends_its_threads_even_inside_an_endless_filter() {
    let (numbers, drawn) = counted(i64::MAX);
    let dataset = numbers.par_map(2, |n| n).prefetch(2).filter(|n| *n == 0).prefetch(2);
    let mut running = dataset.iter();
    assert_eq!(running.next().unwrap().unwrap(), 0);
    drop((numbers, dataset, running));
    // A thread that still ran would hold the closure that holds the counter.
    assert_eq!(Arc::strong_count(&drawn), 1);
    assert!(drawn.load(Relaxed) > 0);
}

#[test]
fn a_stopped_pass_is_not_cached_as_the_whole_dataset() {
    let slow = |_: &i64| {
        std::thread::sleep(Duration::from_millis(1));
        false
    };
    let cached = Dataset::range(0..200).cache();
    drop(cached.filter(slow).prefetch(1).iter());
    assert_eq!(all(&cached).len(), 200);
}
