//! A choice between two tensors, element by element.

use super::*;
use crate::kernels::map;
use crate::sizes::broadcast_sizes;

/// The operands are the condition, the value where it holds, and the other. All broadcast.
#[derive(Clone)]
pub struct Select;

impl Primitive for Select {
    #[inline]
    fn name(&self) -> &'static str {
        "select"
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(1) != step.wants(2) && Adjoint::suits(step, &g) {
            let kept = step.wants(1);
            return step.give_summed(if kept { 1 } else { 2 }, Adjoint::Select(kept).share(step, g));
        }
        if step.wants(1) {
            step.give_summed(1, step.unconverted(0).select(g.clone(), step.constant(0.0)))?;
        }
        if step.wants(2) {
            step.give_summed(2, step.unconverted(0).select(step.constant(0.0), g))?;
        }
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

#[cfg(feature = "alloc")]
impl Term {
    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.apply(Select, [if_true.value, if_false.value])
    }
}

impl Select {
    fn chosen(x: &[Operand<'_>]) -> Result<Sizes> {
        let branches = x[1].broadcast_with("select", &x[2])?;
        let mut sizes = Sizes::filled(0, branches.len().max(x[0].rank()));
        broadcast_sizes("select", (x[0].sizes, x[0].dims), (&branches, None), &mut sizes)?;
        // Neither branch may have a named dim stretched.
        let all = Operand { sizes: &sizes, dims: None, ..x[0] };
        x[1].broadcast_with("select", &all).and_then(|_| x[2].broadcast_with("select", &all))
    }
}

impl<T: Element> Compute<T> for Select {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Self::chosen(x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let strides = [0, 1, 2].map(|at| x[at].spread(sizes.len()));
        let [a, b] = [1, 2].map(|at| x[at].stretched(sizes, &strides[at]));
        map::select(Isa::best(), out, x[0].stretched(sizes, &strides[0]), a, b);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn broadcasts_all_three_operands() {
    use crate::testing::*;
    let x = [array(&[2, 1], [true, false]), array(&[2], [1.0, 2.0]), array(&[], [9.0])];
    assert_eq!(run::<f64>(in_f64(Select), &x.each_ref()), [1.0, 2.0, 9.0, 9.0]);
    check_derivatives(in_f64(Select), &x.each_ref());
}
