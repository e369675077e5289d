use std::error::Error;
use std::num::ParseIntError;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tensor_core::data::{Exactly, Windowing};
use tensor_core::prelude::*;

use crate::{all, items, refusal};

/// 0 to 4, with an error in the place of 1.
fn flawed() -> Dataset<i64> {
    Dataset::range(0..5).try_map(|n| if n == 1 { Err("bad") } else { Ok(n) })
}

/// `0..len`, and how many elements have been drawn from it.
pub fn counted(len: i64) -> (Dataset<i64>, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    let dataset = Dataset::range(0..len).map(move |n| {
        counter.fetch_add(1, Relaxed);
        n
    });
    (dataset, count)
}

#[test]
fn nothing_runs_until_it_is_asked_for() {
    let (numbers, drawn) = counted(100);
    let batches = numbers.shuffle(5, 0).batch(3).cache();
    assert_eq!(batches.to_string(), "<Dataset shapes: (None,), types: int64>");
    assert_eq!(drawn.load(Relaxed), 0);
    assert_eq!(all(&numbers.take(2)), [0, 1]);
    assert_eq!(drawn.load(Relaxed), 2);
}

#[test]
fn a_range_reaches_the_ends_of_i64() {
    let (min, max) = (i64::MIN, i64::MAX);
    assert_eq!(all(&Dataset::range_by(min, max, max)), [min, -1, max - 1]);
    assert_eq!(all(&Dataset::range_by(max, min, min)), [max, -1]);
    assert_eq!(all(&Dataset::range_by(0, 5, -1)), [0; 0]);
}

#[test]
fn each_epoch_is_shuffled_anew_and_can_be_had_again() {
    let shuffled = || Dataset::range(0..30).shuffle(30, 7);
    let order = |items: tensor_core::data::Iter<i64>| items.flatten().collect::<Vec<_>>();
    let running = shuffled();
    let epochs = [(); 3].map(|()| order(running.iter()));
    assert!(epochs[0] != epochs[1] && epochs[1] != epochs[2]);
    assert_eq!(order(shuffled().epoch(2)), epochs[2]);
    assert_ne!(order(Dataset::range(0..30).shuffle(30, 8).epoch(0)), epochs[1]);

    let twice = all(&shuffled().repeat(2));
    assert_ne!(twice[..30], twice[30..]);
    let nested = all(&Dataset::range(0..2).flat_map(move |_| shuffled()));
    assert_ne!(nested[..30], nested[30..]);
}

#[test]
fn a_full_buffer_gives_every_order_equally_often() {
    let shuffled = Dataset::range(0..3).shuffle(3, 1);
    let mut counts = std::collections::HashMap::<Vec<i64>, i32>::new();
    for _ in 0..6000 {
        *counts.entry(shuffled.iter().flatten().collect()).or_default() += 1;
    }
    // Each count is binomial, with mean 1000 and deviation 29.
    assert!(counts.len() == 6 && counts.values().all(|count| (count - 1000).abs() < 120));
}

#[test]
fn a_shuffle_reads_no_further_ahead_than_its_buffer() {
    let order = all(&Dataset::range(0..200).shuffle(8, 3));
    assert!(order.iter().zip(0..).all(|(&n, position)| n < position + 8));
}

#[test]
fn an_error_keeps_its_place_and_the_rest_still_come() {
    let bad = || Err("bad".to_owned());
    assert_eq!(items(&flawed().filter(|n| *n > 2)), [bad(), Ok(3), Ok(4)]);
    assert_eq!(items(&flawed().skip(3)), [bad(), Ok(3), Ok(4)]);
    assert_eq!(items(&flawed().shard(3, 0)), [Ok(0), bad(), Ok(3)]);
    let pairs = Dataset::range(0..3).zip(&flawed()).map(|(a, b)| a - b);
    assert_eq!(items(&pairs), [Ok(0), bad(), Ok(0)]);
    let sums = flawed().batch(2).map(|batch| batch.sum(..).item());
    assert_eq!(items(&sums), [bad(), Ok(2), Ok(7)]);
}

#[test]
fn a_callers_error_is_kept_as_the_source() {
    let error = Dataset::from_tensors("x").try_map(str::parse::<i32>).first().unwrap_err();
    assert!(error.source().unwrap().is::<ParseIntError>());
}

#[test]
fn bad_arguments_are_named() {
    let numbers = Dataset::range(0..5);
    assert_eq!(refusal(&numbers.batch(0)), "batch: the size must be at least 1");
    assert_eq!(refusal(&numbers.shard(2, 2)), "shard: there is no shard 2 among 2");
    assert_eq!(refusal(&Dataset::range_by(0, 1, 0)), "range: the step must not be 0");
    assert!(refusal(&numbers.shuffle(0, 0)).starts_with("shuffle: "));
    assert!(refusal(&numbers.window(Windowing::new(2).shift(0))).starts_with("window: "));
    assert_eq!(numbers.take(0).first().unwrap_err().to_string(), "first: the dataset is empty");
}

#[test]
fn repeating_nothing_forever_ends() {
    assert!(all(&Dataset::range(0..0).repeat_forever()).is_empty());
    assert!(refusal(&Dataset::range_by(0, 1, 0).repeat_forever()).starts_with("range: "));
}

#[test]
fn a_cache_keeps_only_a_whole_epoch_without_errors() {
    let (numbers, drawn) = counted(4);
    let cached = numbers.cache();
    assert_eq!(all(&cached.take(2)), [0, 1]);
    assert_eq!(all(&cached.repeat(3)), [0, 1, 2, 3].repeat(3));
    assert_eq!(drawn.load(Relaxed), 2 + 4);
    assert_eq!(items(&flawed().cache().repeat(2)), items(&flawed().repeat(2)));
}

#[test]
fn a_known_length_is_the_number_of_elements() {
    let mut rng = Rng::new(5);
    for _ in 0..300 {
        let mut dataset = Dataset::range(0..rng.uniform(0..12));
        for _ in 0..3 {
            let [a, b] = [(); 2].map(|()| rng.uniform(1..5_u32) as usize);
            let window = Windowing::new(a).shift(b).stride(2);
            dataset = match rng.uniform(0..10) {
                0 => dataset.take(a - 1),
                1 => dataset.skip(a),
                2 => dataset.repeat(a - 1),
                3 => dataset.shard(a, b % a),
                4 => dataset.batch(a).map(|_| 0),
                5 => dataset.batch(Exactly::<3>).map(|_| 0),
                6 => dataset.window(window).map(|_| 0),
                7 => dataset.window(window.drop_remainder()).map(|_| 0),
                8 => dataset.repeat_forever().zip(&Dataset::range(0..7)).map(|_| 0),
                _ => dataset.concatenate(&dataset.take(b)),
            };
        }
        assert_eq!(dataset.known_len(), Some(dataset.iter().count()));
    }
    assert_eq!(Dataset::range(0..3).filter(|_| true).take(2).known_len(), None);
}
