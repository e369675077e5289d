//! An operation on the values of a ragged or sparse tensor.

use super::*;
use crate::kernels::functions::BinaryOp;
use crate::kernels::reduce::ReduceOp;

/// Each element of the result is `op` of the operand's elements that `links` join to it, as
/// `(from, to)` in row-major order, if any do. The links hold for one input alone, so a graph can
/// neither run nor export this.
#[derive(Clone)]
pub struct Segments {
    name: &'static str,
    op: ReduceOp,
    links: Vec<(usize, usize)>,
}

impl Segments {
    /// Element `i` of the operand goes into element `targets[i]` of the result.
    pub fn reducing(name: &'static str, op: ReduceOp, targets: impl Iterator<Item = usize>) -> Call {
        Call::unrepeatable(Self { name, op, links: targets.enumerate().collect() })
    }

    /// Element `i` of the result is element `sources[i]` of the operand, or else a constant.
    pub fn picking<P: Into<Option<usize>>>(name: &'static str, sources: impl IntoIterator<Item = P>) -> Call {
        let links = sources.into_iter().enumerate().filter_map(|(to, from)| Some((from.into()?, to)));
        Call::unrepeatable(Self { name, op: ReduceOp::Sum, links: links.collect() })
    }

    /// The links of each result together, by a counting sort.
    fn grouped(&self, results: usize) -> Vec<(usize, usize)> {
        let (mut ends, mut grouped) = (alloc::vec![0; results], self.links.clone());
        self.links.iter().for_each(|link| ends[link.1] += 1);
        (1..results).for_each(|at| ends[at] += ends[at - 1]);
        for &link in self.links.iter().rev() {
            ends[link.1] -= 1;
            grouped[ends[link.1]] = link;
        }
        grouped
    }
}

impl Primitive for Segments {
    fn name(&self) -> &'static str {
        self.name
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        const FLAT: Gather = Gather { axis: 0, batch_dims: 0 };
        let (kernels, result) = (step.kernels, step.value);
        let links = self.grouped(result.sizes().iter().product());
        let listed = |end: fn(&(usize, usize)) -> usize| {
            kernels.term(Value::vector(links.iter().map(|link| end(link) as i64).collect()))
        };
        let (from, to) = (listed(|link| link.0), listed(|link| link.1));
        let of_results = |all: Term| all.merge_axes(0..result.sizes().len()).gather(FLAT, to.clone());
        let x = || step.operand(0).merge_axes(0..step.rank(0)).gather(FLAT, from.clone());
        let (zero, one) = (kernels.constant(0.0), kernels.constant(1.0));
        let shared = |weights: Term| {
            let zeros = zero.clone().broadcast_like(result).merge_axes(0..result.sizes().len());
            weights.clone() / zeros.scatter_add(FLAT, to.clone(), weights).gather(FLAT, to.clone())
        };

        let share = match self.op {
            ReduceOp::Sum | ReduceOp::Any | ReduceOp::All => of_results(g),
            ReduceOp::Mean => of_results(g) * shared(one.broadcast_like(&to.value)),
            ReduceOp::Max | ReduceOp::Min => {
                let is_extreme = x().binary(BinaryOp::Equal, of_results(step.result()));
                of_results(g) * shared(is_extreme.select(one, zero.clone()))
            }
            ReduceOp::Prod => {
                let others = |reverse: bool| {
                    let next = |at: usize| links.get(if reverse { at.wrapping_sub(1) } else { at + 1 });
                    let ends = (0..links.len()).map(|at| next(at).is_none_or(|next| next.1 != links[at].1));
                    let ends = kernels.term(Value::vector(ends.collect()));
                    let restarts = ends.clone().select(one.clone(), zero.clone());
                    ends.select(zero.clone(), x()).running_product(0, reverse, restarts)
                };
                of_results(g) * others(false) * others(true)
            }
        };
        let sum = step.take(0).merge_axes(0..step.rank(0)).scatter_add(FLAT, from, share);
        step.give(0, sum.reshape_like(step.input(0)))
    }
}

#[test]
fn a_product_gives_each_factor_the_others_of_its_own_segment() {
    use crate::testing::*;
    let found = gradients(&[array(&[4], [2.0, 3.0, 0.0, 5.0])], |x| {
        let call = Segments::reducing("product", ReduceOp::Prod, [1, 0, 1, 0].into_iter());
        let products = call.record(&[x[0].operand()], &array(&[2], [15.0, 0.0]).operand());
        term(&products.unwrap()).sum_like(&array(&[], [0.0])).value
    });
    assert_eq!(elements::<f64>(&found[0]), [0.0, 5.0, 2.0, 3.0]);
}
