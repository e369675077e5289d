//! Quantiles, deviations and running products.

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, trace};

use crate::assert_refused;

#[test]
fn a_quantile_is_that_of_the_sorted_elements_whether_recorded_or_not() {
    for len in [1usize, 2, 7, 300] {
        let x = Tensor::<f64, _>::random_uniform(&mut Rng::new(3), 0.0..9.0, dims![len, 3]).round();
        let sorted = x.sort(axis![0]);
        for q in [0.0, 0.3, 0.5, 1.0] {
            let at = q * (len - 1) as f64;
            let [low, high] = [at.floor(), at.ceil()].map(|at| sorted.gather(at as i64, axis![0]));
            let expected = &low + (high - &low) * at.fract();
            assert_close!(x.quantile(q, axis![0]), &expected, atol = 1e-14);
            let (total, slopes) = value_and_grad(&x, |x| x.quantile(q, axis![0]).sum(..));
            assert_close!(total, expected.sum(..), atol = 1e-13);
            assert_close!(slopes.sum(axis![0]), [1.0; 3], atol = 1e-15);
        }
    }
}

#[test]
fn quantiles_hold_at_nan_infinity_and_no_elements() {
    let (inf, nan, most) = (f32::INFINITY, f32::NAN, f32::MAX);
    let x = tensor![[1.0, inf], [inf, inf], [-most, most], [most, most], [nan, 1.0]];
    let middles = x.median(axis![1].keep());
    assert_eq!(middles.slice(s![:4]), tensor![[inf], [inf], [0.0], [most]]);
    assert!(middles[[4, 0]].is_nan() && x.slice(s![:0]).median(..).item().is_nan());
    assert_eq!(x.quantile(0.0, axis![1])[0], 1.0);
    assert_eq!(tensor![f16: 60000.0, 64000.0].median(..).item(), f16::from_f32(62000.0));
    let message = "quantile: the fraction must be from 0 to 1";
    assert_refused(x.try_quantile(f64::NAN, ..), ErrorKind::Value, message);
}

#[test]
fn a_traced_median_holds_at_other_sizes() {
    let vector = |x: &[f32]| x.to_vec().into_tensor();
    let graph = trace(&vector(&[1.0, 2.0]), |x| x.median(..)).unwrap();
    let found = graph.run([("input", vector(&[9.0, f32::INFINITY, 4.0]))]).unwrap();
    assert_eq!(found["output"], scalar(9.0f32).into());
}

#[test]
fn a_deviation_is_finite_and_not_zero_wherever_it_fits() {
    assert_close!(
        tensor![[-3e30, 3e30], [-3e-30, 3e-30]].std(axis![1]).log10(),
        [30.4771, -29.5229],
        atol = 1e-3
    );
    assert_eq!(tensor![f16: 0.0, 2000.0].std(..).item(), f16::from_f32(1000.0));
    assert_eq!(value_and_grad(&tensor![2.0, 2.0], |x| x.std(..)).1, tensor![0.0, 0.0]);
}

#[test]
fn running_products_wrap_integers_and_widen_halves() {
    assert_eq!(tensor![u8: 16, 17, 2].cumprod(axis![0]), tensor![u8: 16, 16, 32]);
    assert_eq!(tensor![f16: 512.0, 512.0, 0.125].cumprod(axis![0])[2], f16::from_f32(32768.0));
    assert!(tensor![0.0, f32::INFINITY].cumprod(axis![0])[1].is_nan());
    assert!(Tensor::<f32, shape![2, 0]>::zeros().cumprod(axis![1]).is_empty());
}
