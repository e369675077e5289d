//! Searching and counting.

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, Side};

use crate::assert_refused;

#[test]
fn zeros_are_one_value_and_each_nan_is_another() {
    let x = tensor![[0.0, f32::NAN], [-0.0, 5.0], [f32::NAN, 0.0]].transpose();
    let (values, positions, counts) = x.unique_with_counts();
    assert_eq!(values.is_nan(), tensor![false, true, true, false]);
    assert_eq!(positions, tensor![i64: [0, 0, 1], [2, 3, 0]]);
    assert_eq!(counts, tensor![i64: 3, 1, 1, 1]);
    assert_eq!(x.is_in([f32::NAN, 0.0]), tensor![[true, true, false], [false, false, true]]);
    assert_eq!(x.count_nonzero(..).item(), 3);
    assert_eq!(
        value_and_grad(&tensor![2.0, 3.0, 2.0], |x| x.unique().sum(..)).1,
        tensor![1.0, 1.0, 0.0]
    );
}

#[test]
fn nothing_is_found_in_an_empty_vector() {
    let none = Vec::<i32>::new().into_tensor();
    assert_eq!(none.searchsorted([[4]], Side::Right), tensor![i64: [0]]);
    assert_eq!(tensor![4].is_in(&none), tensor![false]);
    assert!(none.unique().is_empty() && none.bincount(0).is_empty());
    assert_eq!(none.histogram(0.0..=1.0, 2), tensor![i64: 0, 0]);
    assert_eq!(tensor![9, 5, 1].reverse(..).searchsorted(6, Side::Left).item(), 2);
}

#[test]
fn an_element_on_an_edge_is_in_the_bin_above_it() {
    let tenths = Tensor::<f64, _>::range_by(0.0, 10.5, 1.0) * 0.1;
    let expected = tensor![i64: 1, 1, 1, 1, 1, 1, 1, 1, 1, 2];
    assert_eq!(tenths.histogram(0.0..=1.0, 10), expected);
    assert_eq!(tenths.cast::<f32>().histogram(0.0..=1.0, 10), expected);
    assert_eq!(
        (Tensor::<f64, _>::range_by(0.0, 10.5, 1.0) / 10.0).histogram(0.0..=1.0, 10),
        expected
    );
    assert_eq!(tensor![7].histogram(0.0..=14.0, 50).argmax(axis![0]).item(), 25);
    let x = tensor![f32::NAN, f32::INFINITY, -0.1, 0.1];
    assert_eq!(x.histogram(0.0..=0.1, 2), tensor![i64: 0, 1]);
    assert_eq!(tensor![u8: 0, 127, 128, 255].histogram(0.0..=255.0, 2), tensor![i64: 2, 2]);
}

#[test]
fn a_range_may_be_wider_and_its_bins_finer_than_the_type() {
    let x = tensor![f32::NEG_INFINITY, f32::MIN, 0.0, f32::INFINITY];
    assert_eq!(x.histogram(-1e39..=1e39, 4), tensor![i64: 0, 1, 1, 0]);
    let mut expected = [0; 16];
    (expected[0], expected[8], expected[15]) = (1, 1, 1);
    let x = tensor![1e9, 1e9 + 64.0, 1e9 + 128.0];
    assert_eq!(x.histogram(1e9..=1e9 + 128.0, 16).to_vec(), expected);
    assert_eq!(tensor![f64: 1e17].histogram(1e17..=1e17 + 16.0, 4), tensor![i64: 1, 0, 0, 0]);
    assert_eq!(tensor![f64: 0.0, 6e-310].histogram(0.0..=1e-309, 2), tensor![i64: 1, 1]);
}

#[test]
fn what_cannot_be_counted_is_refused() {
    let message = "histogram: it needs at least one bin, and a range of positive and finite width";
    for (range, bins) in
        [(0.0..=1.0, 0), (1.0..=1.0, 2), (0.0..=f64::INFINITY, 2), (f64::NAN..=1.0, 2)]
    {
        assert_refused(tensor![1.0].try_histogram(range, bins), ErrorKind::Value, message);
    }
    let negative = "bincount: cannot count the negative number -3";
    assert_refused(tensor![1, -3].try_bincount(0), ErrorKind::Value, negative);
    assert_eq!(tensor![u64: u64::MAX].try_bincount(0).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn elements_around_each_edge_fall_on_their_own_side() {
    fn check<T: Float>(low: f64, high: f64, bins: usize) {
        let (width, count) = (high - low, bins as f64);
        let edge = |bin: f64| low + (bin * (width / count)).min(bin * width / count);
        let edges = Vec::from_iter((0..=bins).map(|bin| T::from_f64(edge(bin as f64))));
        let (mut x, mut expected) = (Vec::new(), vec![0; bins]);
        for (bin, pair) in edges.windows(2).enumerate() {
            let (mut up, mut down) = (scalar(pair[0]), scalar(pair[1]));
            for _ in 0..3 {
                down = down.next_after(pair[0]);
                x.extend([up.item(), down.item()]);
                up = up.next_after(pair[1]);
            }
            x.push((pair[0] + pair[1]) * T::from_f64(0.5));
            expected[bin] = 7;
        }
        let x: Tensor<T, shape![None]> = x.into_iter().collect();
        assert_eq!(x.histogram(low..=high, bins).to_vec(), expected, "{low} to {high}");
    }
    for (low, high, bins) in [(0.0, 1.0, 10), (-0.7, 2.3, 30), (-9.1, -6.0, 7), (1e-3, 2e-3, 3)] {
        check::<tensor_core::f16>(low, high, bins);
        check::<f32>(low, high, bins);
        check::<f64>(low, high, bins);
    }
}
