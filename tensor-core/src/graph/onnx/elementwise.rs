//! Elementwise operations: the table's formulas, and where integers differ from them.

use super::writer::{Wire, Writer, range_of};
use crate::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::primitives::primitive::Op;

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

tensor_core_tables::unary_table!(unary_formulas);
tensor_core_tables::binary_table!(binary_formulas);

/// Whether `op` is a row whose formula is empty.
pub(super) fn lacks_formula(op: &Op) -> bool {
    match op {
        Op::Unary(unary) => unary_formula(unary.0) == Some(""),
        Op::Binary(binary) => binary_formula(binary.0).is_empty(),
        _ => false,
    }
}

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
            (UnaryOp::BitNot, _) if x.dtype == DType::Bool => return self.op("Not", &[x]),
            (_, Some(formula)) if x.dtype == DType::Bool => return self.formula(formula, &[x]),
            (UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Round | UnaryOp::Trunc, _)
                if x.dtype.is_integer() =>
            {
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
            _ if a.dtype == DType::Bool => binary_formula(op).trim_start_matches("Bitwise"),
            _ if !a.dtype.is_integer() => binary_formula(op),
            BinaryOp::FloorDiv if a.dtype == DType::U64 => "Div",
            BinaryOp::FloorMod if a.dtype == DType::U64 => "Mod",
            BinaryOp::FloorDiv | BinaryOp::FloorMod => return self.integer_division(op, operands),
            BinaryOp::Pow => return self.integer_power(operands, range_of(a.dtype).1.count_ones()),
            _ => binary_formula(op),
        };
        self.formula(formula, &operands)
    }

    /// Dividing the lowest integer by -1 would stop the runtime's process, so -1 is dealt with apart.
    fn integer_division(&mut self, op: BinaryOp, [a, b]: [Wire; 2]) -> Wire {
        let negates = self.formula("Equal(x, -1)", &[b]);
        let divisor = self.formula("Where(b, 1, a)", &[b, negates]);
        if op == BinaryOp::FloorMod {
            return self.op("Mod", &[a, divisor]);
        }
        let (negated, quotient) =
            (self.op("Neg", &[a]), self.formula(INTEGER_FLOOR_DIV, &[a, divisor]));
        self.select(negates, negated, quotient)
    }

    /// Squares and multiplies for each of an exponent's `bits`. onnxruntime's `Pow` goes through f64,
    /// which rounds and does not wrap.
    fn integer_power(&mut self, [base, exponent]: [Wire; 2], bits: u32) -> Wire {
        let mut power = self.number(1.0, base.dtype);
        for bit in (0..bits).rev() {
            let mask = self.integer(1 << bit);
            let mask = self.cast(mask, exponent.dtype);
            let is_clear = self.formula("Equal(BitwiseAnd(a, b), 0)", &[exponent, mask]);
            let factor = self.formula("Where(b, 1, a)", &[base, is_clear]);
            power = self.formula("Mul(Mul(a, a), b)", &[power, factor]);
        }
        power
    }

    pub(super) fn select(&mut self, condition: Wire, if_true: Wire, if_false: Wire) -> Wire {
        let inputs = [condition, self.carried(if_true), self.carried(if_false)];
        let chosen = self.op("Where", &inputs);
        self.cast(chosen, if_true.dtype)
    }

    /// A float as an integer: NaN gives 0, and one out of range gives the nearest end.
    fn saturate(&mut self, x: Wire, to: DType) -> Wire {
        let (low, high) = range_of(to);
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
