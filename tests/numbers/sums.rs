use tensor_core::Complex;
use tensor_core::prelude::*;

use crate::{Vector, assert_relative, vector};

/// Added one by one in f32, this many tenths are off by 1.4e-4 of their sum.
const MANY: usize = 100_000;
const TOTAL: f64 = 10_000.0;

fn tenths(count: usize) -> Vector<f32> {
    Tensor::full_of(0.1, dims![count])
}

#[test]
fn a_running_sum_does_not_drift() {
    assert_eq!(tenths(1_000_000).cumsum(axis![0])[[999_999]], 100_000.0);
    let columns = tenths(2 * MANY).reshape(dims![-1, 2]).cumsum(axis![0]);
    assert_relative(&columns.slice(s![-1]), &[TOTAL; 2], 1e-7);
    assert_eq!(vector::<f64>(&vec![0.1; MANY]).cumsum(axis![0])[[MANY - 1]], TOTAL);
    let complex = Tensor::full_of(Complex::new(0.1f32, -0.1), dims![MANY]).cumsum(axis![0]);
    assert_eq!(complex[[MANY - 1]], Complex::new(1e4, -1e4));
    let infinite = [1.0, f64::INFINITY, f64::INFINITY];
    assert_relative(&tensor![f64: 1.0, f64::INFINITY, 1.0].cumsum(axis![0]), &infinite, 0.0);
}

#[test]
fn the_mean_of_a_large_window_does_not_drift() {
    let image = Tensor::<f32, shape![1, 300, 300, 2]>::full(0.1);
    assert_relative(&image.avg_pool2d(dims![300, 300], VALID), &[0.1; 2], 1e-6);
}

#[test]
fn sparse_and_ragged_sums_do_not_drift() {
    let row = Sparse::from_dense(tenths(MANY).reshape(dims![1, -1]));
    assert_relative(&row.sum(axis![1]), &[TOTAL], 1e-5);
    let ragged = Ragged::from_row_lengths(tenths(MANY), [MANY as i64]).unwrap();
    assert_relative(&ragged.mean(axis![1]), &[0.1], 1e-5);
}

#[test]
fn sparse_products_and_their_gradients_do_not_drift() {
    let row = Sparse::from_dense(tenths(MANY).reshape(dims![1, -1]));
    assert_relative(&row.matmul(Tensor::<f32, _>::ones_of(dims![MANY])), &[TOTAL], 1e-6);
    assert_relative(&row.matmul(Tensor::<f32, _>::ones_of(dims![MANY, 2])), &[TOTAL; 2], 1e-6);

    let column = Sparse::from_dense(tenths(MANY).reshape(dims![-1, 1]));
    let (_, gradient) = value_and_grad(&tensor![1.0], |x| column.matmul(x).sum(..));
    assert_relative(&gradient, &[TOTAL], 1e-6);
    let dense = tenths(MANY).reshape(dims![1, -1]);
    let (_, gradient) =
        value_and_grad(&tensor![[1.0]], |x| Sparse::from_dense(x).matmul(&dense).sum(..));
    assert_relative(&gradient, &[TOTAL], 1e-6);
}

#[test]
fn the_gradient_of_a_row_gathered_many_times_does_not_drift() {
    let indices =
        Tensor::from_fn_of(dims![2 * MANY + 1], |[i]| if i == 7 { 1 } else { i as i32 % 2 * 2 });
    let table = Tensor::<f32, shape![4, 2]>::zeros();
    let (_, gradient) = value_and_grad(&table, |x| (x.gather(&indices, axis![0]) * 0.1).sum(..));
    let rows = [TOTAL + 0.1, 0.1, TOTAL - 0.1, 0.0];
    assert_relative(&gradient, rows.map(|x| [x; 2]).as_flattened(), 1e-6);
}

#[test]
fn the_gradients_of_operations_on_images_do_not_drift() {
    let image = Tensor::<f32, shape![1, 250, 400, 1]>::full(0.1);
    let one = Tensor::<f32, shape![1, 1, 1, 1]>::ones();
    let (_, gradient) = value_and_grad(&one, |w| image.depthwise_conv2d(w, VALID).sum(..));
    assert_relative(&gradient, &[TOTAL], 1e-6);
    let (_, gradient) = value_and_grad(&one, |w| image.conv2d(w, VALID).sum(..));
    assert_relative(&gradient, &[TOTAL], 1e-5);
    let (_, gradient) = value_and_grad(&one, |x| (x.resize(dims![250, 400]) * &image).sum(..));
    assert_relative(&gradient, &[TOTAL], 1e-6);
}

#[test]
fn a_dense_product_does_not_drift() {
    let count = 1_000_003;
    let ones = Tensor::<f32, _>::ones_of(dims![count]);
    assert_relative(&tenths(count).matmul(&ones), &[100_000.3], 1e-5);
    assert_relative(&ones.cast::<bf16>().matmul(ones.cast::<bf16>()), &[1e6], 4e-3);

    // Whole numbers, so that each element shows that it has its own terms.
    let a = Tensor::from_fn_of(dims![2, 20_001, 3], |[n, k, i]| ((n + k * i) % 7) as i32);
    let b = Tensor::from_fn_of(dims![20_001, 2], |[k, j]| ((k + j) % 5) as i32).reverse(axis![0]);
    let product = a.cast::<f32>().matrix_transpose().matmul(b.cast::<f32>().reverse(axis![0]));
    assert_eq!(product.cast::<i32>(), a.matrix_transpose().matmul(b.reverse(axis![0])));
}

#[test]
fn a_norm_and_its_gradient_hold_over_the_whole_range() {
    fn check<T: Float>(units: [f64; 4], tolerance: f64) {
        let rows =
            vector::<T>(units.map(|x| [3.0 * x, -4.0 * x]).as_flattened()).reshape(dims![4, 2]);
        let norms = units.map(|x| 5.0 * x);
        assert_relative(&rows.norm(axis![1]), &norms, tolerance);
        let (_, gradient) = value_and_grad(&rows, |x| x.norm(axis![1]).sum(..));
        assert_relative(&gradient, [[0.6, -0.8]; 4].as_flattened(), tolerance);
    }
    check::<f32>([1e19, 1e-24, 1.0, 6e37], 3e-7);
    check::<f32>([2f64.powi(-149), 1e-38, 1e-10, 1e10], 3e-7);
    check::<f64>([1e200, 1e-200, 5e-324, 3e307], 5e-16);
    check::<bf16>([2f64.powi(100), 2f64.powi(-100), 1.0, 2.0], 4e-3);
    assert_relative(&tensor![Complex<f32>: (3e19, 0.0), (0.0, 4e19)].norm(..), &[5e19], 3e-7);
    assert_eq!(tensor![f32::INFINITY, 1.0].norm(..).item(), f32::INFINITY);
    assert!(tensor![f32::NAN, 1.0].norm(..).item().is_nan());
    assert_eq!(vector::<f32>(&[]).norm(..).item(), 0.0);
}

#[test]
fn a_variance_survives_large_squares_and_a_rounded_mean() {
    assert_relative(&tensor![2e19, -2e19, 0.0, 0.0].variance(..), &[2e38], 5e-7);
    assert_eq!(tensor![16_777_216.0, 16_777_218.0].variance(..).item(), 1.0);
}

#[test]
fn a_layer_norm_survives_large_squares() {
    let x = tensor![[3e19, -3e19], [3e38, 2e38], [1.0, -1.0]];
    let normalized = |x: &Tensor<f32, shape![3, 2]>| x.layer_norm([1.0, 1.0], [0.0, 0.0], 3.0);
    let expected = [1.0, -1.0, 1.0, -1.0, 0.5, -0.5];
    assert_relative(&normalized(&x), &expected, 1e-6);
    let (sum, _) = value_and_grad(&x, |x| normalized(x).abs().sum(..));
    assert_relative(&sum, &[5.0], 1e-6);
}

#[test]
fn a_mean_of_long_integers_is_exact_though_its_sum_wraps() {
    let now = 1_700_000_000_000_000_000_i64;
    let times = tensor![i64: 0, 1, 2, 3, 4, 8] + now;
    assert_eq!(times.mean(..).item(), now + 3);
    assert_eq!((-&times).mean(..).item(), -now - 3);
    let columns = tensor![i64: [i64::MAX, i64::MIN, -7], [i64::MAX - 1, i64::MIN, 0]];
    assert_eq!(columns.mean(axis![0]), tensor![i64: i64::MAX - 1, i64::MIN, -3]);
    assert_eq!(tensor![u64: u64::MAX, u64::MAX - 2].mean(..).item(), u64::MAX - 1);
}

#[test]
fn a_mean_is_finite_though_its_sum_overflows() {
    #[function]
    fn fused(x: &Tensor<f32, shape![None, None]>) -> Tensor<f32, shape![None, None]> {
        x - x.mean(axis![1].keep())
    }

    assert_eq!(tensor![3e38, 3e38].mean(..).item(), 3e38);
    let image = tensor![[3e38, 1e-30], [3e38, 3e-30]].reshape(dims![1, 1, 2, 2]);
    assert_relative(&image.avg_pool2d(dims![1, 2], VALID), &[3e38, 2e-30], 1e-6);
    assert_eq!(tensor![3e38, 3e38].variance(..).item(), 0.0);
    assert_eq!(tensor![f64: 1e308, 1e308, -1e308, -1e308].mean(..).item(), 0.0);
    assert_eq!(tensor![f32::INFINITY, 1.0].mean(..).item(), f32::INFINITY);
    assert!(tensor![f32::INFINITY, f32::NEG_INFINITY].mean(..).item().is_nan());

    let (height, width) = (64, 1100);
    let column = |j: usize| if j % 3 == 1 { 2f32.powi(126) } else { j as f32 };
    let x: Tensor<f32, shape![None, None]> =
        Tensor::from_fn_of(dims![height, width], |[_, j]| column(j));
    let rows = Tensor::from_vec(x.transpose().to_vec(), dims![width, height]).unwrap();
    let want: Vec<f32> = (0..width).map(column).collect();
    assert_eq!(x.mean(axis![0]).to_vec(), want);
    assert_eq!(x.slice(s![::-1, ::2]).mean(axis![0])[2], column(4));
    assert_eq!(rows.mean(axis![1]).to_vec(), want);
    assert_eq!(fused(&rows), rows.zeros_like());
}

#[test]
fn logsumexp_keeps_terms_far_below_the_largest() {
    let inf = f32::INFINITY;
    let x = tensor![[0.0, -20.0], [0.0, 0.0], [-inf, -inf], [inf, 0.0]].logsumexp(axis![1]);
    assert_close!(x.slice(s![:2]), tensor![(-20f32).exp(), 2f32.ln()], rtol = 1e-6, atol = 0.0);
    assert_eq!([x[2], x[3]], [-inf, inf]);
}
