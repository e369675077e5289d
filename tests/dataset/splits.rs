//! No element passes from one part of a split to the other.

use tensor_core::prelude::*;

use crate::{all, refusal};

fn order(dataset: &Dataset<i64>, epoch: usize) -> Vec<i64> {
    dataset.epoch(epoch).map(Result::unwrap).collect()
}

#[test]
fn dividing_a_dataset_that_is_shuffled_anew_is_refused() {
    let shuffled = Dataset::range(0..100).shuffle(100, 7);
    let inner = shuffled.clone();
    for mixed in [
        shuffled.clone(),
        shuffled.map(|n| n).batch(4).unbatch().map(|n| n.item()).prefetch(2),
        shuffled.shuffle_once(100, 1).take(90).repeat(2),
        Dataset::range(0..1).flat_map(move |_| inner.clone()),
        Dataset::range(0..1).zip(&shuffled).map(|pair| pair.1),
        Dataset::range(0..0).concatenate(&shuffled),
    ] {
        let (head, tail) = mixed.split(80);
        for (step, part) in [
            ("skip", mixed.skip(80)),
            ("shard", mixed.shard(5, 0)),
            ("split", head),
            ("split", tail),
        ] {
            let message = refusal(&part);
            assert!(message.starts_with(step) && message.contains("`shuffle_once` and `split`"));
        }
    }
    assert_eq!(all(&shuffled.skip(0).shard(1, 0)), all(&shuffled));
}

#[test]
fn the_parts_of_a_split_keep_their_elements_in_every_epoch() {
    let numbers = Dataset::range(0..100);
    for fixed in [numbers.shuffle_once(100, 7), numbers.shuffle(100, 7).cache()] {
        let (training, held_out) = fixed.split(80);
        let training = training.shuffle(80, 1);
        // The head is read first, and alone never fills a cache.
        let trained = [3, 2, 1].map(|epoch| order(&training, epoch));
        let held_out = order(&held_out, 4);
        assert!(
            trained[0] != trained[1] && held_out.len() == 20 && held_out.iter().any(|&n| n < 80)
        );
        for mut seen in trained {
            seen.extend(&held_out);
            seen.sort();
            assert!(seen.into_iter().eq(0..100));
        }
    }
}

#[test]
fn a_shuffle_made_once_leaves_earlier_random_changes_new_in_each_epoch() {
    let noisy =
        Dataset::range(0..20).with_rng(1).map(|(n, mut rng)| n * 1000 + rng.uniform(0..1000));
    let [first, second] = [0, 1].map(|epoch| order(&noisy.shuffle_once(20, 7).skip(5), epoch));
    assert!(first != second && first.iter().map(|n| n / 1000).eq(second.iter().map(|n| n / 1000)));
}
