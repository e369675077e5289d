//! The two elements that a quantile lies between, found by selection.

use core::cmp::Ordering;

use super::*;
use crate::kernels::element::Float;
use crate::kernels::element::math::{Analytic, Arithmetic, Ordered};

/// Each element's weight in the quantile `q` of its group, whose axes are flagged. A recorded
/// quantile is the sum of the elements times these, which are constants to a gradient.
#[derive(Clone)]
pub struct Quantile {
    pub axes: AxisVec<bool>,
    pub q: f64,
}

impl Primitive for Quantile {
    #[inline]
    fn name(&self) -> &'static str {
        "quantile"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("q={}, axes={:?}", self.q, flagged(&self.axes))
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, _: &mut Step<'_>, _: Term) -> Result<()> {
        Ok(())
    }
}

impl Quantile {
    /// One entry for each axis, with those of a group last.
    pub fn grouped<X: Copy + Default>(&self, entries: &[X]) -> AxisVec<X> {
        let side = |flag| entries.iter().zip(&*self.axes).filter(move |axis| *axis.1 == flag);
        side(false).chain(side(true)).map(|axis| *axis.0).collect()
    }

    /// The number of elements in a group.
    #[inline]
    pub fn group_len(&self, sizes: &[usize]) -> usize {
        sizes.iter().zip(&*self.axes).filter(|axis| *axis.1).map(|axis| axis.0).product()
    }

    /// The elements on either side of the quantile, and how far it lies toward the second. It gives
    /// `None` for a group that is empty or has a NaN, and reorders any other.
    fn neighbours<T: Float>(&self, group: &mut [T]) -> Option<(T, T, f64)> {
        let position = self.q * group.len().checked_sub(1)? as f64;
        if group.iter().any(|x| x.widen().is_nan()) {
            return None;
        }
        let rank = (position as usize).min(group.len() - 1);
        let fraction = position - rank as f64;
        if group.len() <= 16 {
            // Each pass carries the largest to the end, with no branch on the order.
            for end in (rank.max(1)..group.len()).rev() {
                let mut largest = group[0];
                for at in 0..end {
                    let next = group[at + 1];
                    group[at] = if next < largest { next } else { largest };
                    largest = if largest > next { largest } else { next };
                }
                group[end] = largest;
            }
            return Some((group[rank], *group.get(rank + 1).unwrap_or(&group[rank]), fraction));
        }
        let order = |a: &T, b: &T| if a < b { Ordering::Less } else { (a > b).cmp(&false) };
        let (_, &mut lower, above) = group.select_nth_unstable_by(rank, order);
        let upper = above.iter().copied().reduce(|least, x| if x < least { x } else { least });
        Some((lower, upper.unwrap_or(lower), fraction))
    }

    /// The quantile of `group`, which it reorders.
    pub fn of_group<T: Float>(&self, group: &mut [T]) -> T {
        let Some((lower, upper, fraction)) = self.neighbours(group) else {
            return T::from_f64(f64::NAN);
        };
        if fraction == 0.0 || lower == upper {
            return lower;
        }
        let (a, b) = (lower.widen(), upper.widen());
        let [rest, share] = [1.0 - fraction, fraction].map(T::Wide::of);
        T::narrow(a.times(rest).plus(b.times(share)).larger(a).smaller(b))
    }
}

#[cfg(feature = "alloc")]
impl<T: Float> Compute<T> for Quantile {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        if self.group_len(x[0].sizes) == 0 {
            let template = "a graph has no quantile over the empty axes of shape []";
            return Err(Error::new(ErrorKind::Shape, self.name(), template).shape(x[0].sizes));
        }
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        use crate::kernels::positions::Positions;

        let (x, len, mut packed) = (x[0].strided::<T>(), self.group_len(sizes), AxisVec::filled(0, sizes.len()));
        crate::kernels::row_major(sizes, &mut packed);
        let (sizes, strides) = (self.grouped(sizes), self.grouped(x.strides));
        let elements: Vec<T> = Strided { sizes: &sizes, strides: &strides, ..x }.elements().copied().collect();
        let (weights, mut places) = (out.fill(T::ZERO), Positions::new(0, &sizes, &self.grouped(&packed)));
        for group in elements.chunks(len) {
            let found = self.neighbours(&mut group.to_vec());
            let (mut lower, mut upper) = (found.map(|it| (it.0, 1.0 - it.2)), found.map(|it| (it.1, it.2)));
            for (x, place) in group.iter().zip(&mut places) {
                let share = lower.take_if(|it| it.0 == *x).or_else(|| upper.take_if(|it| it.0 == *x));
                weights[place] = T::from_f64(share.map_or(x.widen().is_nan().into(), |it| it.1));
            }
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn weighs_two_elements_of_each_column_or_its_nan() {
    use crate::testing::*;
    let x = array(&[3, 3], [5.0, 2.0, 1.0, 1.0, 2.0, f64::NAN, 3.0, 2.0, 0.0]);
    let call = Compute::<f64>::call(Quantile { axes: only(0, 2), q: 0.125 });
    assert_eq!(run::<f64>(call, &[&x]), [0.0, 0.75, 0.0, 0.75, 0.25, 1.0, 0.25, 0.0, 0.0]);
}
