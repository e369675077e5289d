//! The commonest steps of a walk that nothing records, on borrowed operands.
//!
//! They run the kernels that their primitives do. What they save is a value for each view and a call
//! through the table, which on small tensors cost more than the arithmetic.

use super::Wide;
use crate::error::Result;
use crate::kernels::AnyBuffer;
use crate::primitive::matmul::ZeroWins;
use crate::primitive::{MatMul, Slope, SumLike};
use crate::{Compute, Operand, Value, allocate};

pub(crate) struct Direct {
    /// The product of two matrices.
    pub product: fn(&[Operand<'_>; 2]) -> Result<Value>,
    /// The sum to sizes that broadcast to the operand's.
    pub sum_to: fn(&Operand<'_>, &[usize]) -> Result<Value>,
    /// Multiplies a gradient by a slope at `[a, b, y]` and returns true, if nothing else holds it.
    pub scale: fn(Slope, &mut Value, [&Operand<'_>; 3]) -> bool,
}

impl Direct {
    pub(super) const fn of<W: Wide>() -> Self {
        Self {
            product: |x| new::<ZeroWins<W>, _>(&MatMul, x, &[x[0].sizes[0], x[1].sizes[1]]),
            sum_to: |x, sizes| new::<W, _>(&SumLike, core::slice::from_ref(x), sizes),
            scale: |slope, g, x| g.spare::<W>(x[2].sizes).map(|g| slope.scale(g, x)).is_some(),
        }
    }
}

#[inline(always)]
fn new<Types, P: Compute<Types>>(
    primitive: &P,
    x: &[Operand<'_>],
    sizes: &[usize],
) -> Result<Value> {
    let buffer = allocate(primitive.name(), sizes, &mut |out| primitive.fill(out, x, sizes))?;
    Ok(Value::new(AnyBuffer::new(buffer), sizes))
}
