use tensor_core::storage::Fixed;
use tensor_core::{Lu, MatrixNorm, Triangle};
use tensor_workspace::allocations::count;

use crate::*;

#[test]
fn the_inner_size_is_the_smaller_one() {
    let (q, r) = Tensor::<f32, shape![2, 6, 3]>::ones().qr();
    assert_shape!(q, [2, 6, 3]);
    assert_shape!(r, [2, 3, 3]);
    let (u, s, v) = Inline::<f32, shape![2, 5]>::ones().svd();
    assert_shape!(u, [2, 2]);
    assert_shape!(s, [2]);
    assert_shape!(v, [5, 2]);
    let open = Tensor::<f32, shape![2, 3]>::ones().into_shape::<shape![None, 3]>();
    assert_shape!(open.svdvals(), [None]);
    assert_eq!(open.svdvals().shape(), [2]);
    assert!(open.try_qr_as::<Const<3>>().is_err());
    assert_shape!(open.transpose().lstsq([1.0, 2.0, 3.0]), [None]);
    assert_shape!(Tensor::<f32, shape![5003, 2]>::ones().qr().1, [2, 2]);
}

/// Seven ways to one fit, with no bound on the sizes.
fn fits<T: Float, const M: usize, const N: usize>(
    a: &Inline<T, shape![M, N]>,
    b: &Inline<T, shape![M]>,
) -> [Inline<T, shape![N]>; 7] {
    let turned = a.transpose().to_inline();
    let (gram, right) = (turned.matmul(a), turned.matmul(b));
    let ((q, r), (u, s, v), (values, vectors)) = (a.qr(), a.svd(), gram.eigh());
    let lu: Lu<T, shape![N, N], Fixed> = gram.lu();
    [
        a.lstsq(b),
        a.pinv().matmul(b),
        r.triangular_solve(b.matmul(q), Triangle::Upper),
        v.matmul(b.matmul(u) / s),
        vectors.matmul(right.matmul(vectors) / values),
        gram.cholesky().cholesky_solve(right),
        lu.solve(right),
    ]
}

#[test]
fn generic_code_on_static_shapes_allocates_nothing() {
    let (a, b) = (inline![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]], inline![1.0, 4.0, 4.0]);
    let square = inline![[1.0, 2.0], [3.0, 4.0]];
    let ((single, half, _), allocations) = count(|| {
        let others = (
            square.expm(),
            square.eigvals(),
            square.slogdet(),
            square.matrix_power(-2),
            b.cross(b),
        );
        (
            fits(&a, &b),
            fits(&a.cast::<f16>(), &b.cast()),
            (others, a.matrix_rank(), a.matrix_norm(MatrixNorm::Spectral)),
        )
    });
    assert_eq!(allocations, 0);
    for (single, half) in single.into_iter().zip(half) {
        assert_close!(single, [1.5, 1.5]);
        assert_close!(half.cast::<f32>(), [1.5, 1.5], rtol = 1e-2, atol = 0.0);
    }
}

#[test]
fn run_time_shapes_are_checked() {
    let vector = tensor![1.0, 2.0].into_shape::<AnyShape>();
    let message = vector.try_svd().unwrap_err().to_string();
    assert_eq!(message, "svd: shape [2] is not a matrix or a batch of matrices");
    let wide = tensor![[1.0, 2.0]].into_shape::<AnyShape>();
    let message = wide.try_lstsq(&vector).unwrap_err().to_string();
    assert_eq!(
        message,
        "lstsq: cannot solve a system of shape [1, 2] for a right side of shape [2]"
    );
    assert!(wide.try_eigh().is_err() && wide.try_expm().is_err() && wide.try_lu().is_err());
    assert!(wide.try_matrix_power(1).is_err() && vector.try_matrix_rank().is_err());
}

#[test]
fn the_magnitude_of_a_generic_eigenvalue_has_the_matrixs_type() {
    fn is_stable<T: Float, const N: usize>(a: &Inline<T, shape![N, N]>) -> bool
    where
        Complex<T>: Field<Real = T>,
    {
        a.eigvals().abs().max(..).item() < T::ONE
    }
    assert!(is_stable(&inline![[0.0, -0.9], [0.9, 0.0]]) && !is_stable(&inline![[1.1]]));
}
