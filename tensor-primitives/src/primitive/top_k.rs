//! The `i32` positions of the largest elements along the last axis. Their values are a gather.

use super::*;
use crate::kernels::element::Real;
use crate::kernels::gather::top_k;
use crate::kernels::positions::{Axis, Positions};

/// How many of each row.
#[derive(Clone)]
pub struct TopK(pub usize);

impl Primitive for TopK {
    #[inline]
    fn name(&self) -> &'static str {
        "top_k"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("k={}", self.0)
    }
}

impl<T: Real> Compute<T> for TopK {
    type Out = i32;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let (own, mut sizes) = (x[0].sizes, Sizes::from(x[0].sizes));
        let len = core::mem::replace(&mut sizes[own.len() - 1], self.0);
        if self.0 > len {
            let template = "cannot take {} from the last axis of shape []";
            return Err(Error::new(ErrorKind::Value, "top_k", template).number(self.0).shape(own));
        } else if i32::try_from(len).is_err() {
            let template = "the last axis of shape [] is too long for i32 indices";
            return Err(Error::new(ErrorKind::Limit, "top_k", template).shape(own));
        }
        Ok(sizes)
    }

    fn fill(&self, out: &mut Output<'_, i32>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        #[cfg(feature = "alloc")]
        let may_allocate = x[0].elements.is_on_heap() && !cfg!(target_os = "none");
        let (x, last) = (x[0].strided::<T>(), x[0].rank() - 1);
        #[cfg(feature = "alloc")]
        if self.0 == 1 && may_allocate {
            use crate::kernels::{Isa, reduce::arg_extreme};
            let found = Output::into_vec(out.remaining(), |out| arg_extreme(Isa::best(), out, x, last, true));
            out.extend_with(found.len(), |at| found[at] as i32);
            return Ok(());
        }
        let (row, rows) = (Axis { size: x.sizes[last], stride: x.strides[last] }, out.remaining().checked_div(self.0));
        let starts = Positions::new(x.offset, &x.sizes[..last], &x.strides[..last]).take(rows.unwrap_or(0));
        // Where much of a row is kept, sorting all of it has fewer branches than choosing.
        #[cfg(feature = "alloc")]
        if self.0 > row.size / if row.size <= 512 { 40 } else { 16 } && may_allocate {
            use crate::kernels::{Isa, sort};
            let (isa, mut order) = (Isa::best(), alloc::vec![0; if out.remaining() > 0 { row.size } else { 0 }]);
            for start in starts {
                let element = |at: usize| x.data[row.step(start, at)];
                match row.size {
                    ..=sort::FEW => sort::few_positions(isa, &mut order, element, true),
                    _ => sort::positions(isa, &mut order, element, true),
                }
                out.extend_with(self.0, |at| order[at] as i32);
            }
            return Ok(());
        }
        starts.for_each(|start| top_k(out, self.0, x.data, start, row));
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn the_earlier_of_equals_comes_first() {
    use crate::testing::*;
    assert_eq!(run::<i32>(Compute::<u8>::call(TopK(2)), &[&array(&[4], [1u8, 7, 3, 7])]), [1, 3]);
    let x = array(&[3, 3], [1.0, f64::NAN, f64::NAN, -0.0, 0.0, -1.0, 2.0, 5.0, 5.0]);
    assert_eq!(run::<i32>(Compute::<f64>::call(TopK(1)), &[&x]), [1, 0, 1]);
    assert_eq!(run::<i32>(Compute::<f64>::call(TopK(2)), &[&x]), [1, 2, 0, 1, 1, 2]);
}
