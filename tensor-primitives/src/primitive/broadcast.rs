//! A tensor stretched to a larger shape.

use super::*;
use crate::value::operands;

#[derive(Clone)]
pub enum Broadcast {
    To(Vec<Size>),
    /// To the sizes of the second operand, whose elements take no part.
    Like,
    /// To the sizes that it and the second operand broadcast to. The axis so many from the last is `kept`
    /// as it is.
    With { kept: Option<usize> },
}

impl Primitive for Broadcast {
    fn name(&self) -> &'static str {
        match self {
            Self::To(_) => "broadcast_to",
            Self::Like => "broadcast_like",
            Self::With { .. } => "broadcast_with",
        }
    }

    #[inline]
    fn arguments(&self) -> String {
        match self {
            Self::To(sizes) => listed(sizes),
            Self::With { kept: Some(axis) } => format!("kept=-{}", axis + 1),
            _ => String::new(),
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if step.wants(0) { step.give_summed(0, g) } else { Ok(()) }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        rearrange::<Self>
    }
}

impl Broadcast {
    pub fn to(sizes: &[usize]) -> Call {
        Self::To(sizes.iter().copied().map(Size::Fixed).collect()).call()
    }
}

impl Term {
    pub fn broadcast_like(self, model: &Value) -> Self {
        self.apply(Broadcast::Like, [model.clone()])
    }
}

impl Rearrange for Broadcast {
    fn rearrange(&self, x: &[Value]) -> Result<Value> {
        let sizes: Sizes = match self {
            Self::To(sizes) => sizes.iter().filter_map(|size| size.given(&operands(x))).collect(),
            Self::Like => x[1].sizes().into(),
            Self::With { kept } => {
                let theirs = x[1].sizes().iter().rev().enumerate().rev();
                let theirs: Sizes = theirs.map(|(axis, &size)| if Some(axis) == *kept { 1 } else { size }).collect();
                let mut sizes = Sizes::filled(0, theirs.len().max(x[0].sizes().len()));
                crate::sizes::broadcast_sizes(self.name(), (x[0].sizes(), x[0].dims()), (&theirs, None), &mut sizes)?;
                sizes
            }
        };
        let own = x[0].operand();
        crate::sizes::check_stretches(self.name(), own.sizes, &sizes)?;
        crate::sizes::checked_len(self.name(), &sizes)?;
        Ok(x[0].viewed(own.offset, &sizes, &own.spread(sizes.len())))
    }
}

#[test]
fn stretches_to_another_operands_size() {
    use crate::testing::*;
    let (x, model) = (array(&[2, 1], [1.0, 2.0]), array(&[2], [0i64; 2]));
    let call = Broadcast::To(alloc::vec![Size::Fixed(2), Size::Of { operand: 1, axis: 0 }]).call();
    assert_eq!(run::<f64>(call.clone(), &[&x, &model]), [1.0, 1.0, 2.0, 2.0]);
    check_derivatives(call, &[&x, &model]);
}

#[test]
fn stretches_with_another_operand_but_for_the_kept_axis() {
    use crate::testing::*;
    let (x, other) = (array(&[1, 2], [1.0, 2.0]), array(&[2, 3], [0i64; 6]));
    let call = Broadcast::With { kept: Some(0) }.call();
    assert_eq!(run::<f64>(call.clone(), &[&x, &other]), [1.0, 2.0, 1.0, 2.0]);
    check_derivatives(call, &[&x, &other]);
}
