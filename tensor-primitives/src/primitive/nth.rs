//! A later result of a primitive that has several.

use super::*;

/// The operand is the first result, which is number 0.
#[derive(Clone)]
pub struct Nth(pub usize);

impl Primitive for Nth {
    fn name(&self) -> &'static str {
        "result"
    }

    #[inline]
    fn arguments(&self) -> String {
        format!("{}", self.0)
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        step.give_to_result(self.0, g)
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

impl Rearrange for Nth {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        Ok(x[0].other_results()[self.0 - 1].clone())
    }
}

#[test]
fn picks_a_result_by_its_number() {
    use crate::testing::*;
    let first = array(&[], [0.0]).with_results(alloc::vec![array(&[], [1.0]), array(&[], [2.0])]);
    assert_eq!(run::<f64>(Nth(2).call(), &[&first]), [2.0]);
}
