//! A tensor with a border around it.

use super::*;
use crate::kernels::pad::{Border, pad};
#[cfg(feature = "alloc")]
use crate::slice_item::SliceItem;

/// The second operand is the scalar that `Border::Constant` fills with, which has no gradient.
#[derive(Clone)]
pub struct Pad {
    pub before: AxisVec<usize>,
    pub after: AxisVec<usize>,
    pub border: Border,
}

impl Primitive for Pad {
    #[inline]
    fn name(&self) -> &'static str {
        "pad"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        let border = match self.border {
            Border::Constant => "",
            Border::Reflect => ", reflect",
            Border::Symmetric => ", symmetric",
        };
        format!("before={:?}, after={:?}{border}", self.before, self.after)
    }

    /// Each axis in turn loses its borders, which are folded onto the entries that they mirror.
    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, mut g: Term) -> Result<()> {
        let rank = self.before.len();
        for axis in (0..rank).filter(|&axis| self.before[axis] + self.after[axis] > 0) {
            let (before, after) = (self.before[axis] as isize, self.after[axis] as isize);
            let cut = |start, stop| Slice::Items(SliceItem::between(start, stop).along(axis, rank));
            let short_of_the_end = |distance: isize| (distance > 0).then_some(-distance);
            let mut inside = g.clone().apply(cut(Some(before), short_of_the_end(after)), []);
            if let Some(edge) = self.border.mirrored(0).map(|edge| edge as isize) {
                let turned = |part| g.clone().apply(part, []).apply(Slice::Reversed(only(axis, rank)), []);
                inside = inside.add_to(cut(Some(edge), Some(edge + before)), &[], turned(cut(None, Some(before))));
                if after > 0 {
                    let onto = cut(Some(-edge - after), short_of_the_end(edge));
                    inside = inside.add_to(onto, &[], turned(cut(Some(-after), None)));
                }
            }
            g = inside;
        }
        step.give(0, g)
    }
}

impl Pad {
    #[inline]
    fn padded(&self, own: &[usize]) -> Result<Sizes> {
        let mut sizes = Sizes::from(own);
        for widths in [&self.before, &self.after] {
            tile::check_rank("pad", own, widths)?;
            for (axis, &width) in widths.iter().enumerate() {
                let farthest = width.checked_sub(1).and_then(|distance| self.border.mirrored(distance));
                if farthest.is_some_and(|entry| entry >= own[axis]) {
                    let template = "axis {} of shape [] is too short to mirror {} entries";
                    let error = Error::new(ErrorKind::Value, "pad", template);
                    return Err(error.number(axis).shape(own).number(width));
                }
                sizes[axis] = sizes[axis].saturating_add(width);
            }
        }
        Ok(sizes)
    }
}

impl<T: Element> Compute<T> for Pad {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.padded(x[0].sizes)
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        if out.remaining() > 0 {
            let constant = &x[1].elements.typed::<T>()[x[1].offset];
            let source = x[0].in_rows(out.remaining());
            pad(out, source.strided(), [&self.before, &self.after], self.border, constant);
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn each_border_has_its_values_and_derivatives() {
    use crate::testing::*;
    let (x, nine) = (array(&[3], [1.0, 2.0, 3.0]), array(&[], [9.0]));
    for (border, want) in [
        (Border::Constant, [9.0, 1.0, 2.0, 3.0, 9.0, 9.0]),
        (Border::Reflect, [2.0, 1.0, 2.0, 3.0, 2.0, 1.0]),
        (Border::Symmetric, [1.0, 1.0, 2.0, 3.0, 3.0, 2.0]),
    ] {
        let call = Compute::<f64>::call(Pad { before: [1][..].into(), after: [2][..].into(), border });
        assert_eq!(run::<f64>(call.clone(), &[&x, &nine]), want);
        check_function(&[&x], &|x| call.clone().apply(&mut [x[0].clone(), nine.clone()]).unwrap());
    }
}
