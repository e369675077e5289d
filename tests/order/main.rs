//! Picking, scattering, searching and counting, on what the science corpus leaves out.

mod counts;
mod lanes;
mod picks;
mod statistics;

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, Result, Side};
use tensor_workspace::allocations::{Counting, count};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[track_caller]
fn assert_refused<X: std::fmt::Debug>(result: Result<X>, kind: ErrorKind, message: &str) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), &*error.to_string()), (kind, message));
}

#[test]
fn static_shapes_give_static_shapes_and_allocate_nothing() {
    let x = inline![[4.0, 1.0, 6.0], [2.0, 8.0, 3.0]];
    let ((), allocations) = count(|| {
        let diagonal: Inline<f32, shape![2]> = x.diag_part();
        let square: Inline<f32, shape![2, 2]> = diagonal.diag();
        let steps: Inline<f32, shape![2, 2]> = x.diff(axis![1]);
        let doubled: Inline<f32, shape![4, 3]> = x.repeat(Const::<2>, axis![0]);
        let picked: Inline<f32, shape![1, 3]> = x.gather_nd([[1]]);
        let sums: Inline<f32, shape![1, 3]> = x.segment_sum([0, 0], Const::<1>);
        let middles: Inline<f32, shape![3]> = x.median(axis![0]);
        assert_eq!(inline![2.0, 7.0, 5.0].top_k(Const::<2>).1, inline![1, 2]);
        assert_eq!(inline![2.0, 7.0, 5.0].top_k(Const::<1>).1, inline![1]);
        let bins: Inline<i64, shape![2]> = x.histogram(0.0..=8.0, Const::<2>);
        assert!(square.trace().item() == 12.0 && steps == inline![[-3.0, 5.0], [6.0, -5.0]]);
        assert!(
            doubled[[1, 2]] == 6.0 && picked[[0, 1]] == 8.0 && sums == inline![[6.0, 9.0, 9.0]]
        );
        assert!(middles == inline![3.0, 4.5, 4.5] && bins == inline![i64: 3, 3]);
        assert!(
            x.roll(1, axis![1]).tril(0).cumprod(axis![0])
                == inline![[6.0, 0.0, 0.0], [18.0, 0.0, 0.0]]
        );
        assert!(
            x.scatter_nd_add([[0]], &picked).scatter_nd_update([[1, 1]], [0.0]).max(..).item()
                == 9.0
        );
        assert!(diagonal.searchsorted(&x, Side::Right).count_nonzero(..).item() == 3);
        assert!(x.is_in(diagonal).count_nonzero(..).item() == 2 && diagonal.std(..).item() == 2.0);
        assert!(tensor_core::meshgrid((&diagonal, &middles))[1][[2, 0]] == 4.5);
    });
    assert_eq!(allocations, 0);
}

#[test]
fn code_that_is_generic_over_sizes_needs_no_bounds() {
    fn off_diagonal<T: Float, const N: usize>(
        x: &Inline<T, shape![N, N]>,
    ) -> Inline<T, shape![N, N]> {
        assert!(x.trace() == x.diag_part().sum(..) && x.tril(-1) + x.triu(0) == *x);
        x - x.diag_part().diag()
    }
    assert_eq!(off_diagonal(&inline![[1.0, 2.0], [3.0, 4.0]]), inline![[0.0, 2.0], [3.0, 0.0]]);
}

#[test]
fn dual_numbers_find_the_slopes_that_a_gradient_does() {
    fn mixed<T: Float>(x: &Tensor<T, shape![4]>) -> Tensor<T, shape![]> {
        let sums = x.cumprod(axis![0]).roll(1, axis![0]).segment_sum([0, 1, 1, 0], Const::<2>);
        x.quantile(0.4, ..) * x.std(..) + sums.diag().trace() * sums.diff(axis![0]).sum(..).atan()
    }
    let x = tensor![f64: 0.5, -2.0, 3.0, 1.5];
    assert_close!(jacobian(&x, mixed), value_and_grad(&x, mixed).1, atol = 1e-12);
}
