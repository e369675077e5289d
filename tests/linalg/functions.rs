use tensor_core::MatrixNorm;

use crate::*;

#[test]
fn exponentials_match_their_closed_forms() {
    for angle in [0.0, 1e-9, 0.9, 30.0f64] {
        let (sine, cosine) = angle.sin_cos();
        let turned = tensor![f64: [0.0, -angle], [angle, 0.0]].expm();
        assert_close!(turned, [[cosine, -sine], [sine, cosine]], rtol = 1e-13, atol = 0.0);
        let phase = matrix(1, 1, |_, _| C::I * angle).expm().item();
        assert!((phase - C::new(cosine, sine)).norm() < 1e-13);
    }
    let e = 1f64.exp();
    let lopsided = tensor![f64: [1.0, 1e12], [0.0, -1.0]].expm();
    assert_close!(lopsided, [[e, 1e12 * 1f64.sinh()], [0.0, 1.0 / e]], rtol = 1e-14, atol = 0.0);
    assert_close!(tensor![f64: [-100.0]].expm(), [[(-100f64).exp()]], rtol = 1e-12, atol = 0.0);
    assert_eq!(tensor![[-1e30]].expm().item(), 0.0);
    assert_eq!(Tensor::<f32, shape![2, 0, 0]>::zeros().expm().shape(), [2, 0, 0]);
}

#[test]
fn the_exponential_of_a_large_matrix_is_undone_by_that_of_its_negative() {
    let a = random::<f64>(1, 40, 40).cast::<f64>();
    assert_within(&a.expm().matmul((-a).expm()).cast(), &identity(40), 1e-11, "expm");
}

#[test]
fn powers_of_either_sign_are_repeated_products() {
    let a = tensor![f64: [1, 1], [0, 1]];
    for exponent in [i32::MIN, -3, 0, 1, 2, 13] {
        assert_eq!(a.matrix_power(exponent), tensor![f64: [1.0, f64::from(exponent)], [0.0, 1.0]]);
    }
    assert!(tensor![[0.0]].try_matrix_power(-1).is_err());
}

#[test]
fn each_norm_follows_its_definition() {
    use MatrixNorm::*;
    // The rows are orthogonal, of lengths 3 and 6.
    let a = inline![[1.0, 2.0, 2.0], [4.0, 2.0, -4.0]];
    for (norm, wide, tall) in [
        (Frobenius, 45f32.sqrt(), 45f32.sqrt()),
        (Nuclear, 9.0, 9.0),
        (Spectral, 6.0, 6.0),
        (One, 6.0, 10.0),
        (Infinity, 10.0, 6.0),
    ] {
        assert_close!(a.matrix_norm(norm), wide);
        assert_close!(a.transpose().matrix_norm(norm), tall);
        assert_close!(a.cast::<Complex<f32>>().matrix_norm(norm), wide);
        assert_eq!(Tensor::<f32, shape![2, 3, 0]>::zeros().matrix_norm(norm), tensor![0.0, 0.0]);
    }
}

#[test]
fn products_of_vectors_run_along_the_last_axis() {
    let a = tensor![[1, 2, 3], [4, 5, 6]];
    assert_eq!(a.cross(a.reverse(axis![0])), tensor![[-3, 6, -3], [3, -6, 3]]);
    assert_eq!(a.vecdot([1, 0, -1]), tensor![-2, -2]);
    let z = matrix(1, 2, |_, j| C::new(j as f64, 2.0));
    assert_eq!(z.vecdot(&z).to_vec(), [C::from(9.0)]);
    assert!(z.try_cross(&z).is_err() && z.try_vecdot(identity(1)).is_err());
}

#[test]
fn one_vector_is_crossed_with_each_of_a_batch() {
    let a = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    assert_eq!(a.cross([0.0, 0.0, 1.0]), tensor![[2.0, -1.0, 0.0], [5.0, -4.0, 0.0]]);
    let (_, slopes) = value_and_grad(&tensor![0.0, 0.0, 1.0], |up| a.cross(up).sum(..));
    assert_eq!(slopes, tensor![2.0, -4.0, 2.0]);
    assert!(a.try_cross(vec![1.0]).is_err());
}

#[test]
fn a_stiff_matrix_keeps_its_slow_mode_and_its_fast_one() {
    for fast in [50.0, 1e4, 1e8, 1e30] {
        let (slow, decayed) = ((-0.01f32).exp(), f32::exp(-fast));
        let expected = [[decayed, (slow - decayed) / (fast - 0.01)], [0.0, slow]];
        assert_close!(
            inline![[-fast, 1.0], [0.0, -0.01]].expm(),
            expected,
            rtol = 2e-5,
            atol = 0.0
        );
    }
}
