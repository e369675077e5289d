//! Entries read and written by position.

use tensor_core::ErrorKind;
use tensor_core::prelude::*;

use crate::assert_refused;

type Cube = Tensor<i32, shape![None, None, None]>;

fn cube(sizes: [usize; 3], element: impl Fn(usize, usize, usize) -> i32) -> Cube {
    let [_, rows, columns] = sizes;
    let all = 0..sizes.iter().product();
    let values = all.map(|at| element(at / columns / rows, at / columns % rows, at % columns));
    Tensor::from_vec(values.collect(), dims![sizes[0], rows, columns]).unwrap()
}

#[test]
fn every_layout_and_empty_axis_gives_what_indexing_does() {
    for [l, m, n] in [[2, 3, 4], [3, 2, 1], [0, 2, 2], [2, 0, 3], [2, 3, 0]] {
        let number = |i, j, k| (100 * i + 10 * j + k + 1) as i32;
        let turned =
            cube([n, m, l], |k, j, i| number(i, j, n - 1 - k)).transpose().reverse(axis![2]);
        let spread = cube([l, 1, n], number).broadcast_to(dims![l, m, n]);
        for x in [cube([l, m, n], number), turned, spread] {
            let at = |i, j, k| x[[i, j, k]];
            let back = |j: usize, shift: isize, len| {
                (j as i128 - shift as i128).rem_euclid(len as i128) as usize
            };
            for shift in [0, 1, -5, isize::MIN, isize::MAX] {
                assert_eq!(
                    x.roll(shift, axis![1]),
                    cube([l, m, n], |i, j, k| at(i, back(j, shift, m), k))
                );
                assert_eq!(
                    x.roll(shift, axis![-1]),
                    cube([l, m, n], |i, j, k| at(i, j, back(k, shift, n)))
                );
                let kept = |holds: fn(&isize, &isize) -> bool| {
                    cube([l, m, n], |i, j, k| {
                        at(i, j, k) * i32::from(holds(&(k as isize - j as isize), &shift))
                    })
                };
                assert_eq!((x.tril(shift), x.triu(shift)), (kept(isize::le), kept(isize::ge)));
            }
            for count in [0, 1, 3] {
                assert_eq!(
                    x.repeat(count, axis![0]),
                    cube([l * count, m, n], |i, j, k| at(i / count, j, k))
                );
            }
            let steps = cube([l, m.saturating_sub(1), n], |i, j, k| at(i, j + 1, k) - at(i, j, k));
            assert_eq!(x.diff(axis![1]), steps);
            let diagonals =
                cube([l, m.min(n), m.min(n)], |i, j, k| at(i, j, k) * i32::from(j == k));
            assert_eq!(x.diag_part().diag(), diagonals);
            assert_eq!(x.trace(), diagonals.sum(axis![1, 2]));
            assert_eq!(x.take_along_axis(x.argsort(axis![2]), axis![2]), x.sort(axis![2]));

            let backwards = Tensor::<i64, _>::range(0..l as i64).reverse(..);
            let (rows, reversed) = (backwards.expand_dims(axis![1]), x.reverse(axis![0]));
            assert_eq!(x.gather_nd(&rows), reversed);
            assert_eq!(x.scatter_nd_update(&rows, &x), reversed);
            assert_eq!(x.scatter_nd_add(&rows, &x), &x + &reversed);
            assert_eq!(x.segment_sum(&backwards, l), reversed);
        }
    }
}

#[test]
fn no_coordinates_pick_the_whole_and_strings_are_picked_too() {
    let none = Tensor::<u8, shape![2, 0]>::zeros();
    assert_eq!(tensor![1, 2].gather_nd(&none), tensor![[1, 2], [1, 2]]);
    assert_eq!(scalar(1).scatter_nd_add(&none, [2, 4]).item(), 7);
    assert_eq!(tensor!["a", "b"].diag().roll(1, axis![0]), tensor![["", "b"], ["a", ""]]);
}

#[test]
fn long_sums_keep_their_digits() {
    let ids = Tensor::<u8, _>::zeros_of(dims![200_000usize]);
    let tenths = ids.cast::<f32>() + 0.1;
    assert_close!(tenths.segment_sum(&ids, Const::<1>), [20_000.0], atol = 0.1);
    let ones = Tensor::<f16, _>::ones_of(dims![5000usize]);
    assert_eq!(ones.segment_sum(ids.slice(s![:5000]), Const::<1>), tensor![f16: 5000.0]);
}

#[test]
fn an_update_that_is_overwritten_or_left_out_has_no_gradient() {
    let (x, weights) = ((tensor![1.0, 2.0], tensor![3.0, 4.0]), tensor![5.0, 7.0]);
    let loss = value_and_grad(&x, |(x, u)| (x.scatter_nd_update([[1], [1]], u) * &weights).sum(..));
    assert_eq!(loss, (scalar(33.0), (tensor![5.0, 0.0], tensor![0.0, 7.0])));
    let loss = value_and_grad(&x.0, |x| (x.segment_sum([-1, 1], Const::<2>) * &weights).sum(..));
    assert_eq!(loss.1, tensor![0.0, 7.0]);
}

#[test]
fn bad_indices_and_sizes_are_named() {
    use ErrorKind::{Index, Limit, Shape};
    let x = tensor![[1, 2, 3], [4, 5, 6]].into_shape::<AnyShape>();
    let outside = "gather_nd: index -1 is out of range for axis 1 of shape [2, 3]";
    assert_refused(x.try_gather_nd([[1, 2], [0, -1]]), Index, outside);
    let deep = "gather_nd: shape [2, 3] has no coordinates along the last axis of indices [3]";
    assert_refused(x.try_gather_nd([0, 0, 0]), Shape, deep);
    let misfit =
        "scatter_nd_add: these indices into shape [2, 3] need values of shape [1, 3], but got [3]";
    assert_refused(x.try_scatter_nd_add([[0]], [1, 2, 3]), Shape, misfit);
    let past = "segment_sum: index 2 is out of range for axis 0 of shape [2, 3]";
    assert_refused(x.try_segment_sum([0, 2], 2), Index, past);
    let ids = "segment_sum: shape [2, 3] does not start with the shape [3] of its ids";
    assert_refused(x.try_segment_sum([0, 0, 0], 2), Shape, ids);
    let lanes =
        "take_along_axis: shape [2, 3] and indices of shape [2] must agree on the other axes";
    assert_refused(x.try_take_along_axis([0, 0], axis![0]), Shape, lanes);
    assert_refused(x.sum(axis![0]).try_trace(), Shape, "trace: shape [3] has too few axes");
    assert_eq!(x.try_repeat(usize::MAX, axis![0]).unwrap_err().kind(), Limit);
}
