//! Elementwise operations: the table's formulas, and where integers differ from them.

use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};

macro_rules! unary_formulas {
    ($(
        $(#[$doc:meta])* $op:ident $method:ident [$bound:ident] -> $out:ty {
            value: $value:expr, $(slope: $slope:expr,)? onnx: $onnx:literal,
        }
    )*) => {
        /// `None` for a cast, which is not a row.
        fn unary_formula(op: UnaryOp) -> Option<&'static str> {
            match op { UnaryOp::Cast => None, $(UnaryOp::$op => Some($onnx)),* }
        }
    };
}

macro_rules! binary_formulas {
    ($(
        $(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty {
            value: $value:expr,
            $(slope: $slope:expr,)?
            $(refuse: $refuses:expr => $why:literal,)?
            onnx: $onnx:literal,
        }
    )*) => {
        fn binary_formula(op: BinaryOp) -> &'static str {
            match op { $(BinaryOp::$op => $onnx),* }
        }
    };
}

tensor_core_shared::unary_table!(unary_formulas);
tensor_core_shared::binary_table!(binary_formulas);

/// `Div` rounds integers toward zero, which is one too high where its remainder is not `Mod`'s.
const INTEGER_FLOOR_DIV: &str =
    "Sub(Div(a, b), Where(Equal(Mod(a, b), Sub(a, Mul(Div(a, b), b))), 0, 1))";

impl Writer {
    pub(super) fn unary(&mut self, op: UnaryOp, x: Wire, result: DType) -> Wire {
        let formula = match (op, unary_formula(op)) {
            (_, None) if x.dtype.is_float() && result.is_integer() => {
                return self.saturate(x, result);
            }
            (_, None) => return x,
            (_, Some(formula)) if x.dtype == DType::Bool => return self.formula(formula, &[x]),
            (UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Round, _) if x.dtype.is_integer() => {
                return x;
            }
            (UnaryOp::Relu, _) if x.dtype.is_integer() => "Max(x, 0)",
            (_, Some(formula)) => formula,
        };
        let x = if op == UnaryOp::Neg { self.carried(x) } else { self.widened(x) };
        self.formula(formula, &[x])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Wire, b: Wire) -> Wire {
        let operands = match op {
            _ if a.dtype == DType::Bool => [a, b],
            BinaryOp::Pow | BinaryOp::Equal | BinaryOp::NotEqual => [a, b].map(|x| self.carried(x)),
            _ => [a, b].map(|x| self.widened(x)),
        };
        let formula = match op {
            BinaryOp::FloorDiv if a.dtype.is_integer() => INTEGER_FLOOR_DIV,
            BinaryOp::FloorMod if a.dtype.is_integer() => "Mod",
            _ => binary_formula(op),
        };
        self.formula(formula, &operands)
    }

    pub(super) fn select(&mut self, condition: Wire, if_true: Wire, if_false: Wire) -> Wire {
        let inputs = [condition, self.carried(if_true), self.carried(if_false)];
        let chosen = self.op("Where", &inputs);
        self.cast(chosen, if_true.dtype)
    }

    /// A float as an integer: NaN gives 0, and one out of range gives the nearest end.
    fn saturate(&mut self, x: Wire, to: DType) -> Wire {
        let (low, high): (i128, i128) = match to {
            DType::I8 => (i8::MIN.into(), i8::MAX.into()),
            DType::I16 => (i16::MIN.into(), i16::MAX.into()),
            DType::I32 => (i32::MIN.into(), i32::MAX.into()),
            DType::I64 => (i64::MIN.into(), i64::MAX.into()),
            DType::U8 => (0, u8::MAX.into()),
            DType::U16 => (0, u16::MAX.into()),
            DType::U32 => (0, u32::MAX.into()),
            _ => (0, u64::MAX.into()),
        };
        let x = self.widened(x);
        // Both bounds are powers of two or zero, and so exact; `high` itself may not be.
        let (low, limit) =
            (self.number(low as f64, x.dtype), self.number((high + 1) as f64, x.dtype));
        let too_large = self.op("GreaterOrEqual", &[x, limit]);
        let raised = self.op("Max", &[x, low]);
        let fits = self.formula("Where(Less(a, b), a, 0)", &[raised, limit]);
        let known = self.formula("Where(IsNaN(a), 0, b)", &[x, fits]);
        let (whole, high) = (self.cast(known, to), self.integer(high as i64));
        let high = self.cast(high, to);
        self.select(too_large, high, whole)
    }
}
