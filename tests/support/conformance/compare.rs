//! Whether a result matches the recorded one, by the corpus's rules.

use std::fmt::Debug;

use tensor_core::DType;

use super::Verdict;
use super::value::{Cell, Dense, Value};

/// How close floats must be.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    /// They must be equal.
    pub exact: bool,
    /// A zero must have the right sign.
    pub signed_zero: bool,
    /// float64 is held only to the tolerance of float32.
    pub single_precision: bool,
    /// The tolerance is ten to this power times as wide.
    pub digits_lost: i32,
    /// Integers may be of any integer type.
    pub any_integer: bool,
}

/// `cast`, and the operations that only move or select data.
const EXACT: &str = "cast where maximum minimum clip_by_value relu reduce_max reduce_min top_k \
    strided_slice gather one_hot boolean_mask reshape transpose squeeze expand_dims broadcast_to \
    stack concat unstack split tile reverse pad eye max_pool2d flip_left_right flip_up_down rot90 \
    ragged.constant ragged.to_tensor sparse.to_dense sparse.from_dense sparse.reorder dataset \
    sort unique_with_counts roll repeat gather_nd tensor_scatter_nd_update diag diag_part tril triu";
/// The operations of the science corpus that give an index or a count.
const COUNTING: &str = "argsort searchsorted unique_with_counts bincount count_nonzero matrix_rank";
const SIGNED_ZERO: &str = "cast negative abs multiply divide sqrt floor ceil round";

impl Tolerance {
    /// For the result of `op`, and not for its gradient.
    pub fn of(op: &str) -> Self {
        let among = |list: &str| list.split(' ').any(|name| name == op);
        Self {
            exact: among(EXACT),
            signed_zero: among(SIGNED_ZERO),
            single_precision: op == "gelu",
            digits_lost: 0,
            any_integer: among(COUNTING),
        }
    }

    /// For a case of `op` in `family`.
    pub fn in_family(family: &str, op: &str) -> Self {
        let single_precision = matches!(op, "gelu" | "resize");
        let derivative = Self { single_precision, ..Self::default() };
        match family {
            "matrix" | "signal" => Self { digits_lost: 1, ..Self::of(op) },
            "gradient" => Self { digits_lost: 1, ..derivative },
            "hessian" if !single_precision => Self { digits_lost: 4, ..derivative },
            "grad" | "hessian" => derivative,
            _ => Self::of(op),
        }
    }

    fn relative(self, dtype: DType) -> f64 {
        let usual = match dtype {
            _ if self.exact => 0.0,
            DType::F16 => 4e-3,
            DType::BF16 => 3e-2,
            DType::F64 | DType::Complex128 if !self.single_precision => 1e-12,
            _ => 1e-5,
        };
        usual * 10f64.powi(self.digits_lost)
    }

    fn accepts(self, got: &Cell, want: &Cell, dtype: DType) -> bool {
        let close = |got: f64, want: f64, distance: f64, size: f64| match want.is_finite() {
            true => distance <= self.relative(dtype) * (1.0 + size),
            false => got == want || got.is_nan() && want.is_nan(),
        };
        let real = |got: f64, want: f64| close(got, want, (got - want).abs(), want.abs());
        match (got, want) {
            (&Cell::Float(got), &Cell::Float(want))
                if self.signed_zero && got == 0.0 && want == 0.0 =>
            {
                got.is_sign_negative() == want.is_sign_negative()
            }
            (&Cell::Float(got), &Cell::Float(want)) => real(got, want),
            (&Cell::Complex(a, b), &Cell::Complex(re, im)) if re.is_finite() && im.is_finite() => {
                close(a, re, (a - re).hypot(b - im), re.hypot(im))
            }
            (&Cell::Complex(a, b), &Cell::Complex(re, im)) => real(a, re) && real(b, im),
            _ => got == want,
        }
    }
}

pub fn same<X: PartialEq + Debug + ?Sized>(what: &str, got: &X, want: &X) -> Verdict {
    if got == want { Ok(()) } else { Err(format!("{what} is {got:?}, expected {want:?}")) }
}

pub fn dense(got: &Dense, want: &Dense, tolerance: Tolerance) -> Verdict {
    if !(tolerance.any_integer && got.dtype.is_integer() && want.dtype.is_integer()) {
        same("the dtype", &got.dtype, &want.dtype)?;
    }
    same("the shape", got.shape(), want.shape())?;
    let mut pairs = got.cells().into_iter().zip(want.cells()).enumerate();
    match pairs.find(|(_, (a, b))| !tolerance.accepts(a, b, want.dtype)) {
        Some((at, (got, want))) => Err(format!("element {at} is {got:?}, expected {want:?}")),
        None => Ok(()),
    }
}

pub fn value(got: &Value, want: &Value, tolerance: Tolerance) -> Verdict {
    use Value::{Ragged, Sparse, Text};
    match (got, want) {
        (Value::Dense(got), Value::Dense(want)) => dense(got, want, tolerance),
        (Ragged { splits, values }, Ragged { splits: want_splits, values: want }) => {
            same("the list of row splits", splits, want_splits)?;
            dense(values, want, tolerance)
        }
        (Sparse { indices, values, sizes }, Sparse { indices: at, values: want, sizes: shape }) => {
            same("the dense shape", sizes, shape)?;
            same("the list of indices", indices, at)?;
            dense(values, want, tolerance)
        }
        (Text(got), Text(want)) => same("the text", got, want),
        _ => Err("the result is another kind of tensor than expected".into()),
    }
}

pub fn all(got: &[Value], want: &[Value], tolerance: Tolerance) -> Verdict {
    same("the number of results", &got.len(), &want.len())?;
    got.iter().zip(want).enumerate().try_for_each(|(at, (result, want))| {
        value(result, want, tolerance)
            .map_err(|why| if got.len() > 1 { format!("result {at}: {why}") } else { why })
    })
}
