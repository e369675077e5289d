//! Class numbers as rows of flags.

use super::*;
use crate::kernels::element::Integer;

/// The operands are the classes and the scalars for on and off. A class outside the depth, negative
/// too, is all off.
#[derive(Clone)]
pub struct OneHot {
    pub axis: usize,
    pub depth: usize,
}

impl Primitive for OneHot {
    #[inline]
    fn name(&self) -> &'static str {
        "one_hot"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.axis)
    }

    /// The classes are indices, and so constants.
    #[cfg(feature = "alloc")]
    fn derivative(&self, _: &mut Step<'_>, _: Term) -> Result<()> {
        Ok(())
    }
}

impl<I: Integer, T: Element> Compute<(I, T)> for OneHot {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let mut sizes = Sizes::from(x[0].sizes);
        sizes.insert(self.axis, self.depth);
        Ok(sizes)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let [on, off] = [1, 2].map(|at| &x[at].elements.typed::<T>()[x[at].offset]);
        let (flags, inner) = (out.fill(off.clone()), sizes[self.axis + 1..].iter().product::<usize>());
        for (i, &class) in x[0].strided::<I>().elements().enumerate() {
            if let Some(class) = usize::try_from(class.into()).ok().filter(|&class| class < self.depth) {
                flags[(i / inner * self.depth + class) * inner + i % inner] = on.clone();
            }
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn a_class_out_of_range_is_all_off() {
    use crate::testing::*;
    let x = [array(&[2], [1i64, -1]), array(&[], [5u8]), array(&[], [0u8])];
    let call = Compute::<(i64, u8)>::call(OneHot { axis: 0, depth: 2 });
    assert_eq!(run::<u8>(call, &x.each_ref()), [0, 0, 5, 0]);
}
