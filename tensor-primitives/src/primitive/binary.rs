//! A row of the operation table on two operands, which broadcast.

use super::*;
use crate::kernels::functions::{BinaryFn, BinaryOp};
use crate::kernels::map;
use crate::kernels::positions::{Axis, Positions};
#[cfg(feature = "alloc")]
use crate::kernels::{AnyBuffer, functions, isa::NATIVE_FMA};

#[derive(Clone)]
pub struct Binary(pub BinaryOp);

impl Primitive for Binary {
    #[inline]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        // The last to use `g` takes it, so that a bias is summed before its partner overwrites it.
        if step.wants(0) && step.wants(1) {
            self.give_side(step, g.clone(), 1)?;
        }
        self.give_side(step, g, usize::from(!step.wants(0)))
    }

    /// Those that a first derivative uses on whole tensors have vector loops.
    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match self.0 {
            BinaryOp::Add => evaluate::<(W, functions::Add), Self>,
            BinaryOp::Sub => evaluate::<(W, functions::Sub), Self>,
            BinaryOp::MulNoNan => evaluate::<(W, functions::MulNoNan), Self>,
            BinaryOp::Mul => one_by_one::<W, functions::Mul>,
            BinaryOp::Div => evaluate::<(W, functions::Div), Self>,
            BinaryOp::FloorDiv => one_by_one::<W, functions::FloorDiv>,
            BinaryOp::Pow => one_by_one::<W, functions::Pow>,
            BinaryOp::Atan2 => one_by_one::<W, functions::Atan2>,
            BinaryOp::Hypot => one_by_one::<W, functions::Hypot>,
            BinaryOp::Equal => evaluate::<(W, functions::Equal), Self>,
            BinaryOp::Less => evaluate::<(W, functions::Less), Self>,
            BinaryOp::LessEqual => one_by_one::<W, functions::LessEqual>,
            _ => crate::call::refuse,
        }
    }
}

#[cfg(feature = "alloc")]
impl Binary {
    fn give_side(&self, step: &mut Step<'_>, g: Term, side: usize) -> Result<()> {
        let share = match (self.0, side) {
            _ if !step.wants(side) => return Err(step.no_gradient()),
            (BinaryOp::Add, _) | (BinaryOp::Sub, 0) => g,
            _ => Slope::Binary { op: self.0, left: side == 0 }.times(step, g)?,
        };
        step.give_summed(side, share)
    }

    /// The call for a small tensor's recording, which has no vector loop to compile.
    #[inline]
    pub fn scalar_call<T: Element, F: BinaryFn<T>>() -> Call {
        Call { op: Self(F::OP).into(), evaluator: one_by_one::<T, F> }
    }
}

/// Checks the right operand of a function that refuses some, such as a zero divisor.
#[inline(always)]
pub fn check_operand<T: Element, F: BinaryFn<T>>(b: Strided<'_, T>) -> Result<()> {
    let any = |any: bool, b: &T| any | F::refuses(b.clone());
    let refuses = || match b.as_slice() {
        Some(all) if all.len() < 1024 || cfg!(target_os = "none") => all.iter().fold(false, any),
        _ if !cfg!(target_os = "none") && !b.strides.contains(&0) => !map::all(b, b, |b, _| !F::refuses(b.clone())),
        _ => unrepeated(b).fold(false, any),
    };
    match F::REFUSAL {
        Some(why) if refuses() => {
            Err(Error::new(ErrorKind::Value, F::OP.name(), why))
        }
        _ => Ok(()),
    }
}

/// The elements, less those that broadcasting repeats.
#[inline(never)]
fn unrepeated<T>(x: Strided<'_, T>) -> impl Iterator<Item = &T> {
    let axes: AxisVec<Axis> = Axis::all(x.sizes, x.strides).filter(|axis| axis.stride != 0 || axis.size == 0).collect();
    Positions::along(x.offset, &axes).map(move |at| &x.data[at])
}

/// Overwrites `target`, an operand that has the result's `sizes` and element type, with the result.
pub fn overwrite<T: Element, F: BinaryFn<T>>(
    target: &mut [T],
    other: &Operand<'_>,
    sizes: &[usize],
    target_is_left: bool,
) {
    if other.sizes.iter().eq(sizes) {
        return map::binary_in_place::<T, F>(Isa::best(), target, other.strided(), target_is_left);
    }
    let strides = other.spread(sizes.len());
    map::binary_in_place::<T, F>(Isa::best(), target, other.stretched(sizes, &strides), target_is_left);
}

impl<T: Element, F: BinaryFn<T>> Compute<(T, F)> for Binary {
    type Out = F::Out;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        check_operand::<T, F>(x[1].strided())?;
        x[0].broadcast_with(F::OP.name(), &x[1])
    }

    fn fill(&self, out: &mut Output<'_, F::Out>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        if x[0].sizes.iter().eq(x[1].sizes) {
            map::binary::<T, F>(Isa::best(), out, x[0].strided(), x[1].strided());
            return Ok(());
        }
        let (left, right) = (x[0].spread(sizes.len()), x[1].spread(sizes.len()));
        map::binary::<T, F>(Isa::best(), out, x[0].stretched(sizes, &left), x[1].stretched(sizes, &right));
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        if const { !unary::keeps_type::<T, F::Out>() } {
            return None;
        }
        let [a, b] = x else { return None };
        let is_left = a.spare::<T>(sizes).is_some();
        let (target, other) = if is_left { (a, b) } else { (b, a) };
        overwrite::<T, F>(target.spare(sizes)?, &other.operand(), sizes, is_left);
        Some(target.clone())
    }
}

#[cfg(feature = "alloc")]
pub(crate) fn one_by_one<T: Element, F: BinaryFn<T>>(op: &Op, x: &mut [Value]) -> Result<Value> {
    #[inline(never)]
    fn zip<T: Element, U: Element>(op: &Op, x: &[Value], f: fn(T, T) -> U) -> Result<Value> {
        let (a, b) = (x[0].operand(), x[1].operand());
        let sizes = a.broadcast_with(op.name(), &b)?;
        let (left, right) = (a.spread(sizes.len()), b.spread(sizes.len()));
        let buffer = crate::allocate(op.name(), &sizes, &mut |out| {
            let (a, b) = (a.stretched::<T>(&sizes, &left), b.stretched::<T>(&sizes, &right));
            a.elements().zip(b.elements()).for_each(|(a, b)| out.push(f(a.clone(), b.clone())));
            Ok(())
        })?;
        Ok(Value::new(AnyBuffer::new(buffer), &sizes))
    }
    check_operand::<T, F>(x[1].operand().strided())?;
    zip(op, x, F::apply::<NATIVE_FMA>)
}

#[cfg(feature = "alloc")]
mod terms {
    use super::*;

    impl Term {
        pub fn binary(self, op: BinaryOp, other: Self) -> Self {
            self.apply(Binary(op), [other.value])
        }
    }

    macro_rules! operators {
        ($($operator:ident $method:ident $op:ident;)*) => {$(
            impl core::ops::$operator for Term {
                type Output = Self;

                fn $method(self, other: Self) -> Self {
                    self.binary(BinaryOp::$op, other)
                }
            }
        )*};
    }

    // In the chain rule a zero wins over an infinity.
    operators! {
        Add add Add;
        Sub sub Sub;
        Mul mul MulNoNan;
        Div div Div;
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn broadcasts_both_ways_in_either_loop() {
    use crate::testing::*;
    let (a, b) = (array(&[2, 1], [6.0, 3.0]), array(&[2], [2.0, 4.0]));
    let vector = Compute::<(f64, functions::Div)>::call(Binary(BinaryOp::Div));
    for call in [vector, Binary::scalar_call::<f64, functions::Div>()] {
        assert_eq!(run::<f64>(call.clone(), &[&a, &b]), [3.0, 1.5, 1.5, 0.75]);
        check_derivatives(call, &[&a, &b]);
    }
}
