//! Entries of an axis, picked by a tensor of indices.

use super::*;
use crate::kernels::element::Integer;
use crate::kernels::gather::gather;
use crate::kernels::positions::{Axis, Positions};
use crate::sizes::joined;

/// The second operand holds the indices. Each position of the first `batch_dims` axes has its own.
#[derive(Clone, Copy)]
pub struct Gather {
    pub axis: usize,
    pub batch_dims: usize,
}

impl Primitive for Gather {
    #[inline]
    fn name(&self) -> &'static str {
        "gather"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        match *self {
            Self { axis, batch_dims: 0 } => format!("axis={axis}"),
            Self { axis, batch_dims } => format!("axis={axis}, batch_dims={batch_dims}"),
        }
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if !step.wants(0) {
            return Ok(());
        }
        let indices = step.unconverted(1).cast(crate::kernels::element::DType::I64);
        let sum = step.take(0).scatter_add(*self, indices, g);
        step.give(0, sum)
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<(W, i64), Self>
    }
}

impl Gather {
    /// The sizes of what `indices` pick from a tensor of these `sizes`.
    pub(super) fn picked<I: Integer>(self, sizes: &[usize], indices: Strided<'_, I>) -> Result<Sizes> {
        let Self { axis, batch_dims } = self;
        if batch_dims > axis {
            let template = "the {} batch axes must come before axis {}";
            return Err(Error::new(ErrorKind::Axis, "gather", template).number(batch_dims).number(axis));
        }
        let Some(own) = indices.sizes.strip_prefix(&sizes[..batch_dims]) else {
            let template = "shape [] and indices of shape [] do not share their first {} axes";
            let error = Error::new(ErrorKind::Shape, "gather", template);
            return Err(error.shape(sizes).shape(indices.sizes).number(batch_dims));
        };
        let outside = |index: &i128| !(0..sizes[axis] as i128).contains(index);
        let all_inside = indices.as_slice().is_some_and(|all| {
            crate::kernels::gather::all_below(all.iter().map(|&index| Into::<i128>::into(index) as i64), sizes[axis])
        });
        if !all_inside && let Some(index) = indices.elements().map(|&index| index.into()).find(outside) {
            let template = "index {} is out of range for axis {} of shape []";
            let error = Error::new(ErrorKind::Index, "gather", template);
            return Err(error.number(index).number(axis).shape(sizes));
        }
        Ok(joined(&[&sizes[..axis], own, &sizes[axis + 1..]]))
    }

    /// The indices for each position of the axes before the picked one, counted in row-major order.
    fn picks<'a, I: Integer>(
        self,
        sizes: &[usize],
        indices: Strided<'a, I>,
    ) -> impl Fn(usize) -> core::iter::Take<Positions> + use<'a, I> {
        let count: usize = indices.sizes[self.batch_dims..].iter().product();
        let per_batch: usize = sizes[self.batch_dims..self.axis].iter().product();
        let all = Positions::new(indices.offset, indices.sizes, indices.strides);
        move |outer| all.clone().after(outer / per_batch * count).take(count)
    }
}

impl<T: Element, I: Integer> Compute<(T, I)> for Gather {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.picked::<I>(x[0].sizes, x[1].strided())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let source = x[0].in_rows::<T>(out.remaining());
        let (x, axis, indices) = (source.strided(), self.axis, x[1].strided::<I>());
        let along = Axis { size: x.sizes[axis], stride: x.strides[axis] };
        if let Some(all) = indices.as_slice()
            && out.remaining() > 0
            && x.sizes[axis + 1..].iter().all(|&size| size == 1)
        {
            let count: usize = indices.sizes[self.batch_dims..].iter().product();
            let per_batch: usize = x.sizes[self.batch_dims..axis].iter().product();
            for (outer, first) in Positions::new(x.offset, &x.sizes[..axis], &x.strides[..axis]).enumerate() {
                let own = &all[outer / per_batch * count..][..count];
                let index = |i: usize| Into::<i128>::into(own[i]) as usize;
                match x.data.get(first..first + along.size).filter(|_| along.stride == 1) {
                    Some(lane) => out.extend_with(count, |i| lane[index(i)].clone()),
                    None => out.extend_with(count, |i| x.data[along.step(first, index(i))].clone()),
                }
            }
            return Ok(());
        }
        let picks = self.picks(x.sizes, indices);
        gather(out, x, axis..axis + 1, |outer| {
            picks(outer).map(|at| along.step(0, Into::<i128>::into(indices.data[at]) as usize))
        });
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn each_row_picks_by_its_own_indices() {
    use crate::testing::*;
    let (x, indices) = (array(&[2, 2], [1.0, 2.0, 3.0, 4.0]), array(&[2, 2], [1u8, 1, 1, 0]));
    let call = Compute::<(f64, u8)>::call(Gather { axis: 1, batch_dims: 1 });
    assert_eq!(run::<f64>(call.clone(), &[&x, &indices]), [2.0, 2.0, 4.0, 3.0]);
    check_derivatives(call, &[&x, &indices]);
}
