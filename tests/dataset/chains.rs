//! Long chains of steps, on a thread's ordinary stack.

use tensor_core::prelude::*;

use crate::{all, refusal};

#[test]
fn a_hundred_thousand_concatenations_run_and_drop_on_either_side() {
    let part = |n| Dataset::range(n..n + 1);
    let appended = (1..100_000).fold(part(0), |whole, n| whole.concatenate(&part(n)));
    let prepended = (1..100_000).fold(part(0), |whole, n| part(-n).concatenate(&whole));
    assert!(all(&appended.prefetch(2)).into_iter().eq(0..100_000));
    assert!(all(&prepended.prefetch(2)).into_iter().eq(-99_999..1));
    assert_eq!((appended.known_len(), all(&appended.take(2))), (Some(100_000), vec![0, 1]));
}

#[test]
fn a_concatenation_outlives_the_longer_ones_made_from_it() {
    let short = Dataset::range(0..1).concatenate(&Dataset::range(1..2));
    assert_eq!(all(&short.concatenate(&short)), [0, 1, 0, 1]);
    assert_eq!(all(&short), [0, 1]);
}

#[test]
fn a_chain_of_other_steps_runs_or_is_refused_and_never_overflows() {
    type Rows = Dataset<Tensor<f32, shape![None, None]>>;
    let steps: [fn(&Rows) -> Rows; 9] = [
        |rows| rows.map(|row| row),
        |rows| rows.filter(|_| true),
        |rows| rows.skip(0),
        |rows| rows.repeat(1),
        |rows| rows.cache(),
        |rows| rows.shuffle(2, 0),
        |rows| rows.flat_map(Dataset::from_tensors),
        |rows| Dataset::range(0..1).zip(rows).map(|pair| pair.1),
        |rows| rows.concatenate(&Rows::from_iter([])).take(1),
    ];
    let source = Rows::from_tensors(Tensor::zeros_of((1_usize, 1_usize)));
    for step in steps {
        let (mut rows, mut longest) = (source.clone(), 0);
        // This ends just under the limit, for a link of one step or of two.
        for length in 1..=10_000 {
            rows = step(&rows);
            if length % 83 == 0 && length < 1000 && rows.prefetch(1).first().is_ok() {
                longest = length;
            }
        }
        assert!(longest >= 498, "{longest}");
        assert!(refusal(&rows).contains("more than 1000 steps follow one another"));
    }
}
