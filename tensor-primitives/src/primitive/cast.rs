//! The conversion to another element type that a walk makes for itself. A user's is a [`Unary`].

use super::*;
use crate::kernels::element::{self, DType};
use crate::kernels::{functions, map};

#[derive(Clone)]
pub struct Cast(pub DType);

impl Primitive for Cast {
    #[inline]
    fn name(&self) -> &'static str {
        "cast"
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(0) { step.give(0, g) } else { step.pass_through_integers() }
    }

    /// A walk converts floats to and from its own type, and indices to `i64`.
    fn evaluator<W: Wide>(&self) -> Evaluator {
        use half::{bf16, f16};

        match self.0 {
            DType::I64 => |_, x| indices(&x[0].operand()),
            DType::F16 => evaluate::<(W, f16), Self>,
            DType::BF16 => evaluate::<(W, bf16), Self>,
            DType::F32 if const { size_of::<W>() == 8 } => evaluate::<(W, f32), Self>,
            DType::F64 if const { size_of::<W>() == 4 } => evaluate::<(W, f64), Self>,
            _ => |op, x| match x[0].dtype() {
                DType::F16 => evaluate::<(f16, W), Self>(op, x),
                DType::BF16 => evaluate::<(bf16, W), Self>(op, x),
                _ if const { size_of::<W>() == 8 } => evaluate::<(f32, W), Self>(op, x),
                _ => evaluate::<(f64, W), Self>(op, x),
            },
        }
    }
}

fn indices(x: &Operand<'_>) -> Result<Value> {
    macro_rules! by_type {
        ($($dtype:ident $t:ty),*) => {
            |at| match x.dtype() {
                $(DType::$dtype => x.elements.typed::<$t>()[at] as i64,)*
                _ => x.elements.typed::<i64>()[at],
            }
        };
    }
    let read = by_type!(I8 i8, I16 i16, I32 i32, U8 u8, U16 u16, U32 u32, U64 u64);
    let buffer = crate::allocate("cast", x.sizes, &mut |out| {
        let places = crate::kernels::positions::Positions::new(x.offset, x.sizes, x.strides);
        places.for_each(|at| out.push(read(at)));
        Ok(())
    })?;
    Ok(Value::new(crate::kernels::AnyBuffer::new(buffer), x.sizes))
}

impl Term {
    pub fn cast(self, to: DType) -> Self {
        if self.value.dtype() == to { self } else { self.apply(Cast(to), []) }
    }
}

impl<T: element::Primitive, U: element::Primitive> Compute<(T, U)> for Cast {
    type Out = U;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, U>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        map::unary::<T, functions::Cast<U>>(Isa::best(), out, x[0].strided());
        Ok(())
    }
}

#[test]
fn a_walk_reads_indices_of_any_integer_type() {
    use crate::testing::*;
    assert_eq!(run::<i64>(in_f64(Cast(DType::I64)), &[&array(&[2], [200u8, 3])]), [200, 3]);
    assert_eq!(run::<f64>(in_f64(Cast(DType::F64)), &[&array(&[1], [0.5f32])]), [0.5]);
}
