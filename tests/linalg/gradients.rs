use tensor_core::{MatrixNorm, Triangle, jacobian, trace};

use crate::*;

type Loss = fn(&Matrix<f64>) -> Tensor<f64, ()>;

fn gram(a: &Matrix<f64>) -> Matrix<f64> {
    a.transpose().matmul(a)
}

/// Each takes any matrix with independent columns.
const LOSSES: [Loss; 14] = [
    |a| a.qr().0.sin().sum(..) + a.qr().1.sin().sum(..),
    |a| a.svd().0.sin().sum(..) + a.svd().2.sin().sum(..),
    |a| a.svdvals().sin().sum(..),
    |a| gram(a).eigh().1.sin().sum(..) + gram(a).eigvalsh().sin().sum(..),
    |a| a.pinv().sin().sum(..),
    |a| a.lstsq(a.cos()).sin().sum(..),
    |a| a.transpose().lstsq(gram(a).cos()).sin().sum(..),
    |a| gram(a).slogdet().1,
    |a| (-gram(a)).expm().sum(..),
    |a| gram(a).lu().solve(a.transpose()).sin().sum(..),
    |a| gram(a).cholesky().cholesky_solve(a.transpose()).sin().sum(..),
    |a| gram(a).triangular_solve(a.transpose(), Triangle::Upper).sin().sum(..),
    |a| (gram(a).matrix_power(-3) + gram(a).matrix_power(0)).sum(..) + a.vecdot(a.cos()).sum(..),
    |a| {
        a.matrix_norm(MatrixNorm::Nuclear) * a.matrix_norm(MatrixNorm::Frobenius)
            + a.matrix_norm(MatrixNorm::One)
    },
];

#[test]
fn gradients_agree_with_finite_differences() {
    let (a, along) = (random::<f64>(1, 5, 3).cast::<f64>(), random::<f64>(2, 5, 3).cast::<f64>());
    for (number, loss) in LOSSES.iter().enumerate() {
        let found = (value_and_grad(&a, loss).1 * &along).sum(..).item();
        let expected = (loss(&(&a + &along * 1e-6)) - loss(&(&a - &along * 1e-6))).item() / 2e-6;
        assert!(
            (found - expected).abs() < 1e-6 * (1.0 + expected.abs()),
            "{number}: {found} for {expected}"
        );
    }
}

#[test]
fn a_traced_gradient_runs_on_other_sizes() {
    let (a, other) = (random::<f64>(1, 3, 3).cast::<f64>(), random::<f64>(2, 6, 4).cast::<f64>());
    for loss in LOSSES {
        let graph = trace(&a, |a| value_and_grad(a, loss).1).unwrap();
        let found = graph.run([("input", other.clone())]).unwrap().remove("output").unwrap();
        assert_close!(
            found.try_into_tensor::<f64, shape![None, None]>().unwrap(),
            value_and_grad(&other, loss).1
        );
    }
}

#[test]
fn values_that_are_equal_or_zero_have_finite_gradients() {
    let (_, slopes) = value_and_grad(&tensor![[2.0, 0.0], [0.0, 2.0]], |a| a.eigvalsh().sum(..));
    assert_close!(slopes, [[1.0, 0.0], [0.0, 1.0]]);
    let a = tensor![[1.0, 2.0], [2.0, 4.0], [0.0, 0.0]];
    assert_close!(
        value_and_grad(&a, |a| a.svdvals().square().sum(..)).1,
        &a * 2.0,
        rtol = 1e-5,
        atol = 1e-5
    );
    assert!(try_value_and_grad(&a, |a| a.transpose().matmul(a).eigvals().real().sum(..)).is_err());
}

#[test]
fn dual_numbers_pass_through_the_factors() {
    fn sums<T: Float>(x: &Inline<T, shape![3]>) -> Inline<T, shape![4]> {
        let a = inline![[x[0], T::ONE], [x[1], x[2]], [-T::ONE, x[0]]];
        let gram = a.transpose().matmul(a);
        let sums = [
            a.qr().0.sum(..),
            gram.cholesky().cholesky_solve(x.matmul(a)).sum(..),
            gram.expm().sum(..),
            gram.slogdet().1,
        ];
        Inline::new(sums.map(|sum| sum.item()))
    }
    let (x, along) = (inline![f64: 0.3, -0.8, 1.1], inline![f64: 0.5, 1.0, -0.7]);
    let expected = (sums(&(x + along * 1e-6)) - sums(&(x - along * 1e-6))) / 2e-6;
    assert_close!(jacobian(&x, sums).matmul(along), expected, rtol = 1e-6, atol = 1e-8);
}
