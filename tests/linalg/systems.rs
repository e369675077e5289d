use tensor_core::Triangle;

use crate::*;

/// The residual must be no more than rounding `a` would give.
#[track_caller]
fn assert_solves<T: Field>(a: &Matrix<C>, x: Matrix<T>, b: &Matrix<C>, what: &str) {
    let (x, n) = (x.cast::<C>(), a.shape()[0]);
    let distance = 4.0 * n as f64 * epsilon::<T>() * largest(a) * largest(&x);
    assert_within(&a.matmul(x), b, distance, &format!("{what}, {n} of {}", T::DTYPE));
}

#[test]
fn every_square_solver_leaves_only_rounding_at_small_and_blocked_sizes() {
    fn check<T: Field>() {
        for (n, columns) in
            [(0, 2), (1, 1), (2, 3), (5, 0), (9, 2), (21, 3), (33, 1), (40, 0), (41, 2), (75, 11)]
        {
            let (a, b) = (random::<T>(n as u64, n, n), random::<T>(7, n, columns));
            let (own, right) = (a.cast::<T>(), b.cast::<T>());
            assert_solves(&a, own.solve(&right), &b, "solve");
            assert_solves(&a, own.lu().solve(&right), &b, "lu");
            assert_solves(&a, own.inverse(), &identity(n), "inverse");

            let gram = a.matmul(adjoint(&a)) + identity(n) * C::from(0.01);
            let factor = gram.cast::<T>().cholesky();
            let lower = factor.cast::<C>();
            assert_within(
                &lower.matmul(adjoint(&lower)),
                &gram,
                8.0 * epsilon::<T>() * largest(&gram),
                "cholesky",
            );
            assert_solves(&gram, factor.cholesky_solve(&right), &b, "cholesky_solve");

            // The other triangle holds what must not be read.
            let both = matrix(n, n, |i, j| if i >= j { lower[[i, j]] } else { f64::NAN.into() })
                .cast::<T>();
            assert_solves(&lower, both.triangular_solve(&right, Triangle::Lower), &b, "lower");
            let x = both.transpose().triangular_solve(&right, Triangle::Upper);
            assert_solves(&lower.transpose(), x, &b, "upper");

            // The product of the factor's diagonal is the magnitude of the determinant.
            let (sign, size) = gram.cast::<T>().slogdet();
            let expected: f64 = (0..n).map(|i| 2.0 * lower[[i, i]].re.ln()).sum();
            assert!((size.item().to_f64() - expected).abs() < 1e4 * epsilon::<T>());
            assert!((sign.cast::<C>().item() - 1.0).norm() < 1e4 * epsilon::<T>());
        }
    }
    for_each_type!(check);
}

#[test]
fn a_kept_lu_takes_rows_in_any_units() {
    let units = tensor![[1e-30], [1.0], [1e30]];
    let lu = (tensor![[0.0, 2.0, 1.0], [1.0, 0.0, 3.0], [4.0, 1.0, 0.0]] * &units).lu();
    assert_close!(lu.solve(tensor![[7.0], [10.0], [6.0]] * units), [[1.0], [2.0], [3.0]]);
}

#[test]
fn the_units_of_rows_of_columns_or_of_both_cost_no_digits() {
    let rng = &mut Rng::new(7);
    for n in [3, 4, 6, 8, 12, 25, 40, 300] {
        let band = |i: usize, j: usize| [100.0, 1.1, 0.0][i.abs_diff(j).min(2)];
        let dominant = Tensor::from_fn_of(dims![n, n], |[i, j]| band(i, j) as f32);
        let graded =
            |step: f32| Tensor::from_fn_of(dims![n], |[j]| step * (j % 8) as f32 - 3.5 * step);
        let drawn = Tensor::random_uniform(rng, -25.0..25.0f32, dims![n]);
        for powers in [graded(6.5), graded(7.0), graded(-8.0), drawn] {
            let (units, ones) = ((&powers * 2f32.ln()).exp(), powers.ones_like());
            for (rows, columns) in [(&units, &ones), (&ones, &units), (&units, &units)] {
                let a = &dominant * rows.expand_dims(axis![1]) * columns;
                let b = dominant.sum(axis![1]) * rows;
                assert_close!(a.solve(&b) * columns, &ones, rtol = 1e-5, atol = 0.0);
                assert_close!(a.lu().solve(&b) * columns, &ones, rtol = 1e-5, atol = 0.0);
                let inverse = a.inverse() * columns.expand_dims(axis![1]) * rows;
                assert_close!(inverse, dominant.inverse(), rtol = 0.0, atol = 1e-7);
                let logarithm = dominant.slogdet().1 + (rows * columns).ln().sum(..);
                assert_close!(a.slogdet().1, logarithm, rtol = 1e-5, atol = 1e-4);
            }
        }
    }
}

#[test]
fn a_large_singular_matrix_is_refused() {
    for seed in 0..12 {
        let n = 34 + 5 * seed as usize;
        let whole = |seed, m, n| (random::<f64>(seed, m, n).cast::<f32>() * 9.0).round();
        let (left, right) = (whole(seed, n, n - 1), whole(seed + 50, n - 1, n));
        assert!(left.matmul(left.transpose()).try_cholesky().is_err(), "{n}");
        assert!(left.matmul(left.transpose()).cast::<f64>().try_cholesky().is_err(), "{n}");
        assert!(left.matmul(right).try_lu().is_err(), "{n}");
    }
    let error = tensor![[1.0, 0.0], [2.0, 0.0]].try_triangular_solve([1.0, 1.0], Triangle::Lower);
    assert_eq!(error.unwrap_err().to_string(), "triangular_solve: the matrix is singular");
}

#[test]
fn determinants_have_their_signs_and_phases() {
    let i = C::I;
    let a = matrix(2, 2, |row, column| [[1.0 + i, 2.0 * i], [3.0 * C::ONE, 4.0 - i]][row][column]);
    let expected = C::new(5.0, -3.0);
    let (sign, size) = a.slogdet();
    assert!((a.determinant().item() - expected).norm() < 1e-14);
    assert!((sign.item() * size.item().exp() - expected).norm() < 1e-14);
    assert_eq!(tensor![[1.0, 2.0], [2.0, 4.0]].slogdet(), (scalar(0.0), scalar(f32::NEG_INFINITY)));
    for n in [40, 41] {
        let cycle = matrix(n, n, |i, j| f64::from(i == (j + 1) % n).into()).cast::<f64>();
        assert_eq!(cycle.determinant().item(), if n == 40 { -1.0 } else { 1.0 });
    }
}

#[test]
fn a_pseudo_inverse_meets_the_four_conditions_and_gives_the_shortest_fit() {
    fn check<T: Field>() {
        for (m, n, rank) in [
            (0, 2, 0),
            (2, 0, 0),
            (3, 3, 0),
            (6, 4, 2),
            (4, 6, 3),
            (9, 3, 3),
            (2, 7, 2),
            (80, 3, 3),
        ] {
            let a = random::<T>(1, m, rank).matmul(random::<T>(2, rank, n));
            let (own, b, what) =
                (a.cast::<T>(), random::<T>(3, m, 2), &format!("{m} by {n} of {}", T::DTYPE));
            assert_eq!(own.matrix_rank().item(), rank as i64, "{what}");
            let p = own.pinv().cast::<C>();
            let (left, right, distance) =
                (a.matmul(&p), p.matmul(&a), 200.0 * epsilon::<T>() * (1.0 + largest(&p)));
            assert_within(&left.matmul(&a), &a, distance, what);
            assert_within(&right.matmul(&p), &p, distance * largest(&p), what);
            assert_within(&left, &adjoint(&left), distance, what);
            assert_within(&right, &adjoint(&right), distance, what);
            assert_within(
                &own.lstsq(b.cast::<T>()).cast(),
                &p.matmul(b),
                distance * largest(&p),
                what,
            );
        }
    }
    for_each_type!(check);
}

#[test]
fn a_polynomial_of_twelve_terms_is_recovered_in_any_units() {
    for end in [1.0, 1000.0f64] {
        let powers =
            matrix(50, 12, |i, j| (end * i as f64 / 49.0).powi(j as i32).into()).cast::<f64>();
        let terms = matrix(12, 1, |j, _| (-end).powi(-(j as i32)).into()).cast::<f64>();
        assert_close!(powers.lstsq(powers.matmul(&terms)), terms, rtol = 1e-6, atol = 0.0);
    }
}

#[test]
fn a_fit_loses_no_more_than_the_condition_allows_on_either_side_of_losing_rank() {
    fn check<T: Field>() {
        for (m, n) in [(5, 5), (40, 7), (150, 70)] {
            let (left, right) = (random::<T>(1, m, n).qr().0, random::<T>(2, n, n).qr().0);
            let x = random::<T>(3, n, 2);
            for least in [1.0, 1e-2, 4e3 * epsilon::<T>(), 0.0] {
                let values = matrix(1, n, |_, j| if j + 1 < n { 1.0 } else { least }.into());
                let a = (&left * values).matmul(adjoint(&right));
                let fit = a.cast::<T>().lstsq(a.matmul(&x).cast::<T>()).cast::<C>();
                let kept = right.narrow(0, n - usize::from(least == 0.0), axis![1]);
                let distance = 100.0 * epsilon::<T>() / if least > 0.0 { least } else { 1.0 };
                let what = &format!("{m} by {n} of {}, down to {least}", T::DTYPE);
                assert_within(&fit, &kept.matmul(adjoint(&kept).matmul(&x)), distance, what);
            }
        }
    }
    for_each_type!(check);
}

#[test]
fn a_subnormal_system_keeps_its_digits() {
    for tiny in [1e-30, 1e-40, f32::from_bits(7)] {
        let (a, b) = (tensor![[3.0 * tiny], [tiny]], tensor![[tiny, 0.0, 1e-20], [tiny, 0.0, 0.0]]);
        assert_close!(a.lstsq(b), [[0.4, 0.0, 0.3e-20 / tiny]], rtol = 1e-6, atol = 0.0);
    }
}

#[test]
fn more_rows_neither_hide_a_column_nor_tell_equal_ones_apart() {
    for rows in [500, 5000, 60_000] {
        let x = Tensor::<f32, shape![None]>::linspace(10000.0, 10010.0, rows);
        let (ones, y) = (x.ones_like(), (&x - 10000.0) * 2.0 + 3.0);
        assert_close!(stack((&ones, &x)).transpose().lstsq(y), [-19997.0, 2.0], rtol = 5e-3);
        let twins = stack((&ones * 0.1, &ones * 0.3)).transpose();
        assert_close!(twins.lstsq(&ones), [1.0, 3.0], rtol = 1e-4);
    }
}

#[test]
fn an_inverse_of_three_is_as_good_as_elimination_gives() {
    fn check<T: Field>() {
        let cases = hard::<T>(3, 3).into_iter();
        for (what, a) in
            cases.chain((0..50).map(|seed| (format!("{seed}"), random::<T>(seed, 3, 3))))
        {
            let own = a.cast::<T>();
            let found = own.clone().try_into_shape::<shape![3, 3]>().unwrap().try_inverse();
            assert_eq!(found.is_ok(), own.try_inverse().is_ok(), "{what}");
            if let (Ok(found), Ok(expected)) = (found, own.try_inverse()) {
                let (found, expected) = (found.cast::<C>().into_shape(), expected.cast::<C>());
                if largest(&expected).is_finite() {
                    assert_within(
                        &found,
                        &expected,
                        64.0 * epsilon::<T>() * largest(&expected),
                        &what,
                    );
                }
            }
        }
    }
    for_each_type!(check);
}
