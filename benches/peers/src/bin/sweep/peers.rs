//! The same rows in ndarray, candle and faer, where they have the operation.

use candle_core::{D, Device, Tensor as Candle};
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, Side};
use ndarray::{Array2, Axis, NdFloat, s};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, DType};

use crate::work::{Work, operand};

/// The peers that have the row called `name`. The `layouts` are those of the operands `x`.
pub fn of(
    name: &str,
    x: &[AnyTensor],
    layouts: &[String],
    numbers: &[usize],
) -> Vec<(&'static str, Work)> {
    let [n, m] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(0));
    let (arrays, factors) = match x.first().map(AnyTensor::dtype) {
        Some(DType::F32) => (in_ndarray::<f32>(name, x, layouts, n), in_faer::<f32>(name, x)),
        Some(DType::F64) => (in_ndarray::<f64>(name, x, layouts, n), in_faer::<f64>(name, x)),
        _ => return Vec::new(),
    };
    let all =
        [("ndarray", arrays), ("candle", in_candle(name, x, layouts, [n, m])), ("faer", factors)];
    all.into_iter().filter_map(|(peer, work)| Some((peer, work?))).collect()
}

fn in_ndarray<T: Float + NdFloat>(
    name: &str,
    x: &[AnyTensor],
    layouts: &[String],
    n: usize,
) -> Option<Work> {
    let matrix = |at: usize| -> Option<Array2<T>> {
        let own = operand::<T>(x, at);
        let sizes = match *own.shape() {
            [rows, columns] => (rows, columns),
            [columns] => (1, columns),
            _ => return None,
        };
        let values = Array2::from_shape_vec(sizes, own.to_vec()).ok()?;
        Some(match layouts.get(at).map(String::as_str) {
            Some("transposed") => values.t().as_standard_layout().into_owned().reversed_axes(),
            Some("sliced") => {
                let mut wider =
                    Array2::zeros((sizes.0, sizes.1 + 3)).slice_move(s![.., 1..=sizes.1]);
                wider.assign(&values);
                wider
            }
            _ => values,
        })
    };
    let (a, b, axis) = (matrix(0)?, matrix(1)?, Axis(n));
    macro_rules! rows {
        ($($($row:ident)|+ = $body:expr;)*) => {
            match name {
                $($(stringify!($row))|+ => Some(Work::new(move || $body, |result| result.iter().map(|&x| Float::to_f64(x)).collect())),)*
                _ => None,
            }
        };
    }
    rows! {
        abs = a.abs();
        negate = a.mapv(|x| -x);
        square = a.pow2();
        sqrt = a.sqrt();
        recip = a.recip();
        exp = a.exp();
        ln = a.ln();
        sin = a.sin();
        cos = a.cos();
        floor = a.floor();
        ceil = a.ceil();
        clip = a.clamp(T::ZERO, T::ONE);
        map = a.mapv(|x| x * x + x);
        add | add_row = &a + &b;
        subtract = &a - &b;
        multiply | multiply_column = &a * &b;
        divide = &a / &b;
        sum = a.sum_axis(axis);
        sum_all = [a.sum()];
        prod = a.product_axis(axis);
        cumprod = a.cumprod(axis);
        diff = a.diff(1, axis);
        tril = a.tril(0);
        triu = a.triu(0);
        copy = a.as_standard_layout().into_owned();
        concat = ndarray::concatenate(axis, &[a.view(), b.view()]).expect("they fit");
        matmul | vector_times_matrix = a.dot(&b);
    }
}

fn in_candle(name: &str, x: &[AnyTensor], layouts: &[String], [n, m]: [usize; 2]) -> Option<Work> {
    let tensor = |at: usize| -> candle_core::Result<Candle> {
        let (own, cpu) = (&x[at.min(x.len() - 1)], &Device::Cpu);
        let values = match own.dtype() {
            DType::F32 => {
                Candle::from_vec(operand::<f32>(x, at.min(x.len() - 1)).to_vec(), own.shape(), cpu)
            }
            DType::F64 => {
                Candle::from_vec(operand::<f64>(x, at.min(x.len() - 1)).to_vec(), own.shape(), cpu)
            }
            _ => {
                Candle::from_vec(operand::<i64>(x, at.min(x.len() - 1)).to_vec(), own.shape(), cpu)
            }
        }?;
        match layouts.get(at).map(String::as_str) {
            Some("transposed") => values.t()?.contiguous()?.t(),
            Some("sliced") => {
                values.pad_with_zeros(D::Minus1, 1, 2)?.narrow(D::Minus1, 1, values.dim(D::Minus1)?)
            }
            _ => Ok(values),
        }
    };
    let (a, b, c) = (tensor(0).ok()?, tensor(1).ok()?, tensor(2).ok()?);
    let elements = |result: candle_core::Result<Candle>| {
        let flat =
            result.and_then(|x| x.flatten_all()?.to_dtype(candle_core::DType::F64)?.to_vec1());
        flat.unwrap_or_default()
    };
    macro_rules! rows {
        ($($($row:ident)|+ = $body:expr;)*) => {
            match name {
                $($(stringify!($row))|+ => Work::new(move || $body, elements),)*
                _ => return None,
            }
        };
    }
    let work = rows! {
        abs = a.abs();
        negate = a.neg();
        square = a.sqr();
        sqrt = a.sqrt();
        recip = a.recip();
        relu = a.relu();
        exp = a.exp();
        ln = a.log();
        sin = a.sin();
        cos = a.cos();
        tanh = a.tanh();
        erf = a.erf();
        gelu = a.gelu_erf();
        gelu_tanh = a.gelu();
        silu = a.silu();
        sigmoid = candle_nn::ops::sigmoid(&a);
        add | add_row = a.broadcast_add(&b);
        subtract = a.sub(&b);
        multiply | multiply_column = a.broadcast_mul(&b);
        divide = a.div(&b);
        maximum = a.maximum(&b);
        minimum = a.minimum(&b);
        less = a.lt(&b);
        equal = a.eq(&b);
        sum = a.sum(n);
        sum_all = a.sum_all();
        mean = a.mean(n);
        max = a.max(n);
        min = a.min(n);
        argmax = a.argmax(n);
        argmin = a.argmin(n);
        logsumexp = a.log_sum_exp(n);
        softmax = if n == 1 { a.contiguous().and_then(|a| candle_nn::ops::softmax_last_dim(&a)) } else { candle_nn::ops::softmax(&a, n) };
        log_softmax = candle_nn::ops::log_softmax(&a, n);
        layer_norm = a.contiguous().and_then(|a| candle_nn::ops::layer_norm(&a, &b, &c, 1e-5));
        copy = a.contiguous();
        roll = a.roll(m as i32, n);
        concat = Candle::cat(&[&a, &b], n);
        concat_columns = Candle::cat(&[&a, &b, &c], 1);
        gather = a.contiguous().and_then(|a| a.index_select(&b, n));
        gather_elements = a.index_select(&b, 0);
        take_along_axis = a.contiguous().and_then(|a| a.gather(&b, n));
        matmul | batch_matmul = a.matmul(&b).or_else(|_| a.contiguous()?.matmul(&b.contiguous()?));
        vector_times_matrix = a.unsqueeze(0).and_then(|a| a.matmul(&b));
    };
    // It refuses some element types.
    (!work.result.is_empty()).then_some(work)
}

fn in_faer<T: Float + faer::traits::RealField>(name: &str, x: &[AnyTensor]) -> Option<Work> {
    let matrix = |at: usize| {
        let own = operand::<T>(x, at.min(x.len() - 1));
        let &[rows, columns] = own.shape() else { return None };
        Some(Mat::from_fn(rows, columns, |row, column| own[[row, column]]))
    };
    let (a, b) = (matrix(0)?, matrix(1)?);
    let by_rows =
        |x: Mat<T>| x.row_iter().flat_map(|row| row.iter().map(|&x| x.to_f64())).collect();
    let listed = |values: Vec<T>| values.into_iter().map(T::to_f64).collect();
    Some(match name {
        "matmul" => Work::new(move || &a * &b, by_rows),
        "inverse" => Work::new(move || a.partial_piv_lu().inverse(), by_rows),
        "solve" => Work::new(move || a.partial_piv_lu().solve(&b), by_rows),
        "determinant" => Work::new(move || vec![a.determinant()], listed),
        "cholesky" => Work::new(
            move || a.llt(Side::Lower).expect("it is positive"),
            |factors| by_rows(factors.L().to_owned()),
        ),
        "eigvalsh" => Work::new(
            move || a.self_adjoint_eigenvalues(Side::Lower).expect("it converges"),
            listed,
        ),
        "svdvals" => Work::new(move || a.singular_values().expect("it converges"), listed),
        _ => return None,
    })
}
