use tensor_core::prelude::*;
use tensor_core::{Complex, Scan, assert_close};

#[test]
fn clip_passes_nan_and_lets_the_minimum_win() {
    fn unit<T: Float, S: Shape, K: Storage>(x: &TensorBase<T, S, K>) -> TensorBase<T, S, K::Owned> {
        x.clip(T::ZERO, T::ONE)
    }
    assert_eq!(unit(&inline![-1.0, 0.5, 2.0]), inline![0.0, 0.5, 1.0]);
    assert!(unit(&scalar(f32::NAN)).item().is_nan());
    assert_eq!(tensor![[1, 5], [3, 9]].clip([4, 0], 2), tensor![[4, 2], [4, 2]]);
    assert!(Tensor::from(vec![1]).try_clip(vec![0, 0], 2).is_err());
}

#[test]
fn true_division_has_tensorflows_types() {
    assert_eq!(tensor![i16: 1, -1].true_div(0), tensor![f32::INFINITY, f32::NEG_INFINITY]);
    assert_eq!(tensor![u32: 1].true_div([2, 4]), tensor![f64: 0.5, 0.25]);
    assert_eq!(tensor![f16: 3].true_div(tensor![f16: 2]), tensor![f16: 1.5]);
}

#[test]
fn an_outer_product_never_stretches_a_length_of_one() {
    let product: Inline<i32, shape![2, 1]> = inline![2, 3].outer([10]);
    assert_eq!(product, inline![[20], [30]]);
    assert!(tensor![[1]].into_shape::<AnyShape>().try_outer([1]).is_err());
}

#[test]
fn moments_of_halves_do_not_overflow_and_those_of_complex_numbers_are_real() {
    assert_eq!(tensor![f16: 300, 400].norm(..).item(), f16::from_f32(500.0));
    assert_eq!(tensor![f16: 400, 0, 0, 0].variance(..).item(), f16::from_f32(30000.0));
    let z = tensor![Complex<f64>: (3.0, 4.0), (-3.0, -4.0)];
    assert_close!(z.variance(axis![0].keep()), [25.0]);
    assert_close!(z.norm(..), 50.0_f64.sqrt());
    assert_eq!(inline![[1.0, 2.0], [5.0, 2.0]].variance(axis![0]), inline![4.0, 0.0]);
}

#[test]
fn layer_norm_follows_its_formula_on_strided_operands() {
    fn plain<S: Shape>(x: &Tensor<f64, S>, gain: &Tensor<f64, S::Row>) -> Tensor<f64, S> {
        x.layer_norm(gain, gain, 1e-3)
    }
    let x = Tensor::<f64, shape![37, 3]>::from_fn(|[i, j]| ((i * 3 + j) as f64).sin()).transpose();
    let gain = Tensor::<f64, shape![37]>::counting(-1.0, 0.1).slice(s![::-1]);
    let rows = axis![-1].keep();
    let expected = (&x - x.mean(rows)) / (x.variance(rows) + 1e-3).sqrt() * &gain + &gain;
    assert_close!(plain(&x, &gain), expected);
    assert!(x.try_layer_norm(vec![1.0], &gain, 1e-3).is_err());
}

#[test]
fn cumsum_runs_along_any_axis() {
    let x = tensor![[1, 2], [3, 4], [5, 6]];
    assert_eq!(x.cumsum(axis![0]), tensor![[1, 2], [4, 6], [9, 12]]);
    let back = Scan { reverse: true, ..Scan::default() };
    assert_eq!(x.transpose().cumsum_with(back, axis![-1]), tensor![[9, 8, 5], [12, 10, 6]]);
}

#[test]
fn an_infinity_is_close_only_to_itself() {
    let infinity = scalar(f32::INFINITY);
    assert!(infinity.all_close(f32::INFINITY, 0.0, 0.0));
    assert!(!scalar(1.0_f32).all_close(&infinity, 0.1, 0.1));
    assert!(!scalar(f32::NAN).all_close(f32::NAN, 0.1, 0.1));
    assert!(!tensor![1.0].all_close(vec![1.0, 1.0], 0.1, 0.1));
    assert!(!scalar(i64::MAX).all_close(i64::MAX - 1, 0.0, 0.0));
}

#[test]
#[should_panic = "1 of 4 elements differ by more than 1e-5 + 1e-2 * |right|, the first at [1, 0]: 3 and 3.5"]
fn a_failed_assertion_says_where() {
    assert_close!(tensor![[1.0, 2.0], [3.0, 4.0]], [[1.0, 2.01], [3.5, 4.0]], rtol = 0.01);
}
