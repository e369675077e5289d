//! Reductions over any set of axes.

use crate::element::{Element, needs, op};
use crate::error::Result;
use crate::kernels::Isa;
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::reduce::{self, Reducer};
use crate::primitives::primitive::Reduce;
use crate::shape::axis::Exists;
use crate::shape::{AxesOf, Shape, ShapeRepr};
use crate::storage::{InlineLen, InlineLenOf, Storage, is_small};
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    pub(crate) fn reduce<R: Reducer<T>, A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let (operation, x) = (R::OP.name(), self.strided());
        let mut reduced = S::per_axis(x.sizes.len());
        axes.mark(operation, x.sizes, &mut reduced)?;

        let primitive = || Reduce { op: R::OP, axes: (*reduced).into(), keep: A::KEEP };
        if const { !is_small::<T, S, K::Owned>() || A::Reduced::LEN.is_none() } {
            return TensorBase::evaluate::<(T, R), _>(primitive(), &[self.operand()]);
        }
        let mut result = TensorBase::build_static(
            #[inline(always)]
            |out| match x.as_slice() {
                Some(values) if reduced.is_sorted() && !values.is_empty() => {
                    let (rows, row) = (out.remaining(), values.len() / out.remaining());
                    out.extend_with(rows, |i| {
                        reduce::reduce_slice::<T, R, NATIVE_FMA>(&values[i * row..][..row])
                    });
                }
                _ => reduce::reduce::<T, R>(Isa::best(), out, x, &reduced),
            },
        );
        record!(result = Compute::<(T, R)>::call(primitive()), self);
        Ok(result)
    }
}

// An error about a bound quotes the whole call of `reduction!`, so the docs stand apart from it.
#[rustfmt::skip]
macro_rules! docs {
    (sum) => { docs!("The sum over `axes`. Integers wrap.",
        "tensor![[1, 2], [3, 4]].sum(axis![0]), tensor![4, 6]") };
    (mean) => { docs!("The mean over `axes`. That of integers is rounded toward zero.",
        "tensor![[1.0, 2.0], [3.0, 4.0]].mean(..).item(), 2.5") };
    (prod) => { docs!("The product over `axes`. Integers wrap.",
        "tensor![[1, 2], [3, 4]].prod(axis![-1]), tensor![2, 12]") };
    (max) => { docs!("The largest element over `axes`: NaN if any is, and the type's lowest value if there is none.",
        "tensor![[1, 5], [3, 4]].max(axis![0]), tensor![3, 5]") };
    (min) => { docs!("The smallest element over `axes`: NaN if any is, and the type's highest value if there is none.",
        "tensor![[1, 5], [3, 4]].min(axis![0, 1]).item(), 1") };
    (any) => { docs!("Whether any element holds, over `axes`.",
        "tensor![[1, 5], [3, 4]].greater(4).any(axis![1]), tensor![true, false]") };
    (all) => { docs!("Whether every element holds, over `axes`.",
        "tensor![[1, 5], [3, 4]].greater(2).all(axis![1]), tensor![false, true]") };
    ($summary:literal, $equal:literal) => {
        concat!($summary, "\n\n```\nuse tensor_core::prelude::*;\n\nassert_eq!(", $equal, ");\n```")
    };
}

// The const assertion is an argument, because its error would quote the macro too.
macro_rules! reduction {
    ($reducer:ident $method:ident [$bound:ident] $alias:literal, $check:expr) => {
        #[doc = docs!($method)]
        #[doc(alias = $alias)]
        ///
        /// # Panics
        ///
        /// If an axis that is checked at run time is out of range or repeated.
        #[inline]
        #[fallible]
        pub fn $method<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T, A::Reduced, K::Owned>
        where
            T: needs::$bound<op::$method>,
        {
            let _ = <InlineLenOf<T, A::Reduced, K>>::LEN;
            let () = $check;
            self.reduce::<reduce::$reducer, A>(axes)
        }
    };
}

/// # Reductions
///
/// Each takes `..` for all axes or a list in [`axis!`](crate::axis!), with `.keep()` to leave
/// the reduced axes in place. Half precision accumulates in f32.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = tensor![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(&x - x.min(axis![-1].keep()), tensor![[0, 1, 2], [0, 1, 2]]);
/// ```
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    reduction!(Sum sum [Number] "reduce_sum", Exists::<S, A::Only>::CHECKED);
    reduction!(Mean mean [Number] "reduce_mean", Exists::<S, A::Only>::CHECKED);
    reduction!(Prod prod [Number] "reduce_prod", Exists::<S, A::Only>::CHECKED);
    reduction!(Max max [Real] "reduce_max", Exists::<S, A::Only>::CHECKED);
    reduction!(Min min [Real] "reduce_min", Exists::<S, A::Only>::CHECKED);
    reduction!(Any any [Logical] "reduce_any", Exists::<S, A::Only>::CHECKED);
    reduction!(All all [Logical] "reduce_all", Exists::<S, A::Only>::CHECKED);
}
