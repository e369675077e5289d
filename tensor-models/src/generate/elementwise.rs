//! The steps that work element by element, or lane by lane.

use super::loops::{Access, each, each_run, in_lanes};
use super::{Generator, refusal, type_name};
use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;
use crate::primitives::error::Result;
use crate::primitives::primitive::{ArgExtreme, Binary, Op, Quantized, Softmax, Unary};

/// A call of a row of the operation table. It never fuses a product with a sum, so that every target
/// gives the same bits.
fn unary(row: UnaryOp, dtype: DType, x: &str) -> String {
    format!("<functions::{row:?} as functions::UnaryFn<{}>>::apply::<false>({x})", type_name(dtype))
}

fn binary(row: BinaryOp, dtype: DType, a: &str, b: &str) -> String {
    format!(
        "<functions::{row:?} as functions::BinaryFn<{}>>::apply::<false>({a}, {b})",
        type_name(dtype)
    )
}

impl Generator<'_> {
    pub(super) fn elementwise(&mut self, op: &Op, x: &[usize]) -> Result<String> {
        use BinaryOp::{Div, FloorDiv, FloorMod, Pow};
        let (own, result) =
            (self.dtype(x.first().copied().unwrap_or(self.now)), self.dtype(self.now));
        let formula = match op {
            Op::Cast(_) | Op::Unary(Unary(UnaryOp::Cast)) => {
                format!("cast::<_, {}>(*a)", type_name(result))
            }
            Op::Unary(Unary(row)) => unary(*row, own, "*a"),
            Op::Binary(Binary(Div | FloorDiv | FloorMod | Pow)) if own.is_integer() => {
                return Err(refusal("it can fail on integers, and firmware could not report that"));
            }
            Op::Binary(Binary(row)) => binary(*row, own, "*a", "*b"),
            Op::Select(_) => "if *a { *b } else { *c }".into(),
            Op::Quantized(Quantized::Pairwise(function)) => {
                format!("const {{ {function:?} }}.apply(*a, *b)")
            }
            Op::Quantized(Quantized::Quantize(units)) => {
                format!("const {{ {units:?} }}.quantize(*a)")
            }
            Op::Quantized(Quantized::Lookup) => {
                self.read("table", x[1])?.check(&[256], 1)?;
                return self.map(&x[..1], "*table.add(*a as u8 as usize)");
            }
            Op::Quantized(Quantized::Total { axes, total }) => {
                let finish = format!("const {{ {total:?} }}.apply(state)");
                return self.fold(x[0], axes, ["0i32", "state.wrapping_add(*x as i32)", &finish]);
            }
            Op::Quantized(Quantized::Softmax(softmax)) => {
                return self.integer_softmax(x[0], &format!("{softmax:?}"));
            }
            Op::Reduce(how) => return self.reduce(x[0], how.op, &how.axes),
            Op::ArgExtreme(how) => return self.position(x[0], how),
            Op::Softmax(how) => return self.softmax(x[0], how),
            _ => return Err(refusal("firmware has no code for it")),
        };
        self.map(x, &formula)
    }

    /// `formula` of the pointers `a`, `b` and `c`, whose tensors broadcast.
    fn map(&mut self, x: &[usize], formula: &str) -> Result<String> {
        let (sizes, mut accesses) = (self.sizes(self.now), Vec::new());
        for (name, &x) in ["a", "b", "c"].into_iter().zip(x) {
            accesses.push(self.read(name, x)?.stretched(self.sizes(x), sizes.len()));
        }
        accesses.push(self.write(x)?);
        each(sizes, &accesses.iter().collect::<Vec<_>>(), &format!("out.write({formula});"))
    }

    /// A reduction, from the first `state`, the next one, and the result of the last.
    fn fold(
        &mut self,
        x: usize,
        axes: &[bool],
        [start, step, finish]: [&str; 3],
    ) -> Result<String> {
        let (sizes, from) = (self.sizes(x), self.read("x", x)?);
        let kept: Vec<_> =
            sizes.iter().zip(axes).map(|(&size, &goes)| if goes { 1 } else { size }).collect();
        let mut out = self.write(&[])?;
        out.strides = Access::whole("out", &kept).stretched(&kept, kept.len()).strides;
        in_lanes(sizes, axes, &[&from, &out], |lane| {
            format!(
                "let mut state = {start}; {} out.write({finish});",
                lane(&format!("state = {step};"))
            )
        })
    }

    fn reduce(&mut self, x: usize, how: ReduceOp, axes: &[bool]) -> Result<String> {
        let (dtype, count) = (self.dtype(x), self.len(x) / self.len(self.now));
        let element = type_name(dtype);
        let (start, row) = match how {
            ReduceOp::Sum => (format!("0{element}"), BinaryOp::Add),
            ReduceOp::Mean if dtype.is_float() => (format!("0{element}"), BinaryOp::Add),
            ReduceOp::Prod => (format!("1{element}"), BinaryOp::Mul),
            ReduceOp::Any => ("false".into(), BinaryOp::Or),
            ReduceOp::All => ("true".into(), BinaryOp::And),
            ReduceOp::Max => ("*x".into(), BinaryOp::Maximum),
            ReduceOp::Min => ("*x".into(), BinaryOp::Minimum),
            ReduceOp::Mean => return Err(refusal("it takes only floats")),
        };
        if (dtype == DType::Bool) != matches!(how, ReduceOp::Any | ReduceOp::All) {
            return Err(refusal(format_args!("it does not take {dtype}")));
        }
        let finish = if how == ReduceOp::Mean {
            format!("state / {count}{element}")
        } else {
            "state".into()
        };
        self.fold(x, axes, [&start, &binary(row, dtype, "state", "*x"), &finish])
    }

    /// The state is the best element, its place, and the place of the next. The first NaN is the best.
    fn position(&mut self, x: usize, how: &ArgExtreme) -> Result<String> {
        let axes: Vec<_> = (0..self.sizes(x).len()).map(|axis| axis == how.axis).collect();
        let no_better = if how.largest { "<=" } else { ">=" };
        let step = format!(
            "if *x {no_better} state.0 || state.0 != state.0 {{ (state.0, state.1, state.2 + 1) }} \
             else {{ (*x, state.2, state.2 + 1) }}"
        );
        self.fold(x, &axes, ["(*x, 0u32, 0u32)", &step, "state.1 as i64"])
    }

    fn softmax(&mut self, x: usize, how: &Softmax) -> Result<String> {
        let (dtype, from, out) = (self.dtype(x), self.read("x", x)?, self.write(&[x])?);
        let axes: Vec<_> = (0..self.sizes(x).len()).map(|axis| axis == how.axis).collect();
        let (largest, power) =
            (binary(BinaryOp::Maximum, dtype, "max", "*x"), unary(UnaryOp::Exp, dtype, "below"));
        let (kept, total, scale) = match how.log {
            true => ("below", unary(UnaryOp::Ln, dtype, "sum"), "*out -= total;"),
            false => ("power", "sum".into(), "*out /= total;"),
        };
        in_lanes(self.sizes(x), &axes, &[&from, &out], |lane| {
            let powers = format!(
                "let below = *x - max; let power = {power}; sum += power; out.write({kept});"
            );
            let [max, powers, scale] = [&format!("max = {largest};"), &powers, scale].map(lane);
            format!(
                "let (mut max, mut sum) = (*x, 0.0); {max} {powers} let total = {total}; {scale}"
            )
        })
    }

    fn integer_softmax(&mut self, x: usize, softmax: &str) -> Result<String> {
        let len = self.sizes(x).last().copied().unwrap_or(1);
        let (mut from, mut out) = (self.read("x", x)?, self.write(&[x])?);
        (from.strides, out.strides) = (vec![len as isize], vec![len as isize]);
        let copy = if self.place(x)? == self.place(self.now)? {
            String::new()
        } else {
            format!("out.copy_from_nonoverlapping(x, {len});")
        };
        let body = format!(
            "{copy} const {{ {softmax} }}.apply(::core::slice::from_raw_parts_mut(out, {len}));"
        );
        each_run(&[self.len(x) / len], &[(&from, len), (&out, len)], &body)
    }
}
