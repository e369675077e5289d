//! Gradients of gradients.

use tensor_core::prelude::*;
use tensor_core::{Variable, custom_gradient};

type Scalar = Tensor<f64, shape![]>;

fn slope(x: &Scalar, f: &dyn Fn(&Scalar) -> Scalar) -> Scalar {
    value_and_grad(x, f).1
}

#[test]
fn gradients_nest_to_any_order() {
    fn derivative(order: usize, x: &Scalar) -> Scalar {
        if order == 0 { (x * 2.0).sin() } else { slope(x, &|x| derivative(order - 1, x)) }
    }
    let (sin, cos) = 0.6f64.sin_cos();
    for (order, want) in
        [sin, 2.0 * cos, -4.0 * sin, -8.0 * cos, 16.0 * sin].into_iter().enumerate()
    {
        assert_close!(derivative(order, &scalar(0.3)), want, atol = 1e-12);
    }
}

#[test]
fn an_inner_gradient_tells_its_own_parameter_from_the_outer_one() {
    // d/dx (x * d/dy (x + y)) is 1, and d/dx (x * d/dy (x * y)) at y = x is 2x.
    assert_eq!(slope(&scalar(3.0), &|x| x * slope(x, &|y| x + y)).item(), 1.0);
    assert_eq!(slope(&scalar(3.0), &|x| x * slope(x, &|y| x * y)).item(), 6.0);
}

#[test]
fn the_inner_value_is_differentiated_too() {
    let both = |x: &Scalar| {
        let (value, slope) = value_and_grad(x, |x| x.pow(3.0));
        value + slope
    };
    assert_eq!(slope(&scalar(2.0), &both).item(), 12.0 + 12.0);
}

#[test]
fn a_linear_function_has_a_second_derivative_of_zero() {
    assert_eq!(slope(&scalar(2.0), &|x| slope(x, &|x| x * 5.0)).item(), 0.0);
}

#[test]
fn stop_gradient_stops_every_order() {
    let f = |x: &Scalar| x.stop_gradient() * x.square();
    assert_eq!(slope(&scalar(3.0), &|x| slope(x, &f)).item(), 6.0);
}

#[test]
fn second_derivatives_come_back_in_half_precision_and_through_variables() {
    let x = (tensor![f16: 1.0, 2.0], Variable::new(scalar(3.0f32)));
    let (_, (dx, dk)) = value_and_grad(&x, |x| {
        let (_, (dx, _)) = value_and_grad(x, |(x, k)| (x.cast::<f32>().square() * k).sum(..));
        dx.cast::<f32>().square().sum(..)
    });
    // The outer loss is 4 k² Σx².
    assert_eq!((dx, dk.read().item()), (tensor![f16: 72.0, 144.0], 120.0));
}

#[test]
fn a_second_gradient_through_a_custom_one_is_refused() {
    let square = |x: &Scalar| {
        custom_gradient(x, |x| {
            let x = x.clone();
            (x.square(), move |g| g * &x * 2.0)
        })
    };
    let error = try_value_and_grad(&scalar(3.0), |x| slope(x, &square) + x).unwrap_err();
    assert!(
        error.to_string().contains("that a `custom_gradient` gives has no gradient"),
        "{error}"
    );
}

#[test]
fn a_read_inside_the_inner_function_spoils_the_outer_gradient() {
    let error = try_value_and_grad(&scalar(3.0), |x| x + slope(&scalar(1.0), &|y| y * x.item()));
    assert!(error.unwrap_err().to_string().contains("`item`"));
}

#[test]
fn linear_algebra_has_the_gradients_of_its_closed_forms() {
    let a = tensor![f64: [4.0, 1.0], [2.0, 3.0]];
    assert_close!(
        value_and_grad(&a, |a| a.determinant()).1,
        [[3.0, -2.0], [-1.0, 4.0]],
        atol = 1e-12
    );
    // The first element of the inverse is d / (ad - bc).
    let corner = value_and_grad(&a, |a| a.inverse().slice(s![0, 0])).1;
    assert_close!(corner, [[-0.09, 0.06], [0.03, -0.02]], atol = 1e-12);
    assert_close!(value_and_grad(&a, |a| a.solve([1.0, 0.0]).slice(s![0])).1, corner, atol = 1e-12);
    // The factor's last element is sqrt(d - c² / a), and b is never read.
    let last = value_and_grad(&a, |a| a.cholesky().slice(s![1, 1])).1 * 8f64.sqrt();
    assert_close!(last, [[0.25, 0.0], [-1.0, 1.0]], atol = 1e-12);
}
