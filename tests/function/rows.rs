//! Reductions over the last axis, at sizes on both sides of each block and each vector.

use tensor_core::prelude::*;

type Matrix = Tensor<f64, shape![None, None]>;

#[function]
fn standardised(x: Matrix, scale: &Tensor<f64, shape![None]>) -> Matrix {
    let centred = x - x.mean(axis![-1].keep());
    centred * scale / (centred.abs().max(axis![-1].keep()) + 1.0)
}

#[function]
fn spread(x: &Matrix) -> Tensor<f64, shape![None]> {
    (x - x.min(axis![-1].keep())).sum(axis![-1])
}

#[test]
fn rows_of_any_number_and_length_match_a_plain_loop() {
    for rows in [1, 2, 31, 32, 33, 70] {
        for len in [8, 9, 10, 15, 32, 33, 35, 255, 257, 260, 513, 1024, 1027] {
            let value = |row: usize, column: usize| ((row * 37 + column * column) % 101) as f64;
            let x = Matrix::from_fn_of(dims![rows, len], |at| value(at[0], at[1]));
            let scale = Tensor::from_fn_of(dims![len], |at| (at[0] % 7) as f64);
            let strided = (x.transpose() + 0.0).transpose();
            let spreads = [spread(&x), spread(&strided)];
            // The last operand lends its buffer.
            let results = [strided, x.clone(), x + 0.0].map(|x| standardised(x, &scale));
            for row in 0..rows {
                let values: Vec<f64> = (0..len).map(|column| value(row, column)).collect();
                let total: f64 = values.iter().sum();
                let least = values.iter().copied().fold(f64::MAX, f64::min);
                assert!(spreads.iter().all(|spread| spread[row] == total - least * len as f64));
                let mean = total / len as f64;
                let reach = values.iter().map(|x| (x - mean).abs()).fold(0.0, f64::max);
                for (column, x) in values.iter().enumerate() {
                    let expected = (x - mean) * scale[column] / (reach + 1.0);
                    let close = |y: &Matrix| (y[[row, column]] - expected).abs() < 1e-12;
                    assert!(results.iter().all(close), "[{row}, {column}] of [{rows}, {len}]");
                }
            }
        }
    }
}

#[function]
fn waves(x: Matrix) -> Matrix {
    let wave = (x * 2.0).sin() + x.floor_mod(3.0) + (x * 0.5).cos().lgamma();
    wave - wave.max(axis![-1].keep()) + x.tan()
}

/// Vector code leaves huge angles, huge quotients and `lgamma` of a negative number to a second pass.
#[test]
fn rare_arguments_among_usual_ones_get_their_own_results() {
    let value = |at: usize| if at % 7 == 3 { 1e30 * at as f64 } else { at as f64 * 0.37 };
    let (rows, len) = (3, 300);
    let x = Matrix::from_fn_of(dims![rows, len], |at| value(at[0] * len + at[1]));
    let wave = |x: f64| (x * 2.0).sin() + x.rem_euclid(3.0) + libm::lgamma((x * 0.5).cos());
    for got in [waves(x.clone()), waves(x + 0.0)] {
        for (row, got) in got.to_vec().chunks(len).enumerate() {
            let values = (row * len..(row + 1) * len).map(value);
            let most = values.clone().map(wave).fold(f64::MIN, f64::max);
            assert!(values.zip(got).all(|(x, got)| (wave(x) - most + x.tan() - got).abs() < 1e-9));
        }
    }
}
