//! A node of a graph that is being built, and the arithmetic on it.

use std::rc::Rc;

use super::{Builder, Entry, Int, invalid};
use crate::evaluate::{converted, elements};
use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;
use crate::primitives::error::Error;
use crate::primitives::graph::Kind;
use crate::primitives::primitive::*;
use crate::primitives::{Call, Value};

#[derive(Clone, Copy)]
pub struct Wire<'a> {
    pub builder: &'a Builder,
    pub(super) id: usize,
}

/// A wire, or a number that becomes a scalar of its partner's type.
pub trait IntoWire<'a> {
    fn beside(self, partner: Wire<'a>) -> Wire<'a>;
}

impl<'a> IntoWire<'a> for Wire<'a> {
    fn beside(self, _: Wire<'a>) -> Wire<'a> {
        self
    }
}

impl<'a> IntoWire<'a> for f64 {
    fn beside(self, partner: Wire<'a>) -> Wire<'a> {
        partner.builder.number(self, partner.dtype())
    }
}

impl<'a> IntoWire<'a> for &Int {
    fn beside(self, partner: Wire<'a>) -> Wire<'a> {
        partner.builder.scalar(self).cast(partner.dtype())
    }
}

/// The lowest and the highest value of `bool` or an integer type.
pub fn range_of(dtype: DType) -> (i128, i128) {
    match dtype {
        DType::Bool => (0, 1),
        DType::I8 => (i8::MIN.into(), i8::MAX.into()),
        DType::I16 => (i16::MIN.into(), i16::MAX.into()),
        DType::I32 => (i32::MIN.into(), i32::MAX.into()),
        DType::I64 => (i64::MIN.into(), i64::MAX.into()),
        DType::U8 => (0, u8::MAX.into()),
        DType::U16 => (0, u16::MAX.into()),
        DType::U32 => (0, u32::MAX.into()),
        _ => (0, u64::MAX.into()),
    }
}

impl Builder {
    /// A scalar of `dtype`.
    pub fn number(&self, number: f64, dtype: DType) -> Wire<'_> {
        let exact = Value::scalar(number);
        self.constant(converted(&exact, dtype).unwrap_or(exact))
    }
}

impl<'a> Wire<'a> {
    pub(super) fn entry<R>(self, read: impl FnOnce(&Entry) -> R) -> R {
        read(&self.builder.entries.borrow()[self.id])
    }

    /// What tells it from every other wire of its builder.
    pub fn id(self) -> usize {
        self.id
    }

    pub fn dtype(self) -> DType {
        self.entry(|entry| entry.dtype)
    }

    pub fn dims(self) -> Rc<[Int]> {
        self.entry(|entry| entry.dims.clone())
    }

    pub fn rank(self) -> usize {
        self.entry(|entry| entry.dims.len())
    }

    pub fn has_rank(self) -> bool {
        self.entry(|entry| entry.has_rank)
    }

    pub fn size(self, axis: usize) -> Int {
        self.entry(|entry| entry.dims.get(axis).cloned()).unwrap_or_else(|| {
            self.failing(invalid(format_args!("shape {:?} has no axis {axis}", self.dims())));
            1.into()
        })
    }

    /// The sizes, if all are static.
    pub fn sizes(self) -> Option<Vec<usize>> {
        self.entry(|entry| {
            entry.dims.iter().map(Int::size).collect::<Option<_>>().filter(|_| entry.has_rank)
        })
    }

    /// The number of elements, if it is static.
    pub fn count(self) -> Option<usize> {
        Some(self.sizes()?.iter().product())
    }

    /// Whether no input leads to it.
    pub fn is_constant(self) -> bool {
        self.entry(|entry| entry.is_constant)
    }

    /// The value of a small constant that is no weight, which another graph may as well hold itself.
    pub fn plain_value(self) -> Option<Value> {
        let is_small = self.count()? <= super::SMALL && !self.entry(|entry| entry.is_weight);
        is_small.then(|| self.builder.value(self.id))?.filter(|value| !value.is_tracked())
    }

    pub(super) fn computed(self) -> Option<Value> {
        self.entry(
            |entry| {
                if let Kind::Constant(value) = &entry.kind { Some(value.clone()) } else { None }
            },
        )
    }

    pub(super) fn is_computed(self) -> bool {
        self.entry(|entry| matches!(entry.kind, Kind::Constant(_)))
    }

    /// The one element of a constant that no gradient follows.
    pub fn literal(self) -> Option<f64> {
        let value =
            self.computed().filter(|value| self.count() == Some(1) && !value.is_tracked())?;
        elements(&value).ok()?.first().copied()
    }

    /// The call that gives it, and its operands.
    pub fn call(self) -> Option<(Call, Vec<Self>)> {
        self.entry(|entry| match &entry.kind {
            Kind::Call(call) => {
                Some((call.clone(), entry.operands.iter().map(|&id| Self { id, ..self }).collect()))
            }
            _ => None,
        })
    }

    /// Gives it a name, unless it has one.
    pub fn named(self, name: &str) -> Self {
        self.builder.entries.borrow_mut()[self.id].name.get_or_insert_with(|| name.into());
        self
    }

    pub fn failing(self, error: Error) -> Self {
        self.builder.fail(error);
        self
    }

    /// `op` of this and the `others`, with no rewriting.
    pub fn apply(self, op: impl Into<Op>, others: &[Self]) -> Self {
        self.builder.call(op.into(), &[&[self], others].concat())
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        self.builder.arithmetic(Unary(op).into(), &[self])
    }

    pub fn binary(self, op: BinaryOp, other: impl IntoWire<'a>) -> Self {
        self.builder.arithmetic(Binary(op).into(), &[self, other.beside(self)])
    }

    pub fn greater(self, other: impl IntoWire<'a>) -> Self {
        other.beside(self).less(self)
    }

    pub fn greater_equal(self, other: impl IntoWire<'a>) -> Self {
        other.beside(self).less_equal(self)
    }

    /// `a` where this holds, and `b` elsewhere.
    pub fn select(self, a: Self, b: impl IntoWire<'a>) -> Self {
        self.builder.arithmetic(Select.into(), &[self, a, b.beside(a)])
    }

    pub fn clip(self, low: impl IntoWire<'a>, high: impl IntoWire<'a>) -> Self {
        self.max(low).min(high)
    }

    pub fn matmul(self, other: Self) -> Self {
        let product = self.widened().apply(MatMul, &[other.widened()]);
        if self.dtype().is_float() { product.cast(self.dtype()) } else { product }
    }

    pub fn sum(self, axes: &[usize]) -> Self {
        self.reduce(ReduceOp::Sum, axes)
    }

    pub fn mean(self, axes: &[usize]) -> Self {
        self.reduce(ReduceOp::Mean, axes)
    }
}

macro_rules! methods {
    (unary: $($unary:ident $unary_op:ident),*; binary: $($binary:ident $binary_op:ident),*;) => {
        impl<'a> Wire<'a> {
            $(pub fn $unary(self) -> Self {
                self.unary(UnaryOp::$unary_op)
            })*

            $(pub fn $binary(self, other: impl IntoWire<'a>) -> Self {
                self.binary(BinaryOp::$binary_op, other)
            })*
        }
    };
}

methods! {
    unary: abs Abs, square Square, sqrt Sqrt, exp Exp, ln Ln, tanh Tanh, sigmoid Sigmoid, relu Relu,
        floor Floor, ceil Ceil, round Round, sign Sign;
    binary: max Maximum, min Minimum, less Less, less_equal LessEqual, equal Equal, pow Pow,
        floor_div FloorDiv, floor_mod FloorMod;
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'a, B: IntoWire<'a>> std::ops::$name<B> for Wire<'a> {
            type Output = Self;

            fn $method(self, other: B) -> Self {
                self.binary(BinaryOp::$op, other)
            }
        }

        impl<'a> std::ops::$name<Wire<'a>> for f64 {
            type Output = Wire<'a>;

            fn $method(self, other: Wire<'a>) -> Wire<'a> {
                self.beside(other).binary(BinaryOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, BitAnd bitand And, BitOr bitor Or);

impl std::ops::Neg for Wire<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Neg)
    }
}

impl std::ops::Not for Wire<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(UnaryOp::Not)
    }
}
