//! A row of the operation table on one operand.

use super::*;
use crate::kernels::functions::{UnaryFn, UnaryOp};
use crate::kernels::map;
#[cfg(feature = "alloc")]
use crate::kernels::{AnyBuffer, functions, isa::NATIVE_FMA};

#[derive(Clone)]
pub struct Unary(pub UnaryOp);

impl Primitive for Unary {
    #[inline]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        match self.0 {
            UnaryOp::Cast => Cast(step.value.dtype()).derivative(step, g),
            op if step.wants(0) => step.give(0, Slope::Unary(op).times(step, g)?),
            _ => Err(step.no_gradient()),
        }
    }

    /// The one that a first derivative uses on whole tensors has a vector loop.
    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match self.0 {
            UnaryOp::Exp => evaluate::<(W, functions::Exp), Self>,
            UnaryOp::Neg => one_by_one::<W, functions::Neg>,
            UnaryOp::Sign => one_by_one::<W, functions::Sign>,
            UnaryOp::Sin => one_by_one::<W, functions::Sin>,
            UnaryOp::Cos => one_by_one::<W, functions::Cos>,
            UnaryOp::Ln => one_by_one::<W, functions::Ln>,
            UnaryOp::Ln1p => one_by_one::<W, functions::Ln1p>,
            UnaryOp::Sqrt => one_by_one::<W, functions::Sqrt>,
            UnaryOp::Sinh => one_by_one::<W, functions::Sinh>,
            UnaryOp::Cosh => one_by_one::<W, functions::Cosh>,
            UnaryOp::Sigmoid => one_by_one::<W, functions::Sigmoid>,
            UnaryOp::Erf => one_by_one::<W, functions::Erf>,
            _ => crate::call::refuse,
        }
    }
}

#[cfg(feature = "alloc")]
impl Unary {
    /// The call for a small tensor's recording, which has no vector loop to compile.
    #[inline]
    pub fn scalar_call<T: Element, F: UnaryFn<T>>() -> Call {
        Call { op: Self(F::OP).into(), evaluator: one_by_one::<T, F> }
    }
}

/// Whether a result of elements `U` can be written over elements `T`.
pub const fn keeps_type<T: Element, U: Element>() -> bool {
    T::DTYPE.names_same_type(U::DTYPE) && !core::mem::needs_drop::<T>()
}

impl<T: Element, F: UnaryFn<T>> Compute<(T, F)> for Unary {
    type Out = F::Out;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, F::Out>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        map::unary::<T, F>(Isa::best(), out, x[0].strided());
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        if const { !keeps_type::<T, F::Out>() } {
            return None;
        }
        map::unary_in_place::<T, F>(Isa::best(), x[0].spare(sizes)?);
        Some(x[0].clone())
    }
}

#[cfg(feature = "alloc")]
pub(crate) fn one_by_one<T: Element, F: UnaryFn<T>>(op: &Op, x: &mut [Value]) -> Result<Value> {
    #[inline(never)]
    fn each<T: Element, U: Element>(op: &Op, x: &Value, f: fn(T) -> U) -> Result<Value> {
        let buffer = crate::allocate(op.name(), x.sizes(), &mut |out| {
            x.operand().strided::<T>().elements().for_each(|x| out.push(f(x.clone())));
            Ok(())
        })?;
        Ok(Value::new(AnyBuffer::new(buffer), x.sizes()))
    }
    each(op, &x[0], F::apply::<NATIVE_FMA>)
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn overwrites_only_an_operand_that_nothing_else_holds() {
    use crate::testing::*;
    let (call, x) = (Compute::<(f64, functions::Neg)>::call(Unary(UnaryOp::Neg)), array(&[2], [1.0, -2.0]));
    assert_eq!((run::<f64>(call.clone(), &[&x]), elements::<f64>(&x)), (alloc::vec![-1.0, 2.0], alloc::vec![1.0, -2.0]));
    let place = x.buffer().as_slice().typed::<f64>().as_ptr();
    assert_eq!(call.apply(&mut [x]).unwrap().buffer().as_slice().typed::<f64>().as_ptr(), place);
}
