//! A gradient times the slope of a row of the operation table.
//!
//! The row's formula runs as one loop. Where the walk is itself recorded, the same formula
//! runs on whole values, each step a primitive, and so has a derivative of its own.

use core::cell::RefCell;
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::*;
use crate::backward::Kernels;
use crate::kernels::element::math::formula::Formula;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::{copy, derivatives};

/// The operands are the gradient, the row's two operands (or its one twice) and its result. It is
/// never recorded.
#[derive(Clone, Copy)]
pub enum Slope {
    Unary(UnaryOp),
    Binary { op: BinaryOp, left: bool },
}

impl Primitive for Slope {
    fn name(&self) -> &'static str {
        "slope"
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Slope {
    /// `g` times this slope at the operands of `step`.
    pub(super) fn times(self, step: &Step<'_>, mut g: Term) -> Result<Term> {
        let Some(formula) = self.formula() else { return Err(step.no_gradient()) };
        let own = [step.input(0), step.input(step.inputs().len() - 1), step.value].map(Value::operand);
        let is_direct = step.is_direct(&g) && own[0].dtype() == step.kernels.dtype;
        if is_direct && (step.kernels.direct.scale)(self, &mut g.value, own.each_ref()) {
            return Ok(g);
        }
        let [a, b, y] = [step.operand(0), step.operand(step.inputs().len() - 1), step.result()];
        if !step.is_recorded(&g) {
            return Ok(g.apply(self, [a.value, b.value, y.value]));
        }
        let steps = Steps { kernels: step.kernels, values: RefCell::default() };
        let slope = formula(steps.keep(a), steps.keep(b), steps.keep(y));
        Ok(g * steps.term(slope))
    }

    fn formula<F: Formula>(self) -> Option<fn(F, F, F) -> F> {
        match self {
            Self::Unary(op) => derivatives::unary_slope(op),
            Self::Binary { op, left } => derivatives::binary_slope(op, left),
        }
    }

    #[inline(never)]
    pub(crate) fn scale<W: Wide>(self, g: &mut [W], x: [&Operand<'_>; 3]) {
        let chain = match self {
            Self::Unary(op) => derivatives::unary(op),
            Self::Binary { op, left } => derivatives::binary(op, left),
        };
        let ([a, b, y], rank) = (x, x[2].rank());
        if a.sizes.iter().eq(b.sizes) {
            let x = [a.strided(), b.strided(), y.strided()];
            return derivatives::apply(Isa::best(), g, x, chain.expect("the row has a slope"));
        }
        let (left, right) = (a.spread(rank), b.spread(rank));
        let x = [a.stretched(y.sizes, &left), b.stretched(y.sizes, &right), y.strided()];
        derivatives::apply(Isa::best(), g, x, chain.expect("the row has a slope"));
    }
}

impl<W: Wide> Compute<W> for Slope {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        self.scale(out.written(), [&x[1], &x[2], &x[3]]);
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        let [g, a, b, y] = x else { return None };
        self.scale::<W>(g.spare(sizes)?, [&a.operand(), &b.operand(), &y.operand()]);
        Some(g.clone())
    }
}

/// The values of a formula so far.
struct Steps {
    kernels: Kernels,
    values: RefCell<Vec<Value>>,
}

/// A number in a formula.
#[derive(Clone, Copy)]
enum Symbolic<'a> {
    Constant(f64),
    Step(&'a Steps, usize),
}

impl Steps {
    fn keep(&self, term: Term) -> Symbolic<'_> {
        let mut values = self.values.borrow_mut();
        values.push(term.value);
        Symbolic::Step(self, values.len() - 1)
    }

    fn term(&self, number: Symbolic<'_>) -> Term {
        match number {
            Symbolic::Constant(value) => self.kernels.constant(value),
            Symbolic::Step(_, at) => self.kernels.term(self.values.borrow()[at].clone()),
        }
    }
}

impl<'a> Symbolic<'a> {
    #[inline(never)]
    fn apply(op: Op, x: &[Self]) -> Self {
        let steps = x.iter().find_map(|x| if let Self::Step(steps, _) = x { Some(*steps) } else { None });
        let steps = steps.expect("no formula computes with constants alone");
        steps.keep(steps.term(x[0]).apply(op, x[1..].iter().map(|&x| steps.term(x).value)))
    }

    #[inline(never)]
    fn unary(self, op: UnaryOp) -> Self {
        Self::apply(Unary(op).into(), &[self])
    }

    #[inline(never)]
    fn binary(self, op: BinaryOp, other: Self) -> Self {
        Self::apply(Binary(op).into(), &[self, other])
    }
}

macro_rules! rows {
    (unary $($method:ident $op:ident),*) => {$(
        fn $method(self) -> Self {
            self.unary(UnaryOp::$op)
        }
    )*};
    (binary $($method:ident $op:ident),*) => {$(
        fn $method(self, other: Self) -> Self {
            self.binary(BinaryOp::$op, other)
        }
    )*};
    (operators $($op:ident $method:ident),*) => {$(
        impl $op for Symbolic<'_> {
            type Output = Self;

            rows!(binary $method $op);
        }
    )*};
}

rows!(operators Add add, Sub sub, Mul mul, Div div);

impl Neg for Symbolic<'_> {
    type Output = Self;

    rows!(unary neg Neg);
}

impl Formula for Symbolic<'_> {
    type Mask = Self;

    rows!(unary sign Sign, sin Sin, cos Cos, exp Exp, ln Ln, sigmoid Sigmoid, erf Erf);
    rows!(unary ln_1p Ln1p, sqrt Sqrt, sinh Sinh, cosh Cosh);
    rows!(binary hypot Hypot, less Less, less_equal LessEqual, pow Pow, mul_no_nan MulNoNan);

    fn of(value: f64) -> Self {
        Self::Constant(value)
    }

    #[inline(never)]
    fn pick(mask: Self, then: Self, otherwise: Self) -> Self {
        Self::apply(Select.into(), &[mask, then, otherwise])
    }

    fn floor_div(self, divisor: Self) -> Self {
        Self::apply(Identity::StopGradient.into(), &[self.binary(BinaryOp::FloorDiv, divisor)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::functions;
    use crate::testing::*;

    macro_rules! unary {
        ($($op:ident)*) => { [$(Unary::scalar_call::<f64, functions::$op>()),*] };
    }
    macro_rules! binary {
        ($($op:ident)*) => { [$(Binary::scalar_call::<f64, functions::$op>()),*] };
    }

    #[test]
    fn every_rows_formula_can_be_differentiated_again() {
        let (positive, signed) = (array(&[3], [0.4, 1.3, 2.9]), array(&[3], [-1.7, 0.7, 2.2]));
        for call in unary!(Neg Abs Sign Square Recip Exp Sin Cos Tanh Sigmoid Erf Gelu GeluTanh Silu Softplus Relu) {
            check_derivatives(call, &[&signed]);
        }
        for call in unary!(Atan Sinh Cosh Asinh ExpM1 Erfc Lgamma Elu Relu6) {
            check_derivatives(call, &[&signed]);
        }
        for call in unary!(Tan Asin Acos Atanh) {
            check_derivatives(call, &[&array(&[3], [-0.6, 0.0, 0.3])]);
        }
        check_derivatives(Unary::scalar_call::<f64, functions::Acosh>(), &[&array(&[2], [1.3, 2.9])]);
        for call in binary!(Atan2 Hypot LogAddExp CopySign LeakyRelu) {
            check_derivatives(call, &[&signed, &array(&[3], [-1.7, 0.3, 1.1])]);
        }
        for call in unary!(Sqrt Rsqrt Ln Ln1p Log2 Log10) {
            check_derivatives(call, &[&positive]);
        }
        for call in binary!(Add Sub Mul MulNoNan Div FloorMod Pow Maximum Minimum) {
            check_derivatives(call, &[&positive, &signed]);
        }
    }
}
