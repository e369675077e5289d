use tensor_core::prelude::*;

use crate::{any, counting, message};

#[track_caller]
fn assert_near<S: Shape>(found: Tensor<f64, S>, expected: Tensor<f64, S>) {
    assert!((&found - &expected).abs().max(..).item() < 1e-12, "{found:?} is not {expected:?}");
}

#[test]
fn a_zero_on_the_diagonal_is_pivoted_away() {
    let a = tensor![f64: [0, 2, 1], [1, 0, 3], [4, 1, 0]];
    // By cofactors: -2 * (0 - 12) + 1 * (1 - 0).
    assert_near(a.determinant(), scalar(25.0));
    assert_near(a.inverse() * 25.0, tensor![f64: [-3, 1, 6], [12, -4, 1], [1, 8, -2]]);
    assert_near(a.solve([7.0, 10.0, 6.0]), tensor![f64: 1, 2, 3]);
    assert_eq!(inline![[0.0, 1.0], [1.0, 0.0]].determinant().item(), -1.0);
}

#[test]
fn each_matrix_of_a_batch_is_taken_by_itself() {
    let x = counting::<shape![2, 4, 4]>().cast::<f64>().sin();
    let ridge = tensor![f64: [1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 4]];
    let a = x.matmul(x.matrix_transpose()) + ridge;
    let l = a.cholesky();
    assert_eq!(l[[1, 0, 3]], 0.0);
    assert_near(l.matmul(l.matrix_transpose()), a.clone());
    assert_near(a.matmul(a.solve(x.matrix_transpose())), x.matrix_transpose());
    assert_near(any(&a).inverse().matmul(a.matmul(&x)), any(&x));
    assert_near(l.determinant() * l.determinant() / a.determinant(), tensor![f64: 1, 1]);
}

#[test]
fn singular_means_cancellation_and_not_small_entries() {
    let dependent = inline![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]];
    assert_eq!(message(dependent.try_inverse()), "inverse: the matrix is singular");
    assert!(Inline::<f32, shape![2, 2]>::zeros().try_solve([1.0, 1.0]).is_err());
    assert_eq!(Inline::<f32, shape![2, 2]>::zeros().determinant().item(), 0.0);
    let tiny = 2.0_f32.powi(-40);
    assert_eq!(inline![[1.0, 1.0], [tiny, 2.0 * tiny]].solve([3.0, 5.0 * tiny]), inline![1.0, 2.0]);
    assert!(inline![[1.0, 2.0], [2.0, 1.0]].try_cholesky().is_err());
}

#[test]
fn run_time_shapes_are_checked() {
    let wide = any(&Tensor::<f32, shape![2, 3]>::ones());
    assert!(wide.try_determinant().is_err());
    assert!(tensor![[1.0]].try_solve(&wide).is_err());
    assert_eq!(Tensor::<f32, shape![2, 0, 0]>::zeros().determinant(), tensor![1.0, 1.0]);
}

#[test]
fn quantising_rounds_to_even_and_saturates() {
    let q = inline![0.25, 0.75, -1.0, 100.0, -100.0].quantize(0.5, 3);
    assert_eq!(q, inline![i8: 3, 5, 1, 127, -128]);
    assert_eq!(q.dequantize(0.5, 3), inline![0.0, 1.0, -1.0, 62.0, -65.5]);
}

#[test]
fn a_widening_product_equals_that_of_the_widened_operands() {
    let a = (counting::<shape![5, 40]>() * 37).cast::<i8>();
    let expected = a.cast::<i32>().matmul(a.cast::<i32>().transpose());
    assert_eq!(a.widening_matmul(a.transpose()), expected);
    assert_eq!(any(&a).widening_matmul(a.transpose()), any(&expected));
}

#[test]
fn a_two_by_two_inverse_survives_a_determinant_out_of_range() {
    // [[3, 1], [4, 2]] has determinant 2. Powers of two scale it and its inverse exactly.
    for scale in [1.0, 2.0_f32.powi(-80), 2.0_f32.powi(80)] {
        let inverse = (inline![[3.0, 4.0], [1.0, 2.0]] * scale).transpose().inverse() * scale;
        assert_eq!(inverse, inline![[1.0, -0.5], [-2.0, 1.5]]);
    }
    assert!(inline![[0.1, 0.3], [0.3, 0.9]].try_inverse().is_err());
}
