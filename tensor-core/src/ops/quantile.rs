//! Medians and other quantiles, by selection.

use crate::element::{Element, Float, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::{AxisVec, Isa, Strided, copy};
use crate::primitives::primitive::Quantile;
use crate::shape::axis::Exists;
use crate::shape::{AxesOf, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The middle element over `axes`, or the mean of the middle two. It is NaN if any element is, or
    /// if there is none.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[9.0, 1.0, 2.0], [4.0, 3.0, 8.0]].median(axis![1]), tensor![2.0, 4.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[fallible]
    pub fn median<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T, A::Reduced, K::Owned>
    where
        T: needs::Float<op::median>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        self.selected("median", 0.5, axes)
    }

    /// The value that lies the fraction `q` of the way through the sorted elements over `axes`,
    /// interpolated linearly between two of them. It is NaN if any element is, or if there is none.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![30.0, 10.0, 20.0].quantile(0.75, ..).item(), 25.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If `q` is not in `0.0..=1.0`, or an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "percentile")]
    #[fallible]
    pub fn quantile<A: AxesOf<S>>(&self, q: f64, axes: A) -> TensorBase<T, A::Reduced, K::Owned>
    where
        T: needs::Float<op::quantile>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        self.selected("quantile", q, axes)
    }
}

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    fn selected<A: AxesOf<S>>(
        &self,
        operation: &'static str,
        q: f64,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        if !(0.0..=1.0).contains(&q) {
            return Err(Error::new(
                ErrorKind::Value,
                operation,
                "the fraction must be from 0 to 1",
            ));
        }
        let x = self.strided();
        let mut how = Quantile { axes: AxisVec::filled(false, x.sizes.len()), q };
        axes.mark(operation, x.sizes, &mut how.axes)?;
        let len = how.group_len(x.sizes);
        #[cfg(feature = "alloc")]
        if self.is_tracked() && (len > 0 || self.is_traced()) {
            use crate::kernels::{functions::MulNoNan, reduce::Sum};
            let weights = crate::Tensor::<T, S>::evaluate::<T, _>(how, &[self.operand()])?;
            return self.with::<MulNoNan, K::Owned>(&weights)?.reduce::<Sum, A>(axes);
        }

        let (sizes, strides) = (how.grouped(x.sizes), how.grouped(x.strides));
        let mut groups = TensorBase::<T, S, K::Owned>::build(operation, x.sizes, |out| {
            copy::copy(Isa::best(), out, Strided { sizes: &sizes, strides: &strides, ..x });
        })?;
        let groups = groups.make_mut();
        let left = x.sizes.iter().zip(&*how.axes).filter(|axis| A::KEEP || !axis.1);
        let sizes: AxisVec<_> = left.map(|(&size, &gone)| if gone { 1 } else { size }).collect();
        TensorBase::build(operation, &sizes, |out| {
            out.extend_with(out.remaining(), |at| how.of_group(&mut groups[at * len..][..len]));
        })
    }
}
