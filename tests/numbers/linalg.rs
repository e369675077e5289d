use tensor_core::prelude::*;

use crate::{assert_relative, uniform, vector};

type Matrix<T> = Tensor<T, shape![None, None]>;

fn matrix<T: Float>(rows: usize, columns: usize, at: impl Fn(usize, usize) -> f64) -> Matrix<T> {
    Tensor::from_fn_of(dims![rows, columns], |[i, j]| T::from_f64(at(i, j)))
}

/// Whole numbers from -9 to 9, whose products are exact.
fn whole(seed: u64, rows: usize, columns: usize) -> Matrix<f32> {
    let values = uniform(seed, rows * columns, -9.5, 9.5);
    matrix(rows, columns, |i, j| values[i * columns + j].round())
}

#[test]
fn a_product_of_pivots_or_elements_may_leave_the_range_on_its_way() {
    fn check<T: Float>(sizes: [f64; 4], tolerance: f64) {
        let diagonal = matrix::<T>(4, 4, |i, j| if i == j { sizes[i] } else { 0.0 });
        assert_relative(&diagonal.determinant(), &[1.0], tolerance);
        assert_relative(&vector::<T>(&sizes).prod(..), &[1.0], tolerance);
    }
    check::<f32>([1e-25, 1e-25, 1e25, 1e25], 3e-7);
    check::<f32>([1e25, 1e25, 1e-25, 1e-25], 3e-7);
    check::<f64>([1e-200, 1e-200, 1e200, 1e200], 1e-15);
    check::<f16>([1024.0, 1024.0, 1.0 / 1024.0, 1.0 / 1024.0], 0.0);
    assert_eq!(tensor![1e30, 1e30, 0.0].prod(..).item(), 0.0);
    assert_eq!(tensor![1e30, -1e30].prod(..).item(), f32::NEG_INFINITY);
}

#[test]
fn a_large_orthogonal_matrix_has_a_determinant_of_magnitude_one() {
    // The matrix of the discrete sine transform.
    let angle = std::f64::consts::PI / 351.0;
    let at = |i, j| (((i + 1) * (j + 1)) as f64 * angle).sin() * (2.0f64 / 351.0).sqrt();
    assert_relative(&matrix::<f32>(350, 350, at).determinant().abs(), &[1.0], 1e-4);
}

#[test]
fn rows_and_columns_may_be_in_any_units() {
    let a = tensor![[0.0, 2.0, 1.0], [1.0, 1.0, 3.0], [4.0, 1.0, 2.0]];
    // By cofactors, the determinant is 17.
    let inverse = [-1.0, -3.0, 5.0, 10.0, -4.0, 1.0, -3.0, 8.0, -2.0].map(|x| x / 17.0);
    for units in [tensor![1e-30, 1.0, 1e30], tensor![1e30, 1e-30, 1.0], tensor![1e-10, 1e20, 1e-10]]
    {
        let column = units.expand_dims(axis![1]);
        let (rows, columns) = (&a * &column, &a * &units);
        assert_relative(&rows.determinant(), &[17.0], 1e-6);
        assert_relative(&columns.determinant(), &[17.0], 1e-6);
        assert_relative(&(rows.inverse() * &units), &inverse, 1e-5);
        assert_relative(&(columns.inverse() * &column), &inverse, 1e-5);
    }
    assert_relative(&tensor![[1.0, 1e20], [1.0, 1.0]].solve([1e20, 2.0]), &[1.0, 1.0], 2e-7);
    let huge = tensor![[3e38, 3e38], [-3e38, 3e38]];
    assert_relative(&huge.solve([3e38, 0.0]), &[0.5, 0.5], 2e-7);
}

#[test]
fn a_singular_matrix_is_refused_however_its_rounding_falls() {
    assert!(tensor![[2.0, 2.0], [2.0, 2.0]].try_cholesky().is_err());
    for seed in 0..1500 {
        let n = 2 + seed as usize % 9;
        let (left, right) = (whole(seed, n, n - 1), whole(seed + 5000, n - 1, n));
        let (gram, product) = (left.matmul(left.transpose()), left.matmul(right));
        assert!(
            gram.try_cholesky().is_err() && gram.cast::<f64>().try_cholesky().is_err(),
            "{gram}"
        );
        assert!(product.try_inverse().is_err(), "{product}");
        assert!(product.cast::<f64>().try_inverse().is_err(), "{product}");
    }
}

#[test]
fn a_matrix_that_is_merely_ill_conditioned_is_factored() {
    let hilbert = matrix::<f32>(5, 5, |i, j| 1.0 / (i + j + 1) as f64);
    // The last diagonal elements of the factor and of the inverse are known in closed form.
    assert_relative(&hilbert.cholesky().slice(s![4, 4]), &[1.0 / 210.0], 1e-2);
    assert_relative(&hilbert.inverse().slice(s![4, 4]), &[44100.0], 2e-2);

    let kernel =
        |i: usize, j| (-(i.abs_diff(j) as f64 / 20.0).powi(2)).exp() + 1e-5 * f64::from(i == j);
    let factor = matrix::<f32>(100, 100, kernel).cholesky();
    let error = factor.matmul(factor.transpose()) - matrix::<f32>(100, 100, kernel);
    assert!(error.abs().max(..).item() < 1e-6);
}

#[test]
fn half_precision_is_factored_in_f32() {
    let a = tensor![bf16: [128, 127], [127, 127]];
    assert_eq!(a.determinant(), scalar(bf16::from_f32(127.0)));
    assert_eq!(a.solve(tensor![bf16: 1, 0]), tensor![bf16: 1, -1]);
    assert_relative(&a.cholesky().slice(s![1, 1]), &[(127.0f64 / 128.0).sqrt()], 4e-3);
}

#[test]
fn the_gradient_of_a_determinant_is_its_cofactors_at_any_rank_and_scale() {
    let slopes = |a: &Matrix<f32>| value_and_grad(a, |a| a.determinant()).1;
    for (seed, rank) in (0..20).map(|seed| (seed, 1 + seed as usize % 3)) {
        let a = whole(seed, 3, rank).matmul(whole(seed + 100, rank, 3));
        let at = |i: usize, j: usize| f64::from(a[[i % 3, j % 3]]);
        let cofactor =
            |i, j| at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
        assert_close!(slopes(&a), matrix::<f32>(3, 3, cofactor), rtol = 1e-6, atol = 1e-9);
    }
    for size in [0.0, 1e-25, 1e25] {
        let a = matrix(2, 2, |i, j| if i == j { size } else { 0.0 });
        assert_eq!(slopes(&a), a);
    }
    let batch = tensor![[[1.0, 2.0], [2.0, 4.0]], [[f32::NAN, 0.0], [0.0, 1.0]]];
    let (_, got) = value_and_grad(&batch, |a| a.determinant().slice(s![0]) * 2.0);
    assert_eq!(got, tensor![[[8.0, -4.0], [-4.0, 2.0]], [[0.0, 0.0], [0.0, 0.0]]]);
}

#[test]
fn the_gradient_of_a_product_may_leave_the_range_on_its_way() {
    let (_, got) = value_and_grad(&tensor![1e-30, 1e-30, 1e30, 1e30], |x| x.prod(..));
    assert_close!(got, tensor![1e30, 1e30, 1e-30, 1e-30], rtol = 1e-6, atol = 0.0);

    let x = tensor![f64: [[1e-200, 1e-200], [2.0, 0.0]], [[1e200, 1e200], [3.0, 5.0]]];
    let (_, got) = value_and_grad(&x, |x| x.prod(axis![0, 2]).matmul([1.0, 2.0]));
    let want = tensor![f64: [[1e200, 1e200], [0.0, 60.0]], [[1e-200, 1e-200], [0.0, 0.0]]];
    assert_close!(got, want, rtol = 1e-14, atol = 0.0);
}
