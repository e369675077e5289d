use std::vec::Vec;

use half::f16;

use super::*;
use crate::Isa;
use crate::element::{Element, Float};
use crate::testing::{Operand, Rng, collect, for_each_index};

/// The elements behind each result, in row-major order.
fn groups<T: Clone>(x: &Operand<T>, reduced: &[bool]) -> Vec<Vec<T>> {
    let kept: Vec<usize> = (0..reduced.len()).filter(|&axis| !reduced[axis]).collect();
    let mut groups = std::vec![Vec::new(); kept.iter().map(|&axis| x.sizes[axis]).product()];
    for_each_index(&x.sizes, |index| {
        groups[kept.iter().fold(0, |at, &axis| at * x.sizes[axis] + index[axis])].push(x.at(index));
    });
    groups
}

fn lanes<T: Clone>(x: &Operand<T>, axis: usize) -> Vec<Vec<T>> {
    groups(x, &(0..x.sizes.len()).map(|i| i == axis).collect::<Vec<_>>())
}

/// Equal, or both NaN.
#[expect(clippy::eq_op)]
fn same<T: PartialEq>(a: &T, b: &T) -> bool {
    a == b || (a != a && b != b)
}

fn check<T: Element, R: Reducer<T>>(seed: u64, value: fn(&mut Rng) -> T, naive: fn(&[T]) -> T) {
    let rng = &mut Rng::new(seed);
    for case in 0..200 {
        let sizes = rng.sizes(case % 5, 5000);
        let x = Operand::random(rng, &sizes, value);
        let reduced: Vec<bool> = sizes.iter().map(|_| rng.one_in(2)).collect();
        let groups = groups(&x, &reduced);
        for isa in Isa::available() {
            let results =
                collect(groups.len(), |out| reduce::<T, R>(isa, out, x.strided(), &reduced));
            for (result, group) in results.iter().zip(&groups) {
                assert!(same(result, &naive(group)), "{sizes:?} {:?} {reduced:?}", x.strides);
            }
        }
        assert!(
            groups.iter().all(|group| same(&reduce_slice::<T, R, false>(group), &naive(group)))
        );
    }
}

fn sometimes_nan(rng: &mut Rng) -> f32 {
    if rng.one_in(300) { f32::NAN } else { rng.below(200) as f32 - 100.0 }
}

#[test]
fn sums_and_products_match_a_plain_loop() {
    check::<f32, Sum>(10, |rng| rng.small().into(), |x| x.iter().sum());
    check::<i32, Prod>(
        11,
        |rng| rng.bits() as i32 | 1,
        |x| x.iter().fold(1, |a, &b| a.wrapping_mul(b)),
    );
}

#[test]
fn sums_of_squares_match_a_plain_loop() {
    check::<f32, Squares>(20, |rng| rng.small().into(), |x| x.iter().map(|x| x * x).sum());
    check::<f64, Squares>(21, |rng| rng.small().into(), |x| x.iter().map(|x| x * x).sum());
}

#[test]
fn many_small_blocks_are_each_reduced_and_mended_where_a_product_strays() {
    let rng = &mut Rng::new(22);
    for sizes in [[700, 4, 3], [90, 64, 2], [2000, 5, 32], [40_000, 4, 7]] {
        let len = sizes.iter().product();
        let factors = (0..len).map(|_| if rng.one_in(2) { -1.0_f32 } else { 1.0 });
        let mut x = Operand::contiguous(&sizes, factors.collect());
        for block in (0..sizes[0]).step_by(37) {
            for (layer, power) in [100, 100, -100, -99].into_iter().enumerate() {
                x.data[(block * sizes[1] + layer) * sizes[2] + 1] *= libm::scalbnf(1.0, power);
            }
        }
        let product = |lane: Vec<f32>| lane.into_iter().map(f64::from).product::<f64>() as f32;
        let want = Vec::from_iter(lanes(&x, 1).into_iter().map(product));
        let axes = &[false, true, false];
        let found =
            collect(want.len(), |out| reduce::<_, Prod>(Isa::best(), out, x.strided(), axes));
        assert!(found == want, "{sizes:?}");
    }
}

#[test]
fn half_precision_is_summed_in_f32() {
    check::<f16, Sum>(
        12,
        |rng| f16::from(rng.below(9) as u8),
        |x| f16::from_f32(x.iter().map(|x| x.to_f32()).sum()),
    );
}

#[test]
fn a_mean_of_integers_does_not_overflow_and_rounds_toward_zero() {
    check::<i8, Mean>(
        13,
        |rng| rng.bits() as i8 / 2 - 60,
        |x| (x.iter().map(|&x| f64::from(x)).sum::<f64>() / x.len() as f64) as i8,
    );
    check::<f32, Mean>(14, |rng| rng.small().into(), |x| x.iter().sum::<f32>() / x.len() as f32);
}

#[test]
fn nan_passes_through_max_and_min() {
    fn unless_nan(x: &[f32], start: f32, pick: fn(f32, f32) -> f32) -> f32 {
        if x.iter().any(|x| x.is_nan()) { f32::NAN } else { x.iter().copied().fold(start, pick) }
    }
    check::<f32, Max>(15, sometimes_nan, |x| unless_nan(x, f32::NEG_INFINITY, f32::max));
    check::<f32, Min>(16, sometimes_nan, |x| unless_nan(x, f32::INFINITY, f32::min));
}

#[test]
fn any_and_all_match_a_plain_loop() {
    check::<bool, Any>(17, |rng| rng.one_in(30), |x| x.contains(&true));
    check::<bool, All>(18, |rng| !rng.one_in(30), |x| !x.contains(&false));
}

#[test]
fn a_million_tenths_sum_to_within_one_along_any_axis() {
    const N: usize = 1_000_000;
    let mut x = Operand::contiguous(&[N], std::vec![0.1f32; 3 * N]);
    assert!((reduce_slice::<f32, Sum, false>(&x.data[..N]) - 1e5).abs() < 1.0);
    let layouts: [(&[usize], &[isize], &[bool]); 6] = [
        (&[2, N], &[N as isize, 1], &[false, true]),
        (&[N, 3], &[3, 1], &[true, false]),
        (&[N, 2], &[3, 1], &[true, false]),
        (&[N], &[2], &[true]),
        (&[N], &[0], &[true]),
        (&[N / 2, 2, 2], &[6, 3, 1], &[true, false, true]),
    ];
    for (sizes, strides, reduced) in layouts {
        (x.sizes, x.strides) = (sizes.to_vec(), strides.to_vec());
        let sums = collect(x.strided().len() / N, |out| {
            reduce::<f32, Sum>(Isa::best(), out, x.strided(), reduced)
        });
        assert!(
            sums.iter().all(|sum| (sum - 1e5).abs() < 1.0),
            "{sums:?} with strides {strides:?}"
        );
    }
}

#[test]
fn work_that_is_split_counts_each_element_once() {
    let rng = &mut Rng::new(19);
    let data: Vec<f32> = (0..540_540).map(|_| rng.small().into()).collect();
    let cases: [(&[usize], &[bool]); 4] = [
        (&[540_540], &[true]),
        (&[180_180, 3], &[true, false]),
        (&[540, 1001], &[false, true]),
        (&[2, 270, 1001], &[false, true, false]),
    ];
    for (sizes, reduced) in cases {
        let x = Operand::contiguous(sizes, data.clone());
        let expected: Vec<f32> =
            groups(&x, reduced).iter().map(|group| group.iter().sum()).collect();
        let sums = collect(expected.len(), |out| {
            reduce::<f32, Sum>(Isa::best(), out, x.strided(), reduced)
        });
        assert_eq!(sums, expected);
    }
}

/// Random operands of rank 1 to 4, each with one of its axes.
fn with_axis<T: Clone>(
    seed: u64,
    value: fn(&mut Rng) -> T,
) -> impl Iterator<Item = (Operand<T>, usize)> {
    let mut rng = Rng::new(seed);
    (0..120).map(move |case| {
        let sizes = rng.sizes(1 + case % 4, 2500);
        (Operand::random(&mut rng, &sizes, value), rng.below(sizes.len()))
    })
}

#[test]
fn arg_extreme_gives_the_first_nan_or_else_the_first_of_equals() {
    for (x, axis) in with_axis(20, sometimes_nan).filter(|(x, axis)| x.sizes[*axis] > 0) {
        for (largest, pick) in [(true, f32::max as fn(_, _) -> _), (false, f32::min)] {
            let first = |lane: &Vec<f32>| {
                let best = lane.iter().copied().reduce(pick);
                let nan = lane.iter().position(|x| x.is_nan());
                nan.or(lane.iter().position(|&x| Some(x) == best)).unwrap() as i64
            };
            let expected: Vec<i64> = lanes(&x, axis).iter().map(first).collect();
            for isa in Isa::available() {
                let found = collect(expected.len(), |out| {
                    arg_extreme(isa, out, x.strided(), axis, largest)
                });
                assert_eq!(found, expected);
            }
        }
    }
}

#[test]
fn cumsum_runs_in_either_direction_with_or_without_each_element() {
    for (case, (x, axis)) in with_axis(21, |rng| i32::from(rng.small())).enumerate() {
        let (exclusive, reverse) = (case / 4 % 2 == 0, case / 8 % 2 == 0);
        let sums = collect(x.strided().len(), |out| {
            cumsum(Isa::best(), out, x.strided(), axis, exclusive, reverse)
        });
        for (sums, lane) in
            lanes(&Operand::contiguous(&x.sizes, sums), axis).iter().zip(lanes(&x, axis))
        {
            for (i, &sum) in sums.iter().enumerate() {
                let before: i32 = if reverse { &lane[i + 1..] } else { &lane[..i] }.iter().sum();
                assert_eq!(sum, if exclusive { before } else { before + lane[i] });
            }
        }
    }
}

/// Holds each lane of `results` to what `naive` makes of the same lane of `x` in f64.
fn assert_lanes<T: Float>(
    x: &Operand<T>,
    axis: usize,
    results: Vec<T>,
    tolerance: f64,
    naive: impl Fn(&[f64]) -> Vec<f64>,
) {
    for (results, lane) in
        lanes(&Operand::contiguous(&x.sizes, results), axis).iter().zip(lanes(x, axis))
    {
        let expected = naive(&lane.iter().map(|x| x.to_f64()).collect::<Vec<_>>());
        for (got, want) in results.iter().map(|x| x.to_f64()).zip(expected) {
            assert!(
                same(&got, &want) || (got - want).abs() <= tolerance * (1.0 + want.abs()),
                "{got} is not {want}"
            );
        }
    }
}

fn check_softmax<T: Float>(value: fn(&mut Rng) -> T, tolerance: f64) {
    for (case, (x, axis)) in with_axis(22, value).enumerate() {
        let log = case / 4 % 2 == 0;
        for isa in Isa::available() {
            let results =
                collect(x.strided().len(), |out| softmax(isa, out, x.strided(), axis, log));
            assert_lanes(&x, axis, results, tolerance, |lane| {
                let total: f64 = lane.iter().map(|x| x.exp()).sum();
                lane.iter().map(|x| if log { x - total.ln() } else { x.exp() / total }).collect()
            });
        }
    }
}

#[test]
fn softmax_matches_its_formula_where_f32_would_overflow_or_meet_nan() {
    let logit = |rng: &mut Rng| match rng.below(2000) {
        0 => f32::NAN,
        1..100 => f32::NEG_INFINITY,
        _ => rng.uniform(95.0, 105.0) as f32,
    };
    check_softmax(logit, 1e-6);
    check_softmax(|rng| f16::from_f64(rng.uniform(-9.0, 9.0)), 5e-4);
}

#[test]
fn softmax_down_narrow_columns_keeps_each_to_itself() {
    let rng = &mut Rng::new(23);
    for sizes @ [.., width] in [[1, 1001, 16], [2, 67, 3], [1, 17, 100], [3, 300, 29]] {
        // Each column has a level of its own, and many ties.
        let logit = |at: usize| (at % width * 5 + rng.below(40)) as f64;
        let x = Operand::contiguous(&sizes, (0..sizes.iter().product()).map(logit).collect());
        for (isa, log) in Isa::available().into_iter().flat_map(|isa| [(isa, false), (isa, true)]) {
            let results = collect(x.data.len(), |out| softmax(isa, out, x.strided(), 1, log));
            assert_lanes(&x, 1, results, 1e-12, |lane| {
                let total: f64 = lane.iter().map(|x| x.exp()).sum();
                lane.iter().map(|x| if log { x - total.ln() } else { x.exp() / total }).collect()
            });
        }
    }
}

#[test]
fn normalize_matches_its_formula() {
    for (x, _) in with_axis(23, |rng| rng.uniform(3.0, 9.0)) {
        for isa in Isa::available() {
            let sizes = &x.sizes[x.sizes.len() - 1..];
            let gain: std::vec::Vec<f64> = (0..sizes[0]).map(|i| (i % 3) as f64).collect();
            let affine =
                [(&gain[..], &[1]), (&gain[..], if sizes[0] % 2 == 0 { &[1] } else { &[0] })]
                    .map(|(data, strides)| crate::Strided { data, offset: 0, sizes, strides });
            let results =
                collect(x.strided().len(), |out| normalize(isa, out, x.strided(), 1e-3, affine));
            assert_lanes(&x, x.sizes.len() - 1, results, 1e-11, |lane| {
                let mean = lane.iter().sum::<f64>() / lane.len() as f64;
                let variance =
                    lane.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / lane.len() as f64;
                let normal = lane.iter().map(|x| (x - mean) / (variance + 1e-3).sqrt());
                let terms = gain.iter().zip(affine[1].elements());
                normal.zip(terms).map(|(x, (gain, bias))| x * gain + bias).collect()
            });
        }
    }
}

#[test]
fn each_element_of_a_row_of_any_length_counts_once() {
    fn check_rows<T: Float>() {
        fn of<T: Float, R: Reducer<T>>(isa: Isa, row: &[T]) -> f64 {
            let x = Operand::contiguous(&[row.len()], row.to_vec());
            collect(1, |out| reduce::<T, R>(isa, out, x.strided(), &[true]))[0].to_f64()
        }
        for isa in Isa::available() {
            for (len, at) in (2..76).flat_map(|len| (0..len).map(move |at| (len, at))) {
                let mut row = std::vec![T::from_f64(-2.0); len];
                row[at] = T::from_f64(-1.0);
                assert_eq!(of::<T, Sum>(isa, &row), 1.0 - 2.0 * len as f64);
                assert_eq!(of::<T, Max>(isa, &row), -1.0);
                row[at] = T::from_f64(f64::NEG_INFINITY);
                assert_eq!(
                    (of::<T, Min>(isa, &row), of::<T, Max>(isa, &row)),
                    (f64::NEG_INFINITY, -2.0)
                );
                assert_eq!(of::<T, Sum>(isa, &row), f64::NEG_INFINITY);
                row[at] = T::from_f64(f64::NAN);
                assert!(of::<T, Max>(isa, &row).is_nan() && of::<T, Min>(isa, &row).is_nan());
            }
        }
    }
    check_rows::<f32>();
    check_rows::<f64>();
}

#[test]
fn a_product_that_strays_from_the_range_comes_back_at_any_length() {
    let rng = &mut Rng::new(40);
    for len in (4..70).chain([127, 128, 129, 167, 300]) {
        for far in [2f32.powi(-70), 2f32.powi(70), 2.0] {
            let mut row = std::vec![1.0; len];
            let (first, apart) = (rng.below(len / 4), rng.pick(&[1, 8, 32]).min(len / 4));
            for (at, factor) in
                [1.25 * far, 1.000_001 * far, 1.0 / far, 1.0 / far].into_iter().enumerate()
            {
                row[first + at * apart] = factor;
            }
            let x = Operand::contiguous(&[len], row);
            for isa in Isa::available() {
                let found = collect(1, |out| reduce::<f32, Prod>(isa, out, x.strided(), &[true]));
                assert_eq!(found, [1.25 * 1.000_001], "{len} with {far}");
            }
        }
    }
}
