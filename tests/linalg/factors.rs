use crate::*;

const SIZES: [(usize, usize); 12] = [
    (0, 0),
    (0, 3),
    (3, 0),
    (1, 1),
    (1, 4),
    (4, 1),
    (2, 2),
    (3, 3),
    (7, 4),
    (4, 7),
    (12, 12),
    (19, 11),
];

fn tolerance<T: Field>(m: usize, n: usize) -> f64 {
    4.0 * (m + n) as f64 * epsilon::<T>()
}

#[track_caller]
fn assert_orthonormal<T: Field>(columns: &Matrix<C>, what: &str) {
    let (m, n) = (columns.shape()[0], columns.shape()[1]);
    assert_within(&adjoint(columns).matmul(columns), &identity(n), tolerance::<T>(m, n), what);
}

/// In each column, an element of the largest magnitude is real and positive.
#[track_caller]
fn assert_upright(columns: &Matrix<C>, what: &str) {
    for column in columns.transpose().to_vec().chunks(columns.shape()[0].max(1)) {
        let most = column.iter().map(|x| x.norm()).fold(0.0, f64::max);
        assert!(column.iter().any(|x| x.re >= most * (1.0 - 1e-12)), "{what}");
    }
}

/// Values found alone are those that come with vectors. From 128 on, faer has another method for each.
#[track_caller]
fn assert_same_values<T: Field>(
    alone: Tensor<T::Real, shape![None]>,
    with_vectors: &Tensor<T::Real, shape![None]>,
    what: &str,
) {
    let n = alone.len();
    let share = if cfg!(feature = "faer") && n >= 128 { tolerance::<T>(n, n) } else { 0.0 };
    let [found, expected] =
        [&alone, with_vectors].map(|x| matrix(1, n, |_, j| x[j].to_f64().into()));
    assert_within(&found, &expected, share * largest(&expected), what);
}

fn check_qr<T: Field>(what: &str, a: &Matrix<C>) {
    let (q, r) = a.cast::<T>().qr();
    let (q, r, m, n) = (q.cast::<C>(), r.cast::<C>(), a.shape()[0], a.shape()[1]);
    assert_orthonormal::<T>(&q, what);
    // Each column is right to its own size.
    let units =
        matrix(1, n, |_, j| (1.0 / largest(&matrix(m, 1, |i, _| a[[i, j]])).max(1e-300)).into());
    assert_within(&(q.matmul(&r) * &units), &(a * &units), tolerance::<T>(m, n), what);
    for i in 0..m.min(n) {
        assert!(r[[i, i]].re >= 0.0 && r[[i, i]].im == 0.0, "{what}");
        assert!((0..i).all(|j| r[[i, j]] == C::ZERO), "{what}");
    }
}

fn check_svd<T: Field>(what: &str, a: &Matrix<C>) {
    let (u, s, v) = a.cast::<T>().svd();
    assert_same_values::<T>(a.cast::<T>().svdvals(), &s, what);
    let (u, s, v) = (u.cast::<C>(), s.cast::<C>(), v.cast::<C>());
    assert_orthonormal::<T>(&u, what);
    assert_orthonormal::<T>(&v, what);
    assert_upright(&v, what);
    assert!(s.iter().map(|s| -s.re).chain([0.0]).is_sorted(), "{what}");
    let distance =
        tolerance::<T>(a.shape()[0], a.shape()[1]) * s.iter().next().map_or(0.0, |s| s.re);
    assert_within(&(u * s).matmul(adjoint(&v)), a, distance, what);
}

fn check_eigh<T: Field>(what: &str, lower: &Matrix<C>) {
    let ((values, v), n) = (lower.cast::<T>().eigh(), lower.shape()[0]);
    assert_same_values::<T>(lower.cast::<T>().eigvalsh(), &values, what);
    let (values, v) = (values.cast::<C>(), v.cast::<C>());
    let a = matrix(n, n, |i, j| match i.cmp(&j) {
        std::cmp::Ordering::Less => lower[[j, i]].conj(),
        std::cmp::Ordering::Equal => lower[[i, i]].re.into(),
        std::cmp::Ordering::Greater => lower[[i, j]],
    });
    assert_orthonormal::<T>(&v, what);
    assert_upright(&v, what);
    assert!(values.iter().map(|value| value.re).is_sorted(), "{what}");
    let norm = values.iter().map(|value| value.norm()).fold(0.0, f64::max);
    assert_within(&a.matmul(&v), &(&v * values), tolerance::<T>(n, n) * norm, what);
}

#[test]
fn q_is_orthonormal_and_times_r_gives_the_matrix() {
    fn check<T: Field>() {
        SIZES
            .iter()
            .flat_map(|&(m, n)| hard::<T>(m, n))
            .for_each(|(what, a)| check_qr::<T>(&what, &a));
    }
    for_each_type!(check);
}

#[test]
fn singular_vectors_are_orthonormal_and_give_the_matrix() {
    fn check<T: Field>() {
        SIZES
            .iter()
            .flat_map(|&(m, n)| hard::<T>(m, n))
            .for_each(|(what, a)| check_svd::<T>(&what, &a));
    }
    for_each_type!(check);
}

#[test]
fn eigenvectors_are_orthonormal_and_only_stretched() {
    fn check<T: Field>() {
        let cases = [0, 1, 2, 3, 5, 12, 21].into_iter().flat_map(|n| hard::<T>(n, n));
        cases.for_each(|(what, a)| check_eigh::<T>(&what, &a));
    }
    for_each_type!(check);
}

#[test]
fn large_matrices_are_factored_in_blocks_as_well() {
    for (m, n) in [(70, 41), (35, 50), (48, 48), (30, 22), (21, 21)] {
        for (what, a) in hard::<f32>(m, n).iter().step_by(2).take(6) {
            check_qr::<f32>(what, a);
            check_svd::<f32>(what, a);
            if m == n {
                check_eigh::<f32>(what, a);
            }
        }
    }
}

/// With the `faer` feature these are faer's.
#[test]
fn large_hard_matrices_have_singular_values_and_eigenvalues() {
    let n = 36;
    for (what, a) in hard::<f64>(n, n) {
        check_svd::<f64>(&what, &a);
        check_eigh::<f64>(&what, &a);
        let (values, distance) =
            (a.cast::<f64>().eigvals(), tolerance::<f64>(n, n) * largest(&a) * n as f64);
        assert!((values.sum(..).item() - a.trace().item()).norm() <= distance, "{what}");
        assert!((&a - identity(n) * values[n / 3]).svdvals()[n - 1] <= distance, "{what}");
    }
    // From 128 on, faer divides and conquers.
    for (what, a) in hard::<f64>(130, 130).iter().skip(2).step_by(2).take(3) {
        check_svd::<f64>(what, a);
        check_eigh::<f64>(what, a);
    }
}

#[test]
fn each_eigenvalue_makes_the_matrix_singular_and_they_sum_to_its_trace() {
    fn check<T: Field>()
    where
        Complex<T::Real>: Field<Real = T::Real>,
    {
        for (what, a) in [0, 1, 2, 3, 4, 9].into_iter().flat_map(|n| hard::<T>(n, n)) {
            let (values, n) = (a.cast::<T>().eigvals().cast::<C>().to_vec(), a.shape()[0]);
            let distance = tolerance::<T>(n, n) * largest(&a) * n as f64;
            assert!(values.iter().map(|x| [x.re, x.im]).is_sorted(), "{what}: {values:?}");
            let trace: C = (0..n).map(|i| a[[i, i]]).sum();
            assert!((values.iter().sum::<C>() - trace).norm() <= distance, "{what}: {values:?}");
            for value in &values {
                assert!(
                    (&a - identity(n) * *value).svdvals()[n - 1] <= distance,
                    "{what}: {values:?}"
                );
                assert!(
                    size_of::<T>() > size_of::<T::Real>() || values.contains(&value.conj()),
                    "{what}"
                );
            }
        }
    }
    for_each_type!(check);
}

#[test]
fn the_eigenvalues_of_a_companion_matrix_are_the_roots() {
    // (x - 0.001)(x - 1)(x - 1000)
    let roots = tensor![[1001.001, -1001.001, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].eigvals();
    assert_close!(roots.real(), [0.001, 1.0, 1000.0], rtol = 1e-4, atol = 0.0);
    assert_eq!(roots.imag(), tensor![0.0, 0.0, 0.0]);
}

#[test]
fn a_matrix_that_is_not_finite_gives_nan_and_spares_the_rest_of_its_batch() {
    for (bad, n) in [(f64::NAN, 3), (f64::INFINITY, 3), (f64::NAN, 40)] {
        let at = |[b, i, j]: [usize; 3]| {
            if [b, i, j] == [0, 2, 1] { bad } else { 1.0 / (1 + i.abs_diff(j)) as f64 }
        };
        let a = Tensor::<f64, shape![2, None, None]>::from_fn_of(dims![2, n, n], at);
        let results =
            [a.svd().0, a.eigh().1, a.qr().0, a.pinv(), a.lstsq(&a), a.expm()].map(|x| x.to_vec());
        for x in results
            .into_iter()
            .chain([a.svdvals(), a.eigvalsh(), a.eigvals().real()].map(|x| x.to_vec()))
        {
            let (first, second) = x.split_at(x.len() / 2);
            assert!(first.iter().any(|x| x.is_nan()) && second.iter().all(|x| x.is_finite()));
        }
        assert!(a.try_matrix_rank().is_err() && a.try_cholesky().is_err());
        assert!(!a.slogdet().1[0].is_finite());
    }
}

#[test]
fn a_cyclic_permutation_has_the_roots_of_one_as_its_eigenvalues() {
    for n in [2, 3, 4, 7, 16, 50] {
        let values =
            Tensor::<f64, shape![None, None]>::eye_of((n, n)).roll(1, axis![0]).eigvals().to_vec();
        for root in (0..n).map(|k| C::cis(std::f64::consts::TAU * k as f64 / n as f64)) {
            assert!(values.iter().any(|value| (value - root).norm() < 1e-13), "{n}: {values:?}");
        }
    }
}
