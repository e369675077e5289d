//! The operands side by side, along a new axis or one that they have.

use super::*;
use crate::kernels::join::join;

#[derive(Clone, Copy)]
pub struct Join {
    pub axis: usize,
    /// Whether the axis is new.
    pub stacks: bool,
}

impl Primitive for Join {
    #[inline]
    fn name(&self) -> &'static str {
        if self.stacks { "stack" } else { "concat" }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.axis)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, mut g: Term) -> Result<()> {
        let (axis, count) = (self.axis, step.inputs().len());
        for (index, part) in step.inputs().iter().enumerate() {
            if self.stacks {
                step.give(index, g.clone().apply(Slice::Entry { axis, index, count }, []))?;
                continue;
            }
            if step.wants(index) {
                let size = |at| if at == axis { Size::Of { operand: 1, axis } } else { Size::Inferred };
                let front = Slice::Prefix((0..=axis).map(size).collect());
                step.give(index, g.clone().apply(front, [part.clone()]))?;
            }
            g = g.apply(Slice::After { axis }, [part.clone()]);
        }
        Ok(())
    }
}

impl Join {
    /// The sizes of the result, for at least one part.
    #[inline]
    pub fn joined<'a>(self, mut parts: impl ExactSizeIterator<Item = &'a [usize]>) -> Result<Sizes> {
        let (axis, count, first) = (self.axis, parts.len(), parts.next().unwrap_or_default());
        let mut sizes = Sizes::from(first);
        for own in parts {
            let differs = |at: usize| own[at] != first[at] && (self.stacks || at != axis);
            if own.len() != first.len() || (0..own.len()).any(differs) {
                let template = match self.stacks {
                    true => "cannot stack shapes [] and []: they must be the same",
                    false => "cannot concat shapes [] and [] along axis {}: their other axes differ",
                };
                let error = Error::new(ErrorKind::Shape, self.name(), template);
                return Err(error.shape(first).shape(own).number(axis));
            } else if !self.stacks {
                sizes[axis] = sizes[axis].saturating_add(own[axis]);
            }
        }
        if self.stacks {
            sizes.insert(axis, count);
        }
        Ok(sizes)
    }
}

impl<T: Element> Compute<T> for Join {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.joined(x.iter().map(|part| part.sizes))
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        join(out, x.iter().map(Operand::strided), sizes, self.axis, x.iter().any(|part| part.elements.is_on_heap()));
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn lays_parts_side_by_side() {
    use crate::testing::*;
    let (a, b) = (array(&[2, 1], [1.0, 2.0]), array(&[2, 1], [3.0, 4.0]));
    for stacks in [false, true] {
        let call = Compute::<f64>::call(Join { axis: 1, stacks });
        assert_eq!(run::<f64>(call.clone(), &[&a, &b]), [1.0, 3.0, 2.0, 4.0]);
        check_derivatives(call, &[&a, &b]);
    }
}
