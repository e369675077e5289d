use tensor_core::prelude::*;
use tensor_core::{Side, meshgrid, meshgrid_ij, trace};
use tensor_workspace::allocations::count;

#[test]
fn each_row_of_a_batch_is_searched_for_its_own_values() {
    let rows = tensor![[1, 10], [2, 20], [2, 30]].transpose();
    assert_eq!(rows.searchsorted([[2, 0], [2, 30]], Side::Right), tensor![i64: [3, 0], [0, 3]]);
    let open = rows.into_shape::<AnyShape>();
    for refused in
        [open.try_searchsorted([[1]], Side::Left).err(), open.try_searchsorted(1, Side::Left).err()]
    {
        assert!(refused.unwrap().to_string().contains("cannot search in shape [2, 3] for values"));
    }
    assert!(tensor![[1], [2]].try_is_in(&open).is_err());
}

#[test]
fn counts_repeat_their_own_entries_and_add_up_in_a_gradient() {
    let x = tensor![[1.0, 2.0, 3.0]];
    assert_eq!(x.repeat_each([0_u8, 3, 1], axis![1]), tensor![[2.0, 2.0, 2.0, 3.0]]);
    let (_, slopes) = value_and_grad(&x, |x| x.repeat_each([0, 3, 1], axis![1]).sum(..));
    assert_eq!(slopes, tensor![[0.0, 3.0, 1.0]]);
    for counts in [vec![1, 1], vec![1, -1, 1], vec![i64::MAX; 3]] {
        assert!(x.try_repeat_each(counts, axis![1]).is_err());
    }
}

#[test]
fn generic_code_names_its_repeats_and_differences() {
    fn steps<const N: usize, const TWICE: usize, const LESS: usize>(
        x: Inline<i32, shape![N]>,
    ) -> Inline<i32, shape![LESS]> {
        x.repeat_as::<shape![TWICE]>(Const::<2>, axis![0]).diff_as(axis![0])
    }
    assert_eq!(steps::<2, 4, 3>(inline![1, 5]), inline![0, 4, 0]);
    assert!(vec![1, 2].into_tensor().try_diff_as::<shape![2]>(axis![0]).is_err());
    assert!(tensor![1, 2].try_repeat_as::<shape![5]>(2, axis![0]).is_err());
}

#[test]
fn a_tensor_and_its_indices_broadcast_against_each_other() {
    let (x, indices) = (inline![[[1.0, 2.0, 3.0]], [[4.0, 5.0, 6.0]]], inline![[[2], [0]]]);
    let expected = inline![[[3.0], [1.0]], [[6.0], [4.0]]];
    assert_eq!(count(|| x.take_along_axis(indices, axis![2])), (expected, 0));
    let (sum, slopes) =
        value_and_grad(&x.to_tensor(), |x| x.take_along_axis(indices, axis![2]).sum(..));
    assert_eq!((sum.item(), slopes), (14.0, tensor![[[1.0, 0.0, 1.0]], [[1.0, 0.0, 1.0]]]));
    let open = x.to_tensor().into_shape::<AnyShape>();
    assert!(open.try_take_along_axis([[[0]]; 3], axis![2]).is_err());
    assert!(open.try_take_along_axis([0], axis![2]).is_err());
}

#[test]
fn a_grid_of_three_vectors_has_gradients_and_traces() {
    let (x, y, z) = (tensor![1.0, 2.0], tensor![3.0, 4.0, 5.0], tensor![6.0, 7.0, 8.0, 9.0]);
    let grid: [Tensor<f32, shape![3, 2, 4]>; 3] = meshgrid((&x, &y, &z));
    assert_eq!(grid.each_ref().map(|it| it[[2, 1, 0]]), [2.0, 5.0, 6.0]);
    assert_eq!(meshgrid_ij((&x, &y, &z)), grid.map(|it| it.move_axis(axis![0], axis![1])));
    let (_, slopes) = value_and_grad(&y, |y| meshgrid((&x, y, &z))[1].square().sum(..));
    assert_eq!(slopes, &y * 16.0);
    let graph = trace(&vec![1.0_f32].into_tensor(), |y| meshgrid((&x, y))[0].clone()).unwrap();
    assert_eq!(graph.run([("input", y)]).unwrap()["output"], x.broadcast_to(dims![3, 2]).into());
}

#[test]
fn an_axis_moves_either_way() {
    let x = Tensor::<i32, shape![2, 3, 4]>::from_fn(|[i, j, k]| (100 * i + 10 * j + k) as i32);
    assert_eq!(x.move_axis(axis![0], axis![-1]), x.permute(axis![1, 2, 0]));
    assert_eq!(x.move_axis(axis![2], axis![0]), x.permute(axis![2, 0, 1]));
    assert_eq!(x.move_axis(axis![-2], axis![1]), x);
    let past = 3_isize;
    assert!(x.try_move_axis(axis![0], axis![past]).is_err());
}

#[test]
fn other_norms_stay_in_range_and_a_sample_has_its_variance() {
    let x = tensor![f64: [3e200, -4e200], [0, 0], [1e-200, 1e-200]];
    let cubic = [91f64.cbrt() * 1e200, 0.0, 2f64.cbrt() * 1e-200];
    assert_close!(x.p_norm(3.0, axis![1]), cubic, atol = 0.0);
    assert_close!(x.p_norm(-1.0, axis![1]), [12e200 / 7.0, 0.0, 5e-201], atol = 0.0);
    assert_eq!(x.p_norm(f64::NEG_INFINITY, axis![0]), tensor![f64: 0, 0]);
    assert_eq!(x.slice(s![:0]).p_norm(f64::INFINITY, ..).item(), 0.0);
    assert_close!(value_and_grad(&tensor![3.0, -4.0], |x| x.p_norm(2.0, ..)).1, [0.6, -0.8]);
    let x = tensor![[1.0, 3.0], [2.0, 8.0]];
    assert_close!(x.std_with(1.0, axis![1]), [2f32.sqrt(), 18f32.sqrt()]);
    assert!(x.variance_with(4.0, ..).item().is_nan());
}
