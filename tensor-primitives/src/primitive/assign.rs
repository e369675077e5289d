//! A tensor with a slice of it overwritten, or added to.

use super::*;
use crate::kernels::functions::Add;
use crate::kernels::positions::Positions;
use crate::kernels::{copy, map, row_major};
use crate::value::operands;

/// The operands are those of the slice, the target first, and then the value before broadcasting.
#[derive(Clone)]
pub struct Assign {
    pub slice: Slice,
    pub adds: bool,
}

impl Primitive for Assign {
    fn name(&self) -> &'static str {
        if self.adds { "add_to_slice" } else { "assign_slice" }
    }

    #[inline]
    fn arguments(&self) -> String {
        self.slice.arguments()
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let last = step.inputs().len() - 1;
        let models = &step.inputs()[1..last];
        if step.wants(last) {
            let part = g.clone().apply(self.slice.clone(), models.iter().cloned());
            step.give_summed(last, part)?;
        }
        let zero = step.constant(0.0);
        step.give(0, if self.adds { g } else { g.assign(self.clone(), models, zero) })
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        if self.adds { evaluate::<Adding<W>, Self> } else { evaluate::<W, Self> }
    }
}

impl Term {
    pub fn assign(self, how: Assign, models: &[Value], value: Self) -> Self {
        self.apply(how, models.iter().cloned().chain([value.value]))
    }

    /// This with `value` added to its `slice`, which may take sizes from the `models`.
    pub fn add_to(self, slice: Slice, models: &[Value], value: Self) -> Self {
        self.assign(Assign { slice, adds: true }, models, value)
    }
}

/// How a value's elements meet the target's.
pub trait Writes {
    type Element: Element;

    fn write(target: &mut [Self::Element], part: &slice::Layout, value: Strided<'_, Self::Element>);
}

impl<T: Element> Writes for T {
    type Element = T;

    fn write(target: &mut [T], part: &slice::Layout, value: Strided<'_, T>) {
        copy::assign(target, part.offset, &part.strides, value);
    }
}

/// The types of an [`Assign`] that adds.
pub struct Adding<W>(W);

impl<W: Wide> Writes for Adding<W> {
    type Element = W;

    fn write(target: &mut [W], part: &slice::Layout, value: Strided<'_, W>) {
        let slice::Layout { offset, ref sizes, ref strides } = *part;
        // The last axes that lie in one run are added as vectors.
        let (mut outer, mut run) = (sizes.len(), 1);
        while outer > 0 && (sizes[outer - 1] == 1 || strides[outer - 1] == run as isize) {
            (outer, run) = (outer - 1, run * sizes[outer - 1]);
        }
        if sizes.contains(&0) {
            return;
        } else if outer > 0 && run < 16 {
            return copy::update(target, offset, strides, value, |sum, &term| *sum += term);
        }
        let starts = |offset, strides| Positions::new(offset, &sizes[..outer], strides);
        for (at, offset) in starts(offset, &strides[..outer]).zip(starts(value.offset, &value.strides[..outer])) {
            let terms = Strided { offset, sizes: &sizes[outer..], strides: &value.strides[outer..], ..value };
            map::binary_in_place::<W, Add>(Isa::best(), &mut target[at..][..run], terms, true);
        }
    }
}

impl Assign {
    /// The slice of a row-major target.
    fn part(&self, x: &[Operand<'_>]) -> Result<slice::Layout> {
        let strides = &mut AxisVec::filled(0, x[0].rank());
        row_major(x[0].sizes, strides);
        let (part, value) = (self.slice.layout(x, 0, strides)?, x[x.len() - 1].sizes);
        match crate::sizes::stretches(value, &part.sizes) {
            true => Ok(part),
            false => {
                let template = "cannot broadcast shape [] into a target of shape []";
                Err(Error::new(ErrorKind::Shape, self.name(), template).shape(value).shape(&part.sizes))
            }
        }
    }
}

fn write<W: Writes>(target: &mut [W::Element], part: &slice::Layout, value: &Operand<'_>) {
    W::write(target, part, value.stretched(&part.sizes, &value.spread(part.sizes.len())));
}

impl<W: Writes> Compute<W> for Assign {
    type Out = W::Element;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.part(x).map(|_| x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W::Element>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        write::<W>(out.written(), &self.part(x)?, &x[x.len() - 1]);
        Ok(())
    }

    fn reuse(&self, x: &mut [Value], sizes: &[usize]) -> Option<Value> {
        let part = self.part(&operands(x)).ok()?;
        let [target, .., value] = x else { return None };
        write::<W>(target.spare(sizes)?, &part, &value.operand());
        Some(target.clone())
    }
}

#[test]
fn writes_or_adds_a_broadcast_value() {
    use crate::{slice_item::SliceItem, testing::*};
    let (x, value) = (array(&[2, 2], [1.0, 2.0, 3.0, 4.0]), array(&[], [10.0]));
    let slice = Slice::Items(alloc::vec![SliceItem::ALL, SliceItem::Index(1)]);
    for (adds, want) in [(false, [1.0, 10.0, 3.0, 10.0]), (true, [1.0, 12.0, 3.0, 14.0])] {
        let call = in_f64(Assign { slice: slice.clone(), adds });
        assert_eq!(run::<f64>(call.clone(), &[&x, &value]), want);
        check_derivatives(call, &[&x, &value]);
    }
}
