//! The walk through complex numbers.
//!
//! It stays in real ones. A complex value has two gradients, the slopes of the loss by its two parts. An
//! operation that treats the parts alike runs its real derivative on each, and the others are here.

use core::f64::consts::{LOG2_E, LOG10_E};
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Step, Term, tracked_inputs};
use crate::Value;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;
use crate::primitive::{Binary, Identity, Op, PackedOp, Parts, Reduce, Unary};

/// The real and imaginary parts of complex numbers.
#[derive(Clone)]
struct Pair(Term, Term);

impl Step<'_> {
    /// Whether the result or the first operand is complex. That of a custom gradient is no operand.
    pub(super) fn is_complex(&self) -> bool {
        let first =
            self.inputs().first().filter(|_| !matches!(self.origin.op, PackedOp::Custom(_)));
        first.into_iter().chain([self.value]).any(|x| x.dtype().is_complex())
    }

    /// Hands on the slopes by the result's real part and, if it has one, its imaginary part.
    pub(super) fn through_complex(&mut self, real: Term, imaginary: Option<Value>) -> Result<()> {
        let g = match imaginary {
            Some(imaginary) => Pair(real, self.kernels.term(imaginary)),
            None => Pair(real, self.constant(0.0).broadcast_like(self.value)),
        };
        match self.origin.op.unpacked() {
            Op::Identity(Identity::Source) => Err(Error::message(
                ErrorKind::Record,
                "value_and_grad: a parameter of complex numbers has no gradient; make parameters of \
                 its two parts, and join them with `re.complex(im)`",
            )),
            Op::Parts(Parts::Real) => self.give_pair(0, g),
            Op::Parts(Parts::Imaginary) => self.give_pair(0, Pair(g.1, g.0)),
            Op::Parts(Parts::Join(_)) => {
                let mut wanted = [g.0, g.1].into_iter().enumerate();
                wanted.try_for_each(|(side, g)| self.give_pair(side, Pair(g.clone(), g)))
            }
            Op::Unary(Unary(UnaryOp::Cast)) if !self.wants(0) => self.pass_through_integers(),
            Op::Unary(Unary(op)) => self.give_pair(0, self.through_unary(op, g)?),
            Op::Binary(Binary(op)) => {
                for side in 0..2 {
                    if self.wants(side) {
                        self.give_pair(side, self.through_binary(op, side, g.clone())?)?;
                    }
                }
                Ok(())
            }
            Op::Fourier(fourier) => {
                let g = g.0.apply(Parts::Join(fourier.complex_type()), [g.1.value]).finish()?;
                let spread = fourier.transposed(g, self.input(0))?;
                self.give_pair(0, self.parts_of(&spread))
            }
            // Each operand gets `g` times the other's conjugate.
            Op::MatMul(_) | Op::Cross(_) => {
                self.as_real(g.clone())?;
                self.part = Parts::Imaginary;
                self.as_real(Pair(g.1, negated(g.0)))
            }
            Op::Reduce(Reduce { op: ReduceOp::Sum | ReduceOp::Mean, .. })
            | Op::Assign(_)
            | Op::BooleanMask(_)
            | Op::Broadcast(_)
            | Op::Cumsum(_)
            | Op::Gather(_)
            | Op::Identity(_)
            | Op::Join(_)
            | Op::Pad(_)
            | Op::Permute(_)
            | Op::Pick(_)
            | Op::Put(_)
            | Op::Reshape(_)
            | Op::Select(_)
            | Op::Slice(_)
            | Op::Tile(_) => self.as_real(g),
            _ => Err(self.no_gradient()),
        }
    }

    /// Runs the operation's real derivative on each part of `g`, for that part of the operands.
    fn as_real(&mut self, g: Pair) -> Result<()> {
        let op = &self.origin.op;
        op.derivative(self, g.0)?;
        self.on_imaginary_parts(|step| op.derivative(step, g.1))
    }

    /// Runs `work` so that what it gives to complex operands goes to their imaginary parts.
    fn on_imaginary_parts(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let complex =
            tracked_inputs(self.value, self.recording).filter(|x| x.0.dtype().is_complex());
        let places = alloc::collections::BTreeSet::from_iter(complex.map(|x| x.1));
        let exchange = |step: &mut Self| {
            for &place in &places {
                let slot = &mut step.slots[place];
                let real = slot.gradient.take();
                slot.gradient = core::mem::replace(&mut slot.notes(step.notes).imaginary, real);
            }
        };
        exchange(self);
        let outcome = work(self);
        exchange(self);
        outcome
    }

    /// A real operand takes the real part alone.
    fn give_pair(&mut self, operand: usize, g: Pair) -> Result<()> {
        if !self.wants(operand) {
            return Ok(());
        }
        self.give_summed(operand, g.0)?;
        match self.input(operand).dtype().is_complex() {
            true => self.on_imaginary_parts(|step| step.give_summed(operand, g.1)),
            false => Ok(()),
        }
    }

    fn parts_of(&self, z: &Value) -> Pair {
        let part = |part: Parts| self.kernels.term(z.clone()).apply(part, []);
        Pair(part(Parts::Real), part(Parts::Imaginary))
    }

    fn number(&self, value: f64) -> Pair {
        Pair(self.constant(value), self.constant(0.0))
    }

    /// An analytic function's operand gets `g` times the conjugate of its slope.
    fn through_unary(&self, op: UnaryOp, g: Pair) -> Result<Pair> {
        let (x, y) = (|| self.parts_of(self.input(0)), || self.parts_of(self.value));
        let one = || self.number(1.0);
        let slope = match op {
            UnaryOp::Cast => return Ok(g),
            UnaryOp::Neg => return Ok(-g),
            UnaryOp::Conj => return Ok(g.conj()),
            UnaryOp::Abs => return Ok(x().over_modulus(x()).scaled(g.0)),
            UnaryOp::Sign => {
                let across = (g * y().conj()).1;
                return Ok((y() * Pair(self.constant(0.0), across)).over_modulus(x()));
            }
            UnaryOp::Square => x() + x(),
            UnaryOp::Sqrt => self.number(0.5) / y(),
            UnaryOp::Rsqrt => y().scaled(self.constant(-0.5)) / x(),
            UnaryOp::Recip => -y() / x(),
            UnaryOp::Exp => y(),
            UnaryOp::ExpM1 => x().exp(),
            UnaryOp::Ln => one() / x(),
            UnaryOp::Ln1p => one() / (x() + one()),
            UnaryOp::Log2 => self.number(LOG2_E) / x(),
            UnaryOp::Log10 => self.number(LOG10_E) / x(),
            UnaryOp::Sin => x().turned().cosh(),
            UnaryOp::Cos => x().turned().sinh().turned(),
            UnaryOp::Tan => one() + y() * y(),
            UnaryOp::Sinh => x().cosh(),
            UnaryOp::Cosh => x().sinh(),
            UnaryOp::Tanh => (one() - y()) * (one() + y()),
            UnaryOp::Sigmoid => y() * (one() - y()),
            UnaryOp::Asin => one() / y().turned().cosh(),
            UnaryOp::Acos => one() / y().turned().sinh().turned(),
            UnaryOp::Atan => one() / (one() + x() * x()),
            UnaryOp::Asinh => one() / y().cosh(),
            UnaryOp::Acosh => one() / y().sinh(),
            UnaryOp::Atanh => one() / ((one() - x()) * (one() + x())),
            _ => return Err(self.no_gradient()),
        };
        Ok(g * slope.conj())
    }

    fn through_binary(&self, op: BinaryOp, side: usize, g: Pair) -> Result<Pair> {
        let (x, y) = (|side| self.parts_of(self.input(side)), || self.parts_of(self.value));
        let slope = match (op, side) {
            (BinaryOp::Add, _) | (BinaryOp::Sub, 0) => return Ok(g),
            (BinaryOp::Sub, _) => return Ok(-g),
            (BinaryOp::Mul, _) => x(1 - side),
            (BinaryOp::Div, 0) => self.number(1.0) / x(1),
            (BinaryOp::Div, _) => -y() / x(1),
            (BinaryOp::Pow, 0) => {
                let Pair(re, im) = x(1) - self.number(1.0);
                let less = re.apply(Parts::Join(self.value.dtype()), [im.value]).finish()?;
                let power = self.origin.call().apply(&mut [self.input(0).clone(), less])?;
                x(1) * self.parts_of(&power)
            }
            (BinaryOp::Pow, _) => y() * x(0).ln(),
            _ => return Err(self.no_gradient()),
        };
        Ok(g * slope.conj())
    }
}

fn function(op: UnaryOp, x: &Term) -> Term {
    x.clone().apply(Unary(op), [])
}

fn negated(x: Term) -> Term {
    function(UnaryOp::Neg, &x)
}

impl Pair {
    fn conj(self) -> Self {
        Self(self.0, negated(self.1))
    }

    /// This times `i`.
    fn turned(self) -> Self {
        Self(negated(self.1), self.0)
    }

    fn scaled(self, factor: Term) -> Self {
        Self(self.0 * factor.clone(), self.1 * factor)
    }

    fn modulus(self) -> Term {
        self.0.binary(BinaryOp::Hypot, self.1)
    }

    /// This over the modulus of `z`, or 0 where that is 0.
    fn over_modulus(self, z: Self) -> Self {
        let (kernels, modulus) = (z.0.kernels, z.modulus());
        let is_zero = modulus.clone().binary(BinaryOp::Equal, kernels.constant(0.0));
        let divisor = is_zero.select(kernels.constant(f64::INFINITY), modulus);
        Self(self.0 / divisor.clone(), self.1 / divisor)
    }

    /// `a(re) cos(im) + i b(re) sin(im)`
    fn wound(self, a: UnaryOp, b: UnaryOp) -> Self {
        let (cos, sin) = (function(UnaryOp::Cos, &self.1), function(UnaryOp::Sin, &self.1));
        Self(function(a, &self.0) * cos, function(b, &self.0) * sin)
    }

    fn exp(self) -> Self {
        self.wound(UnaryOp::Exp, UnaryOp::Exp)
    }

    fn sinh(self) -> Self {
        self.wound(UnaryOp::Sinh, UnaryOp::Cosh)
    }

    fn cosh(self) -> Self {
        self.wound(UnaryOp::Cosh, UnaryOp::Sinh)
    }

    fn ln(self) -> Self {
        Self(function(UnaryOp::Ln, &self.clone().modulus()), self.1.binary(BinaryOp::Atan2, self.0))
    }
}

impl Neg for Pair {
    type Output = Self;

    fn neg(self) -> Self {
        Self(negated(self.0), negated(self.1))
    }
}

impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Pair {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Pair {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Add::add(other.clone().scaled(self.0), other.scaled(self.1).turned())
    }
}

/// The modulus is never squared, and so stays in range.
impl Div for Pair {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let modulus = divisor.clone().modulus();
        let over = |z: Self| Self(z.0 / modulus.clone(), z.1 / modulus.clone());
        over(self.mul(over(divisor.conj())))
    }
}
