//! Attention against its definition, term by term in f64.

use tensor_core::prelude::*;
use tensor_core::{Bias, Causal, KeyValueCache, bf16, concat, f16, trace};

type Stack = Tensor<f64, shape![None, None, None]>;

fn stack(seed: u64, [heads, rows, columns]: [usize; 3]) -> Stack {
    Tensor::random_uniform(&mut Rng::new(seed), -2.0..2.0, dims![heads, rows, columns])
}

/// One head of keys and values serves every head of queries.
fn defined(q: &Stack, k: &Stack, v: &Stack, bias: impl Fn(usize, usize) -> f64) -> Stack {
    let ((heads, queries, depth), (_, keys, width)) = (q.dims(), v.dims());
    let (heads, queries, depth) = (heads.size(), queries.size(), depth.size());
    let mut all = Vec::new();
    for (head, i) in (0..heads * queries).map(|row| (row / queries, row % queries)) {
        let dot = |j| (0..depth).map(|d| q[[head, i, d]] * k[[0, j, d]]).sum::<f64>();
        let terms = (0..keys.size()).map(|j| (dot(j) / (depth as f64).sqrt() + bias(i, j)).exp());
        let terms: Vec<_> = terms.collect();
        let total = terms.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mixed = |e| terms.iter().enumerate().map(|(j, term)| term * v[[0, j, e]]).sum::<f64>();
        all.extend((0..width.size()).map(|e| mixed(e) / total));
    }
    Tensor::from_vec(all, dims![heads, queries, width]).unwrap()
}

fn hidden_unless(seen: bool) -> f64 {
    if seen { 0.0 } else { f64::NEG_INFINITY }
}

#[test]
fn every_mask_matches_the_definition_plainly_and_under_a_gradient() {
    for [heads, queries, keys] in
        [[2, 5, 5], [1, 1, 9], [3, 7, 4], [1, 150, 140], [2, 3, 0], [2, 0, 3]]
    {
        let (q, k, v) =
            (stack(1, [heads, queries, 3]), stack(2, [1, keys, 3]), stack(3, [1, keys, 2]));
        let bias = stack(4, [1, queries, keys]);
        let seen = bias.greater(-0.5);
        let is_past = |i, j| j + queries <= i + keys;
        let check = |attend: &dyn Fn(&Stack) -> Stack, bias: &dyn Fn(usize, usize) -> f64| {
            let expected = defined(&q, &k, &v, bias);
            assert_close!(attend(&q), &expected, atol = 1e-12);
            let direction = stack(5, [heads, queries, 3]);
            let (value, slope) = value_and_grad(&q, |q| attend(q).sum(..));
            assert_close!(value, expected.sum(..), atol = 1e-9);
            let at = |step: f64| attend(&(&q + &direction * step)).sum(..);
            assert_close!((slope * &direction).sum(..), (at(1e-6) - at(-1e-6)) / 2e-6, atol = 1e-6);
        };
        check(&|q| q.attention(&k, &v, ()), &|_, _| 0.0);
        check(&|q| q.attention(&k, &v, Causal), &|i, j| hidden_unless(is_past(i, j)));
        check(&|q| q.attention(&k, &v, Bias(&bias)), &|i, j| bias[[0, i, j]]);
        check(&|q| q.attention(&k, &v, (Causal, &seen)), &|i, j| {
            hidden_unless(is_past(i, j) && seen[[0, i, j]])
        });
    }
}

#[test]
fn a_hidden_key_that_is_nan_changes_nothing_and_halves_work() {
    let (q, k, v) = (tensor![[1.0], [2.0]], tensor![[0.5], [f32::NAN]], tensor![[3.0], [5.0]]);
    assert_eq!(q.attention(&k, &v, &tensor![true, false]), tensor![[3.0], [3.0]]);
    let [q, k, v] = [q, k, v].map(|x| x.cast::<f16>());
    assert_eq!(q.attention(&k, &v, Causal)[[0, 0]], f16::from_f32(3.0));
}

#[test]
fn a_traced_causal_mask_holds_for_other_lengths() {
    let graph = trace(&stack(1, [1, 3, 2]), |x| x.attention(x, x, Causal)).unwrap();
    let x = stack(2, [1, 6, 2]);
    let found: Stack =
        graph.run([("input", x.clone())]).unwrap()["output"].clone().try_into_tensor().unwrap();
    assert_close!(found, defined(&x, &x, &x, |i, j| hidden_unless(j <= i)), atol = 1e-12);
}

#[test]
fn sizes_that_do_not_fit_are_named() {
    let (q, k) = (stack(1, [2, 3, 4]), stack(2, [2, 5, 4]));
    let error = q.try_attention(&k, &q, ()).unwrap_err().to_string();
    assert!(
        error.contains("[2, 3, 4] cannot attend to keys [2, 5, 4] and values [2, 3, 4]"),
        "{error}"
    );
    let error = q.try_attention(&k, &k, Bias(&q)).unwrap_err().to_string();
    assert!(
        error.contains("the mask [2, 3, 4] does not broadcast to the scores [2, 3, 5]"),
        "{error}"
    );
}

#[test]
fn a_cache_holds_what_was_appended_and_leaves_earlier_results_alone() {
    let (mut cache, mut parts) =
        (KeyValueCache::<f64, shape![None, None, None]>::new(), Vec::new());
    let mut earlier = Vec::new();
    for (seed, count) in [3, 1, 0, 1, 1, 7, 1].into_iter().enumerate() {
        if seed == 4 {
            cache.truncate(3);
            parts.truncate(1);
        }
        parts.push(stack(seed as u64, [2, count, 3]));
        let (keys, values) = cache.append(&parts[parts.len() - 1], &-&parts[parts.len() - 1]);
        let all: Stack = concat(&parts, axis![1]);
        assert_eq!(values, -&all);
        earlier.push((keys, all));
    }
    assert!(earlier.iter().all(|(keys, all)| keys == all));
    let other = stack(0, [3, 1, 3]);
    let error = cache.try_append(&other, &other).unwrap_err().to_string();
    assert!(
        error.contains("cannot append shape [3, 1, 3] to a cache of shape [2, 12, 3]"),
        "{error}"
    );
    assert_eq!(cache.len(), 12);
}

#[test]
fn a_cache_with_a_capacity_keeps_its_memory_until_that_is_used() {
    let mut cache = KeyValueCache::<f64, shape![None, None]>::with_capacity(5);
    let places: Vec<_> = (0..6)
        .map(|step| {
            let new = tensor![[f64::from(step), 1.0f64]].into_shape::<shape![None, None]>();
            let (keys, _) = cache.append(&new, &new);
            assert_eq!(keys.slice(s![:, 0]).to_vec(), Vec::from_iter((0..=step).map(f64::from)));
            keys.as_slice().unwrap().as_ptr()
        })
        .collect();
    assert_eq!(places[..5], [places[0]; 5]);
    assert_ne!(places[5], places[0]);
    let new = tensor![[1.0f64]];
    let mut endless = KeyValueCache::<f64, shape![None, 1]>::with_capacity(usize::MAX);
    assert!(endless.try_append(&new, &new).is_err() && endless.is_empty());
}

#[test]
fn narrow_weights_multiply_as_their_f32_copy_and_pass_gradients() {
    let whole = |seed, sizes| (stack(seed, sizes) * 30.0).round().cast::<f32>();
    let (x, w) = (whole(1, [2, 2, 37]), whole(2, [1, 21, 37]).slice(s![0]).transpose());
    assert_eq!(x.mixed_matmul(&w.cast::<bf16>()), x.matmul(&w));
    assert_eq!(
        x.slice(s![:, :, ::-1]).mixed_matmul(&w.cast::<i8>()),
        x.reverse(axis![2]).matmul(&w)
    );
    let (_, slope) = value_and_grad(&x, |x| x.mixed_matmul(&w.cast::<i8>()).sum(..));
    assert_eq!(slope.slice(s![1, 1]), w.sum(axis![1]));
}

#[test]
fn weights_that_change_in_place_are_packed_anew() {
    let whole = |seed, sizes| (stack(seed, sizes) * 3.0).round().slice(s![0]) + 0.0;
    let (x, mut w) = (whole(1, [1, 8, 100]), whole(2, [1, 100, 90]));
    let [.., before] = [(); 4].map(|()| x.matmul(&w));
    w *= 2.0;
    assert_eq!(x.matmul(&w), before * 2.0);
}

#[test]
fn a_hidden_value_that_is_not_finite_spoils_its_column_at_any_length() {
    for (queries, keys) in [(2, 2), (200, 200), (300, 170), (90, 700)] {
        let ones = |rows: usize, columns: usize| Tensor::<f32, _>::ones_of(dims![rows, columns]);
        let mut values = ones(keys, 3);
        values[[keys - 1, 0]] = f32::NAN;
        let found = ones(queries, 4).attention(&ones(keys, 4), &values, Causal);
        for query in 0..queries {
            let is_blind = query + keys < queries;
            let row = [0, 1, 2].map(|at| (found[[query, at]] * 1e3).round());
            assert_eq!(
                format!("{row:?}"),
                if is_blind { "[0.0, 0.0, 0.0]" } else { "[NaN, 1000.0, 1000.0]" }
            );
        }
    }
}
