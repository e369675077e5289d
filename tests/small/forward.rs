use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

type Vector<T, const N: usize> = Inline<T, shape![N]>;

fn range_and_bearing<T: Float>(x: &Inline<T, shape![4]>) -> Inline<T, shape![2]> {
    inline![x[0].hypot(x[1]), x[1].atan2(x[0])]
}

fn rosenbrock<T: Float>(x: &Vector<T, 2>) -> T {
    (T::ONE - x[0]).powi(2) + T::from_f64(100.0) * (x[1] - x[0] * x[0]).powf(T::from_f64(2.0))
}

/// Holds the Jacobian of a generic function of three inputs to central differences.
macro_rules! assert_matches_differences {
    ($f:ident, $at:expr) => {{
        let (x, h): (Vector<f64, 3>, f64) = ($at, 1e-6);
        let (y, slopes) = value_and_jacobian(&x, $f);
        assert_close!(y, $f(&x));
        for (i, step) in crate::Matrix::<f64, 3, 3>::eye().axis_iter(axis![0]).enumerate() {
            let change = ($f(&(x + step * h)) - $f(&(x - step * h))) / (2.0 * h);
            assert_close!(slopes.slice(s![..., i]), change, rtol = 1e-6, atol = 1e-7);
        }
    }};
}

#[test]
fn a_static_jacobian_and_hessian_allocate_nothing() {
    let (j, allocations) = count(|| jacobian(&inline![3.0, 4.0, 9.0, 9.0], range_and_bearing));
    let _: Inline<f32, shape![2, 4]> = j;
    assert_close!(j, [[0.6, 0.8, 0.0, 0.0], [-0.16, 0.12, 0.0, 0.0]]);
    let (h, more) = count(|| hessian(&inline![f64: 1, 1], rosenbrock));
    assert_eq!((h, allocations + more), (inline![f64: [802, -400], [-400, 200]], 0));
}

#[test]
fn scalar_code_matches_finite_differences() {
    fn f<T: Float>(x: &Vector<T, 3>) -> Vector<T, 7> {
        let [a, b, c] = x.into_array();
        inline![
            a.sin() * b.cos() / c.tan(),
            a.asin() + b.acos() * c.atan(),
            a.sinh() * b.cosh() - c.tanh() + a.asinh() * c.acosh() + b.atanh(),
            a.exp() * c.ln() + b.exp_m1() * a.ln_1p() + c.log2() * a.log10() + b.exp2(),
            c.powf(a) + b.powi(-3) + b.cbrt() * c.sqrt() + a.recip(),
            b.abs() * a.max(c) + a.min(b) + c.fract() + a.copysign(b) + c.floor(),
            -c % a + b.rem_euclid(a) + a.mul_add(b, c)
        ]
    }
    assert_matches_differences!(f, inline![f64: 0.3, -0.7, 1.9]);
}

#[test]
fn tensor_code_matches_finite_differences() {
    fn f<T: Float>(x: &Vector<T, 3>) -> Vector<T, 3> {
        let m = x.outer(x.gelu()) + crate::Matrix::<T, 3, 3>::eye() * T::from_f64(3.0);
        let spread = m.matmul(m.transpose());
        let solved =
            m.solve(x.softmax(axis![0])) * m.determinant() + spread.cholesky().sum(axis![0]);
        let large =
            x.to_tensor().tile(dims![40]).cast::<T>().softplus().sort(axis![0]).cumsum(axis![0]);
        solved * x.norm(..) + x.variance(..) + x.max(..) * x.prod(..) + large.mean(..).item()
    }
    assert_matches_differences!(f, inline![f64: 0.3, -0.7, 1.9]);
    assert_matches_differences!(f, inline![f64: 0.0, 0.5, -1.0]);
}

#[test]
fn factors_and_exponentials_match_finite_differences() {
    fn f<T: Float>(x: &Vector<T, 3>) -> Vector<T, 3> {
        let m = x.outer(x.sin()) + x.cos().diag();
        let (q, r) = m.qr();
        let (tall, _) = m.block::<3, 2>(0, 0).qr();
        q.matmul(x) + r.sum(axis![0]) + tall.sum(axis![1]) + m.expm().matmul(x) + m.lu().solve(x)
    }
    assert_matches_differences!(f, inline![f64: 0.3, -0.7, 1.9]);
    // The matrix is the identity, whose elements off the diagonal have slopes but no size.
    assert_matches_differences!(f, inline![f64: 0, 0, 0]);
    let turn = |x: &Vector<Dual<f64, 1>, 1>| (inline![f64: [0, -1], [1, 0]].cast() * x[0]).expm();
    assert_close!(jacobian(&inline![f64: 0], turn).squeeze(axis![2]), [[0.0, -1.0], [1.0, 0.0]]);
}

#[test]
fn a_singular_matrix_has_its_cofactors_as_slopes() {
    assert_eq!(
        jacobian(&inline![f64: [0, 1], [0, 2]], |a| a.determinant()),
        inline![f64: [2, 0], [-1, 0]]
    );
    let slopes = jacobian(&inline![f64: [1, 2, 3], [2, 4, 5], [3, 6, 7]], |a| a.determinant());
    assert_close!(slopes, inline![f64: [-2, 1, 0], [4, -2, 0], [-2, 1, 0]]);
    let found =
        hessian(&inline![f64: 0, 0], |x| inline![[x[0], x[1]], [x[1], -x[0]]].determinant());
    assert_eq!(found, inline![f64: [-2, 0], [0, -2]]);
}

#[test]
fn smooth_functions_have_their_derivatives_where_their_steps_have_kinks() {
    let (zeros, halves) = (inline![f64: 0, 0], inline![f64: [0.5, -0.5], [-0.5, 0.5]]);
    assert_close!(jacobian(&zeros, |x| x.log_softmax(axis![0])), halves);
    assert_close!(
        jacobian(&zeros, |x| x.outer(x.ones_like()).log_softmax(axis![0]).mean(axis![1])),
        halves
    );
    assert_close!(hessian(&zeros, |x| x.log_softmax(axis![0])[0]), halves * -0.5);
    let own = 0.5 + 2f64.ln();
    assert_close!(hessian(&zeros, |x| x.softplus().sum(..).square()), [[own, 0.5], [0.5, own]]);
}

#[test]
fn literals_stand_on_either_side_in_a_closure() {
    let at = inline![1.0, 1.0];
    let found = hessian(&at, |x| (1.0 - x[0]).powi(2) + 100.0 * (x[1] - x[0] * x[0]).powi(2) / 1.0);
    assert_eq!(found, inline![[802.0, -400.0], [-400.0, 200.0]]);
    assert_eq!(
        jacobian(&at, |x| x * Dual::from_f64(2.0) + 4.0 / x[0]),
        inline![[-2.0, 0.0], [-4.0, 2.0]]
    );
}

#[test]
fn lengths_and_angles_have_slopes_at_any_scale() {
    for scale in [1e-30, 1e-8, 1.0, 1e8, 1e30] {
        let j = jacobian(&(inline![3.0, 4.0, 0.0, 0.0] * scale), range_and_bearing);
        assert_close!(j.block::<2, 2>(0, 0).scale_rows([1.0, scale]), [[0.6, 0.8], [-0.16, 0.12]]);
    }
}

#[test]
fn a_matrix_norm_has_slopes_unless_it_needs_singular_values() {
    use tensor_core::MatrixNorm::{Frobenius, Spectral};
    let slopes = jacobian(&inline![3.0, 4.0], |x| {
        assert!(x.diag().try_matrix_norm(Spectral).is_err());
        x.diag().matrix_norm(Frobenius)
    });
    assert_close!(slopes, [0.6, 0.8]);
}

#[test]
fn generated_numbers_follow_their_bounds() {
    let ends = inline![f64: 1, 3];
    let spaced = jacobian(&ends, |x| Inline::linspace(x[0], x[1], Const::<5>));
    assert_eq!(spaced, inline![f64: [1, 0], [0.75, 0.25], [0.5, 0.5], [0.25, 0.75], [0, 1]]);
    let stepped = jacobian(&ends, |x| Tensor::range_by(x[0], x[1] * x[1], x[1]));
    assert_eq!(stepped, tensor![f64: [1, 0], [1, 1], [1, 2]]);
    // A draw is linear in its bounds.
    let draw = |x: &Vector<_, 2>| Inline::random_uniform(&mut Rng::new(1), x[0]..x[1], dims![4]);
    let (drawn, slopes) = value_and_jacobian(&ends, draw);
    assert_close!(slopes.matmul(ends), drawn, atol = 1e-12);
}

#[test]
fn slopes_at_kinks_are_those_of_a_gradient() {
    let at = inline![f64: 0];
    let slopes = jacobian(&at, |x| [x.relu(), x.silu(), x.softplus(), x.abs()].map(|y| y[0]));
    assert_eq!(slopes, inline![f64: [0], [0.5], [0.5], [0]]);
    // An infinite slope stays with its own input.
    assert_eq!(
        jacobian(&inline![0.0, 4.0], |x| x.sqrt()),
        inline![[f32::INFINITY, 0.0], [0.0, 0.25]]
    );
    assert_eq!(hessian(&at, |x| x.square().sum(..) + x[0].cos()), inline![f64: [1]]);
}

#[test]
fn a_result_may_have_a_run_time_length() {
    fn line<T: Float>(p: &Tensor<T, shape![2]>, times: &[f64]) -> Tensor<T, shape![None]> {
        times.into_tensor().cast::<T>() * p[0] + p[1].exp()
    }
    for len in [0, 8000] {
        let times = Vec::from_iter((0..len).map(f64::from));
        let j: Tensor<f64, shape![None, 2]> = jacobian(&tensor![f64: 5, 0], |p| line(p, &times));
        assert_eq!(j.to_vec(), Vec::from_iter(times.iter().flat_map(|&t| [t, 1.0])));
    }
}

#[test]
fn the_axes_are_those_of_the_result_and_then_of_the_input() {
    let a = inline![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let j: Inline<f32, shape![3, 2, 2, 3]> =
        jacobian(&a.transpose().transpose(), |a| a.transpose().square());
    assert_eq!((j[[2, 1, 1, 2]], j[[0, 1, 1, 0]], j.sum(..).item()), (12.0, 8.0, 42.0));
    assert_eq!(jacobian(&scalar(f16::ONE), |x| [x[[]] * f16::from_f32(3.0)]), inline![f16: 3]);
}

#[test]
fn jacobians_nest_without_confusing_their_inputs() {
    fn slope_of_product<T: Float>(x: &Vector<T, 1>) -> Vector<T, 1> {
        jacobian(&inline![T: T::ONE], |y| (x.square().cast::<Dual<T, 1>>() * y).sum(..))
    }
    assert_eq!(jacobian(&inline![3.0], slope_of_product), inline![[6.0]]);
}

#[test]
fn dual_numbers_print_their_values() {
    let _ = jacobian(&inline![1.5, 2.0], |x| {
        assert_eq!(format!("{} {:?}", x[0], x[0]), "1.5 1.5 [1.0, 0.0]");
        assert!(x.to_string().contains("[1.5 2. ]"), "{x}");
        *x
    });
}
