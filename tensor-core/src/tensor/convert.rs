//! The same elements in another storage, or under another shape's type.

use super::{Inline, Tensor, TensorBase, View, escape};
use crate::element::{Element, Primitive};
use crate::error::{Result, or_panic};
use crate::shape::sizes::assert_may_become;
use crate::shape::{AlwaysFits, Shape, StaticShape};
use crate::storage::Storage;

#[cfg(feature = "alloc")]
impl<T: Element> Tensor<T, crate::shape::AnyShape> {
    #[inline(never)]
    pub(crate) fn of_parts(parts: crate::storage::Parts<'_, T>) -> Self {
        let trail = parts.trail.cloned();
        let mut result = or_panic(Self::share("to_tensor", parts));
        result.set_trail(trail);
        result
    }
}

/// # Changing the storage or the shape's type
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The elements as a `Tensor`: shared with a `Tensor`, and copied from anything else.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let tensor: Tensor<i32, shape![2]> = inline![1, 2].to_tensor();
    /// let view: View<i32, shape![2]> = tensor.view();
    /// let inline: Inline<i32, shape![2]> = view.to_inline();
    /// assert_eq!(inline, tensor);
    /// ```
    #[inline]
    pub fn to_tensor(&self) -> Tensor<T, S> {
        or_panic(Tensor::share("to_tensor", self.parts())).tracked_as(self)
    }

    /// The same elements and history, under no static shape.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn erased(&self) -> Tensor<T, crate::shape::AnyShape> {
        Tensor::of_parts(self.parts())
    }

    /// A copy of the elements as an `Inline`, which no gradient passes through.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].to_inline().into_array(), [1, 2]);
    /// ```
    #[inline]
    pub fn to_inline(&self) -> Inline<T, S>
    where
        T: Primitive,
        S: StaticShape,
    {
        escape!(self, Untracked);
        or_panic(Inline::share("to_inline", self.parts()))
    }

    /// The elements borrowed as a `View`, which no gradient passes through.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let total = |x: View<i32, shape![2]>| x.sum(..).item();
    /// assert_eq!(total(tensor![1, 2].view()) + total(inline![3, 4].view()), 10);
    /// ```
    #[inline]
    pub fn view(&self) -> View<'_, T, S> {
        escape!(self, Untracked);
        self.borrowed()
    }

    /// This tensor under a type that says less about its shape, or the same under other names.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let open = tensor![[1, 2, 3]].into_shape::<shape![None, 3]>();
    /// assert!(open.clone().try_into_shape::<shape![2, 3]>().is_err());
    /// assert!(open.try_into_shape::<shape![1, 3]>().is_ok());
    /// ```
    #[inline]
    pub fn into_shape<R: Shape>(self) -> TensorBase<T, R, K>
    where
        S: AlwaysFits<R>,
    {
        or_panic(self.retyped("into_shape")).tracked_as(&self)
    }

    /// This tensor under a type that says more about its shape.
    ///
    /// # Errors
    ///
    /// If its sizes do not fit `R`. Where no tensor of shape `S` could, that stops the build.
    #[doc(alias = "ensure_shape")]
    #[inline]
    pub fn try_into_shape<R: Shape>(self) -> Result<TensorBase<T, R, K>> {
        const { assert_may_become(S::DIMS, R::DIMS) };
        Ok(self.retyped("try_into_shape")?.tracked_as(&self))
    }

    /// Gives this tensor the trail of `source`, which has the same elements and sizes.
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(unused_mut, unused_variables))]
    pub(crate) fn tracked_as<R: Shape, L: Storage>(mut self, source: &TensorBase<T, R, L>) -> Self {
        #[cfg(feature = "alloc")]
        if let Some(trail) = source.parts().trail {
            self.set_trail(Some(trail.clone()));
            #[cfg(feature = "std")]
            if source.is_traced() {
                self.narrowed_from(&source.operand());
            }
        }
        self
    }
}
