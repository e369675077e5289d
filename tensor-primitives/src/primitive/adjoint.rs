//! The derivatives that have a kernel of their own, for a walk that nothing records. Each primitive
//! also has its formula in primitives, to which its test holds the kernel.

use super::*;
use crate::kernels::{adjoints, copy};

/// The operands are the gradient of the primitive's result, that result, and its operand.
#[derive(Clone)]
pub enum Adjoint {
    /// Along the last axis, and whether it is the logarithm.
    Softmax(bool),
    MaxPool(Pool),
}

impl Primitive for Adjoint {
    fn name(&self) -> &'static str {
        "derivative"
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Adjoint {
    /// Whether `step` can use one.
    pub(super) fn suits(step: &Step<'_>, g: &Term) -> bool {
        !step.is_recorded(g) && step.value.dtype() == step.kernels.dtype && step.value.operand().is_contiguous()
    }

    pub(super) fn give(self, step: &mut Step<'_>, g: Term) -> Result<()> {
        step.give(0, g.apply(self, [step.value.clone(), step.input(0).clone()]))
    }
}

fn softmax<W: Wide>(g: &mut [W], y: &Operand<'_>, log: bool) {
    let values = y.strided().as_slice().expect("it suits");
    adjoints::softmax(Isa::best(), g, values, y.sizes[y.rank() - 1], log);
}

impl<W: Wide> Compute<W> for Adjoint {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[2].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        match self {
            Self::Softmax(log) => {
                copy::copy(Isa::best(), out, x[0].strided());
                softmax(out.written(), &x[1], *log);
            }
            Self::MaxPool(pool) => {
                let [g, maxima, images] = [0, 1, 2].map(|at| x[at].strided());
                adjoints::max_pool(Isa::best(), out, [g, maxima, images], &pool.window(sizes)?);
            }
        }
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        let (&Self::Softmax(log), [g, y, _]) = (self, x) else { return None };
        softmax::<W>(g.spare(sizes)?, &y.operand(), log);
        Some(g.clone())
    }
}
