//! The axes in another order.

use super::*;

/// Axis `i` of the result is axis `order[i]` of the operand.
#[derive(Clone)]
pub struct Permute(pub AxisVec<usize>);

impl Primitive for Permute {
    fn name(&self) -> &'static str {
        "permute"
    }

    #[inline]
    fn arguments(&self) -> String {
        listed(&self.0)
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        step.give(0, g.apply(self.inverse(), []))
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

impl Permute {
    pub fn inverse(&self) -> Self {
        let mut inverse = self.0.clone();
        self.0.iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
        Self(inverse)
    }
}

impl Term {
    /// This, which has `rank` axes, with two of them exchanged.
    pub fn exchanged(self, rank: usize, [first, second]: [usize; 2]) -> Self {
        let mut order: AxisVec<usize> = (0..rank).collect();
        order.swap(first, second);
        if first == second { self } else { self.apply(Permute(order), []) }
    }

    /// Each matrix of this, which has `rank` axes, transposed.
    pub fn transposed(self, rank: usize) -> Self {
        self.exchanged(rank, [rank - 2, rank - 1])
    }
}

impl Rearrange for Permute {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        let own = x[0].operand();
        let (mut sizes, mut strides) = (Sizes::from(own.sizes), AxisVec::from(own.strides));
        for (to, &from) in self.0.iter().enumerate() {
            (sizes[to], strides[to]) = (own.sizes[from], own.strides[from]);
        }
        Ok(x[0].viewed(own.offset, &sizes, &strides))
    }
}

#[test]
fn moves_each_axis_to_its_place() {
    use crate::testing::*;
    let (x, call) = (array(&[2, 1, 2], [1.0, 2.0, 3.0, 4.0]), Permute([2, 0, 1][..].into()).call());
    assert_eq!(run::<f64>(call.clone(), &[&x]), [1.0, 3.0, 2.0, 4.0]);
    check_derivatives(call, &[&x]);
}
