//! The derivatives that have a kernel of their own, for a walk that nothing records. Each primitive
//! also has its formula in primitives, to which its test holds the kernel.

use super::*;
use crate::kernels::{adjoints, copy, pool};

/// The operands are the gradient of the primitive's result, that result, and its first operand.
#[derive(Clone)]
pub enum Adjoint {
    /// Along the last axis, and whether it is the logarithm.
    Softmax(bool),
    MaxPool(Pool),
    /// Along the branch that is taken where the condition has this value.
    Select(bool),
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
        step.is_direct(g) && step.value.operand().is_contiguous()
    }

    pub(super) fn share(self, step: &Step<'_>, g: Term) -> Term {
        g.apply(self, [step.value.clone(), step.input(0).clone()])
    }

    /// The derivative of any but a pool, in the place of `g`.
    fn overwrite<W: Wide>(&self, g: &mut [W], y: &Operand<'_>, x: &Operand<'_>) {
        match *self {
            Self::Softmax(log) => {
                let values = y.strided().as_slice().expect("it suits");
                adjoints::softmax(Isa::best(), g, values, y.sizes[y.rank() - 1], log);
            }
            Self::Select(kept) => adjoints::masked(Isa::best(), g, x.stretched(y.sizes, &x.spread(y.rank())), kept),
            Self::MaxPool(_) => unreachable!("its gradient has other sizes"),
        }
    }
}

impl<W: Wide> Compute<W> for Adjoint {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[if let Self::MaxPool(_) = self { 2 } else { 1 }].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        match self {
            Self::Softmax(_) | Self::Select(_) => {
                copy::copy(Isa::best(), out, x[0].strided());
                self.overwrite(out.written(), &x[1], &x[2]);
            }
            Self::MaxPool(how) => {
                let [g, maxima, images] = [0, 1, 2].map(|at| x[at].strided());
                pool::max_pool_grad(Isa::best(), out, [g, maxima, images], &how.window(sizes)?);
            }
        }
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        let (Self::Softmax(_) | Self::Select(_), [g, y, x]) = (self, x) else { return None };
        self.overwrite::<W>(g.spare(sizes)?, &y.operand(), &x.operand());
        Some(g.clone())
    }
}
