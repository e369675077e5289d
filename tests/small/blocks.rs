use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

use crate::Matrix;

#[test]
fn generic_code_reads_writes_and_joins_blocks_with_no_bound() {
    fn bordered<T: Float, const N: usize, const M: usize, const ALL: usize>(
        a: &Matrix<T, N, N>,
        b: &Matrix<T, N, M>,
    ) -> Matrix<T, ALL, ALL> {
        let mut whole: Matrix<T, ALL, ALL> =
            block![[a, b], [b.transpose(), Matrix::<T, M, M>::zeros()]];
        let doubled = whole.block::<M, N>(N, 0) * T::from_f64(2.0);
        whole.set_block(N, 0, doubled);
        whole
    }
    let (a, b) = (inline![[1.0, 2.0], [3.0, 4.0]], inline![[5.0], [6.0]]);
    let (whole, allocations) = count(|| bordered::<f32, 2, 1, 3>(&a, &b));
    assert_eq!(whole, inline![[1.0, 2.0, 5.0], [3.0, 4.0, 6.0], [10.0, 12.0, 0.0]]);
    assert_eq!(allocations, 0);
}

#[test]
fn blocks_of_run_time_size_are_checked_when_they_are_joined() {
    let open = |rows: usize| Tensor::<i32, shape![None, 20]>::ones_of(dims![rows, 20]);
    let joined = block![[open(20), open(20) * 2], [open(0), open(0)], [open(1) * 3, open(1) * 4]];
    let _: &Tensor<i32, shape![None, 40]> = &joined;
    assert_eq!(joined.shape(), [21, 40]);
    assert_eq!([[19, 19], [19, 20], [20, 0], [20, 39]].map(|at| joined[at]), [1, 2, 3, 4]);
    let uneven = std::panic::catch_unwind(|| block![[open(1), open(2)]].len()).unwrap_err();
    assert!(
        uneven.downcast_ref::<String>().unwrap().contains("[1, 20] cannot stand beside [2, 20]")
    );
}

#[test]
fn a_block_past_the_edge_is_an_error_that_changes_nothing() {
    let mut p = inline![[1, 2], [3, 4]];
    assert_eq!(
        p.try_block::<2, 1>(1, 0).unwrap_err().to_string(),
        "block: a block of shape [2, 1] at [1, 0] goes past the edge of shape [2, 2]"
    );
    assert!(p.try_set_block(0, usize::MAX, [[9]]).is_err());
    assert!(p.try_block_mut::<1, 2>(0, 1).is_err());
    assert_eq!(p.block::<0, 0>(2, 2).len(), 0);
    assert_eq!(p, inline![[1, 2], [3, 4]]);
}

#[test]
fn gradients_pass_through_blocks() {
    let weights = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let (_, gradient) = value_and_grad(&tensor![[1.0, 1.0], [1.0, 1.0]], |x| {
        let mut whole = block![[x, x.block::<2, 1>(0, 0)]];
        whole.set_block(1, 1, [[0.0]]);
        (whole * &weights).scale_rows([1.0, 10.0]).sum(..)
    });
    assert_eq!(gradient, tensor![[4.0, 2.0], [100.0, 0.0]]);
}

#[test]
fn generic_code_scales_rows_and_columns_with_no_bound() {
    fn scaled<T: Number, const R: usize, const C: usize>(
        m: &Matrix<T, R, C>,
        rows: &Inline<T, shape![R]>,
        columns: &Inline<T, shape![C]>,
    ) -> Matrix<T, R, C> {
        m.scale_rows(rows).scale_columns(columns)
    }
    let m = inline![[1, 2, 3], [4, 5, 6]];
    assert_eq!(scaled(&m, &inline![1, 10], &inline![1, 0, -1]), inline![[1, 0, -3], [40, 0, -60]]);
    let error = m.to_tensor().try_scale_rows(vec![2]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "scale_rows: shape [2, 3] needs 2 factors, but they have shape [1]"
    );
}
