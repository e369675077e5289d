//! Math on each element, which is the dense operation on the flat values.

use alloc::vec::Vec;

use super::nested::{Nested, common_length};
use super::{IntoRagged, Ragged, RaggedShape};
use crate::element::{
    Bitwise, Divisible, Element, Float, Fractional, Integer, Logical, Number, Primitive, Real,
};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{AnyShape, BroadcastsInto, SameShape, Shape};
use crate::tensor::Tensor;

pub(super) type Values<T> = Tensor<T, AnyShape>;

impl<T: Element, S: RaggedShape> Ragged<T, S> {
    /// The same rows, around what `f` makes of the flat values.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = ragged![[1, 2], [3]];
    /// assert_eq!(x.map_values(|v| &v - v.max(..)), ragged![[-2, -1], [0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `f` changes a run-time size.
    #[doc(alias = "map_flat_values")]
    #[track_caller]
    pub fn map_values<U: Element, R: Shape + SameShape<S::Flat>>(
        &self,
        f: impl FnOnce(Tensor<T, S::Flat>) -> Tensor<U, R>,
    ) -> Ragged<U, S> {
        or_panic(self.try_map_values(|values| Ok(f(values))))
    }

    /// [`map_values`](Self::map_values) with its error, or that of `f`, returned.
    pub fn try_map_values<U: Element, R: Shape + SameShape<S::Flat>>(
        &self,
        f: impl FnOnce(Tensor<T, S::Flat>) -> Result<Tensor<U, R>>,
    ) -> Result<Ragged<U, S>> {
        let values = f(self.flat_values())?;
        if values.sizes() != self.nested.values.sizes() {
            let template = "the values must keep their shape [], but got []";
            return Err(Error::new(ErrorKind::Shape, "map_values", template)
                .shape(self.nested.values.sizes())
                .shape(values.sizes()));
        }
        Ok(self.around(values.into_shape()))
    }

    /// The same rows around `values`, which have the sizes of the flat values.
    pub(crate) fn around<U: Element>(&self, values: Values<U>) -> Ragged<U, S> {
        Ragged::fitted(self.nested.with_values(values))
    }

    pub(super) fn zip<U: Element>(
        &self,
        operation: &'static str,
        other: Nested<T>,
        f: impl FnOnce(&Values<T>, Values<T>) -> Result<Values<U>>,
    ) -> Result<Ragged<U, S>> {
        let (own, other) = self.nested.aligned(operation, other)?;
        Ragged::checked(operation, own.with_values(f(&own.values, other)?))
    }
}

impl<T: Element> Nested<T> {
    /// This tensor with splits on every axis where `other` has them, and the values of `other` in
    /// a form that broadcasts to the values of that.
    fn aligned(&self, operation: &'static str, other: Self) -> Result<(Self, Values<T>)> {
        let template = "cannot combine a ragged tensor of shape [] with shape []: \
            each row must have the same length in both, or the second must have size 1 on that axis";
        let refuse = || self.mismatch(&other, operation, template);
        let missing = self.rank().checked_sub(other.rank()).ok_or_else(refuse)?;
        let depth = self.depth().max(if other.depth() > 0 { other.depth() + missing } else { 0 });
        let own = self.clone().deepened(depth)?;
        let mut sizes = own.inner().iter().rev().zip(other.values.sizes().iter().rev());
        if !sizes.all(|(own, other)| own == other || *other == 1) {
            return Err(refuse());
        }
        if other.rank() <= own.inner().len() {
            return Ok((own, other.values));
        }

        let mut whole = other.clone();
        for _ in 0..missing {
            whole.splits.insert(0, [0, whole.rows()][..].into());
        }
        let whole = whole.deepened(depth)?;
        if whole.splits == own.splits && whole.rows() == own.rows() {
            return Ok((own, whole.values));
        }
        // For each row of `own` at the current level, the row of `whole` that it meets.
        let mut partners = alloc::vec![0];
        let first = ([0, own.rows()], [0, whole.rows()]);
        let levels = own.splits.iter().zip(&whole.splits).map(|(a, b)| (&a[..], &b[..]));
        for (ours, theirs) in core::iter::once((&first.0[..], &first.1[..])).chain(levels) {
            let stretched = common_length(theirs) == Some(1);
            let mut next = Vec::with_capacity(ours[ours.len() - 1]);
            for (length, &partner) in super::nested::lengths(ours).zip(&partners) {
                match theirs[partner]..theirs[partner + 1] {
                    span if span.len() == length => next.extend(span),
                    span if stretched => next.extend(core::iter::repeat_n(span.start, length)),
                    _ => return Err(refuse()),
                }
            }
            partners = next;
        }
        Ok((own, whole.values_at(&partners)?))
    }
}

macro_rules! unary_methods {
    ($($(#[$doc:meta])* $op:ident $method:ident [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        /// # Functions of each element
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(ragged![[-4.0, 9.0], []].abs().sqrt().cast::<u8>(), ragged![u8: [2, 3], []]);
        /// ```
        impl<T: Element, S: RaggedShape> Ragged<T, S> {
            /// Each element converted to `U`, as [a dense tensor's](crate::TensorBase::cast) is.
            pub fn cast<U: Primitive>(&self) -> Ragged<U, S>
            where
                T: Primitive,
            {
                self.around(self.nested.values.cast())
            }

            $(
                #[doc = concat!("[`", stringify!($method), "`](crate::TensorBase::", stringify!($method), ") of each element.")]
                pub fn $method(&self) -> Ragged<$out, S>
                where
                    T: $bound,
                {
                    self.around(self.nested.values.$method())
                }
            )*
        }
    };
}

macro_rules! binary_methods {
    ($($(#[$doc:meta])* $op:ident $try_method:ident $($method:ident)? [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        /// # Functions of each pair of elements
        ///
        /// The second operand is a scalar, a dense tensor or a ragged one, and is broadcast to the
        /// first: on each axis it has the same lengths or the size 1. Otherwise the operators and
        /// the plain forms panic. `+`, `-`, `*` and `/` also take a scalar or a dense tensor on the
        /// left, and have assigning forms.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// let x = ragged![[1, 5], [7]];
        /// assert_eq!(&x - x.min(axis![1].keep()), ragged![[0, 4], [0]]);
        /// assert_eq!(tensor![[10], [20]] - &x, ragged![[9, 5], [13]]);
        /// assert_eq!(x.greater(4), ragged![[false, true], [true]]);
        /// assert!(x.try_add(ragged![[1], [2, 3]]).is_err());
        /// ```
        impl<T: Element, S: RaggedShape> Ragged<T, S> {$(
            #[doc = concat!("[`", stringify!($try_method), "`](crate::TensorBase::", stringify!($try_method), ") of each pair.")]
            pub fn $try_method<R>(&self, other: R) -> Result<Ragged<$out, S>>
            where
                T: $bound,
                R: IntoRagged<T, Shape: BroadcastsInto<S>>,
            {
                let operation = crate::kernels::functions::BinaryOp::$op.name();
                self.zip(operation, other.into_nested(), |a, b| a.$try_method(b))
            }

            binary_methods!(@plain $try_method $bound $out, $($method)?);
        )*}
    };
    (@plain $try_method:ident $bound:ident $out:ty,) => {};
    (@plain $try_method:ident $bound:ident $out:ty, $method:ident) => {
        #[doc = concat!("[`", stringify!($method), "`](crate::TensorBase::", stringify!($method), ") of each pair.")]
        ///
        /// # Panics
        ///
        /// If the rows do not match, or as that method does.
        #[track_caller]
        pub fn $method<R>(&self, other: R) -> Ragged<$out, S>
        where
            T: $bound,
            R: IntoRagged<T, Shape: BroadcastsInto<S>>,
        {
            or_panic(self.$try_method(other))
        }
    };
}

tensor_core_tables::unary_table!(unary_methods);
tensor_core_tables::binary_table!(binary_methods);
