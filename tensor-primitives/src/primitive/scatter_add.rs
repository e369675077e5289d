//! Entries added to the places that a gather would pick them from: its transpose.

use super::*;
use crate::kernels::copy;
use crate::kernels::reduce::{FAN_IN, RowSums};
use crate::matrices::in_order;

/// The operands are the target, `i64` indices, and the terms, which have the gather's sizes.
#[derive(Clone)]
pub struct ScatterAdd(pub Gather);

impl Primitive for ScatterAdd {
    fn name(&self) -> &'static str {
        "scatter_add"
    }

    #[inline]
    fn arguments(&self) -> String {
        self.0.arguments()
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(2) {
            step.give(2, g.clone().gather(self.0, step.unconverted(1)))?;
        }
        step.give(0, g)
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Term {
    pub fn gather(self, how: Gather, indices: Self) -> Self {
        self.apply(how, [indices.value])
    }

    pub fn scatter_add(self, how: Gather, indices: Self, terms: Self) -> Self {
        self.apply(ScatterAdd(how), [indices.value, terms.value])
    }
}

impl ScatterAdd {
    #[inline(never)]
    fn add<W: Wide>(&self, target: &mut [W], sizes: &[usize], indices: &Operand<'_>, terms: &Operand<'_>) {
        let Gather { axis, batch_dims } = self.0;
        if terms.sizes.contains(&0) {
            return;
        }
        let (run, count): (usize, usize) = (sizes[axis + 1..].iter().product(), indices.sizes[batch_dims..].iter().product());
        let per_batch: usize = sizes[batch_dims..axis].iter().product();
        let (indices, terms) = (in_order::<i64>(indices), in_order::<W>(terms));
        let lanes = target.chunks_exact_mut(sizes[axis] * run).zip(terms.chunks_exact(count * run));
        for (outer, (sums, terms)) in lanes.enumerate() {
            let picks = &indices[outer / per_batch * count..][..count];
            if count > FAN_IN {
                RowSums::new(sums, run).add_rows(Isa::best(), picks, terms);
            } else if run == 1 {
                picks.iter().zip(terms).for_each(|(&at, &term)| sums[at as usize] += term);
            } else {
                for (&at, terms) in picks.iter().zip(terms.chunks_exact(run)) {
                    sums[at as usize * run..].iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
                }
            }
        }
    }
}

impl<W: Wide> Compute<W> for ScatterAdd {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        if *self.0.picked::<i64>(x[0].sizes, x[1].strided())? != *x[2].sizes {
            let template = "terms of shape [] do not fit indices of shape [] into shape []";
            let error = Error::new(ErrorKind::Shape, self.name(), template);
            return Err(error.shape(x[2].sizes).shape(x[1].sizes).shape(x[0].sizes));
        }
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        self.add(out.written(), sizes, &x[1], &x[2]);
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        let [target, indices, terms] = x else { return None };
        self.add::<W>(target.spare(sizes)?, sizes, &indices.operand(), &terms.operand());
        Some(target.clone())
    }
}

#[test]
fn repeated_indices_add_up() {
    use crate::testing::*;
    let (target, indices) = (array(&[2, 2], [1.0, 2.0, 3.0, 4.0]), array(&[2], [1i64, 1]));
    let terms = array(&[2, 2], [10.0, 20.0, 30.0, 40.0]);
    let call = in_f64(ScatterAdd(Gather { axis: 1, batch_dims: 0 }));
    assert_eq!(run::<f64>(call.clone(), &[&target, &indices, &terms]), [1.0, 32.0, 3.0, 74.0]);
    check_derivatives(call, &[&target, &indices, &terms]);
}
