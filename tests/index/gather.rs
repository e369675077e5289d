use tensor_core::ErrorKind;
use tensor_core::prelude::*;

/// Each element spells its own coordinates.
fn cube() -> Tensor<i32, shape![2, 3, 4]> {
    Tensor::<i32, shape![2, 3, 4]>::from_fn(|[i, j, k]| (100 * i + 10 * j + k) as i32)
}

#[test]
fn the_indices_axes_take_the_place_of_the_gathered_one() {
    let a: Tensor<i32, shape![2, 1, 2, 4]> = cube().gather(tensor![u8: [2, 0]], axis![1]);
    assert_eq!(a.slice(s![..., 3]), tensor![[[23, 3]], [[123, 103]]]);
    let b: Tensor<i32, shape![4, 3]> = cube().slice(s![..., ::-1]).transpose().gather(1, axis![-1]);
    assert_eq!(b.slice(s![0]), tensor![103, 113, 123]);
    let c: Tensor<i32, shape![None, 3, 2]> = cube().transpose().gather(vec![3_i64], axis![0]);
    assert_eq!(c, tensor![[[3, 103], [13, 113], [23, 123]]]);
    let d: Inline<i32, shape![2]> = inline![5, 6, 7].gather([2, 2], axis![0]);
    assert_eq!(d, inline![7, 7]);
    let e: Tensor<i32, shape![2, 3]> = cube().gather_as(0, axis![2]);
    assert_eq!(e, tensor![[0, 10, 20], [100, 110, 120]]);
}

#[test]
fn each_entry_of_a_batch_has_its_own_indices() {
    let indices = tensor![[3, 1], [0, 2]].transpose();
    let picked: Tensor<i32, shape![2, 3, 2]> =
        cube().gather_batched(&indices, Const::<1>, axis![2]);
    assert_eq!(picked, tensor![[[3, 0], [13, 10], [23, 20]], [[101, 102], [111, 112], [121, 122]]]);
    let any: Tensor<i32, AnyShape> = cube().gather_batched(&indices, 1, axis![2]);
    assert_eq!(any, picked);
}

#[test]
fn bad_indices_and_batches_are_errors() {
    let error = cube().try_gather([0, -1], axis![1]).unwrap_err();
    assert_eq!(error.to_string(), "gather: index -1 is out of range for axis 1 of shape [2, 3, 4]");
    assert!(cube().try_gather(u64::MAX, axis![0]).is_err());
    assert_eq!(cube().try_gather_batched([0, 0], 1, axis![0]).unwrap_err().kind(), ErrorKind::Axis);
    assert_eq!(cube().try_gather_batched([0], 1, axis![1]).unwrap_err().kind(), ErrorKind::Shape);
    let first = 0;
    assert!(cube().try_gather_as::<shape![2], _, _>(0, axis![first]).is_err());
}

#[test]
fn a_mask_merges_the_axes_that_it_covers() {
    let mask = tensor![[false, true, false], [true, false, true]];
    let rows: Tensor<i32, shape![None, 4]> = cube().slice(s![::-1]).boolean_mask(&mask, axis![0]);
    assert_eq!(rows.slice(s![:, 1]), tensor![111, 1, 21]);
    assert_eq!(cube().boolean_mask([false; 3], axis![1]).shape(), [2, 0, 4]);
    assert!(cube().try_boolean_mask(vec![true; 3], axis![0]).is_err());
    assert_eq!(mask.transpose().argwhere(), tensor![i64: [0, 1], [1, 0], [2, 1]]);
    assert_eq!(tensor![0.0, -0.0, f32::NAN].argwhere(), tensor![i64: [2]]);
}

#[test]
fn one_hot_puts_its_axis_anywhere_and_ignores_other_classes() {
    let flags: Tensor<i32, shape![2, None, 2]> =
        tensor![[0, 1], [-1, 2]].one_hot_with(2, 7, 1, axis![1]);
    assert_eq!(flags, tensor![[[7, 1], [1, 7]], [[1, 1], [1, 1]]]);
    assert_eq!(tensor![1, 2].one_hot(0).shape(), [2, 0]);
}

#[test]
fn top_k_agrees_with_a_stable_sort() {
    let x = Tensor::<i32, shape![40, 3]>::from_fn(|[i, j]| ((i * i * 7 + i * j) % 11) as i32)
        .transpose();
    for k in [0, 1, 2, 7, 40] {
        let (values, indices) = x.top_k(k);
        for row in 0..3 {
            let mut order: Vec<i32> = (0..40).collect();
            order.sort_by_key(|&i| -x[[row, i as usize]]);
            assert_eq!(indices.slice(s![row]).to_vec(), order[..k]);
            assert!((0..k).all(|i| values[[row, i]] == x[[row, order[i] as usize]]));
        }
    }
    assert_eq!(tensor![1.0, f32::NAN, 2.0].top_k(Const::<2>).1, tensor![1, 2]);
    assert_eq!(x.try_top_k(41).unwrap_err().kind(), ErrorKind::Value);
}

#[test]
fn top_k_of_any_share_of_a_row_is_the_front_of_a_stable_sort() {
    let rng = &mut Rng::new(5);
    for len in [1, 7, 16, 17, 90, 600] {
        let x = Tensor::random_uniform(rng, -9.0..9.0f32, dims![len, 5]).round();
        let x = x.equal(8.0).select(f32::NAN, &x);
        for k in [0, 1, 2, len / 30, len / 10, len].into_iter().filter(|&k| k <= len) {
            let positions = x.transpose().top_k(k).1;
            for row in 0..5 {
                let mut order = Vec::from_iter(0..len as i32);
                let value = |at: i32| x[[at as usize, row]] + 0.0;
                order.sort_by(|&i, &j| value(j).total_cmp(&value(i)));
                assert_eq!(positions.to_vec()[row * k..][..k], order[..k], "{k} of {len}");
            }
        }
    }
}

#[test]
fn rows_of_any_width_are_gathered_whole() {
    let picks: Tensor<i32, shape![None]> = (0..300).map(|at| at * 7 % 11).collect();
    for width in (1..35).chain([127, 128]) {
        let all: Tensor<u16, shape![None]> = (0..2 * 11 * width as u16).collect();
        let rows = (0..2).flat_map(|batch| picks.iter().map(move |&at| batch * 11 + at as usize));
        let expected = rows.flat_map(|row| row * width..(row + 1) * width).map(|at| at as u16);
        let found = all.reshape(dims![2, 11, width]).gather(&picks, axis![1]);
        assert!(found.to_vec().into_iter().eq(expected), "{width}");
    }
}
