//! Counting elements, by value and by bin.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crate::element::{Element, cast, needs, op};
use crate::error::{Error, ErrorKind};
use crate::kernels::element::math::next_after;
use crate::kernels::functions::NotEqual;
use crate::kernels::reduce::Sum;
use crate::shape::axis::Exists;
use crate::shape::{AxesOf, DimRepr, IntoDim, Shape};
use crate::storage::{InlineLen, InlineLenOf, Storage, is_small};
use crate::tensor::{IntoTensor, TensorBase, record};
#[cfg(feature = "alloc")]
use crate::{
    AnyShape, Dyn, Tensor, error::Result, error::or_panic, kernels::distinct::first_places,
};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// How many elements over `axes` are true or not zero. NaN counts.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[0, 7], [9, 3]].count_nonzero(axis![1]), tensor![i64: 1, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[fallible]
    pub fn count_nonzero<A: AxesOf<S>>(&self, axes: A) -> TensorBase<i64, A::Reduced, K::Owned>
    where
        T: needs::Primitive<op::count_nonzero>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        let flags = self.with::<NotEqual, K::Owned>(&T::ZERO.into_tensor())?;
        // Narrow counts are half the memory. A trace may be run on more elements than these.
        if const { !is_small::<i64, S, K::Owned>() }
            && !self.is_traced()
            && i32::try_from(self.strided().len()).is_ok()
        {
            return Ok(flags.cast::<i32>().reduce::<Sum, A>(axes)?.cast());
        }
        flags.cast::<i64>().reduce::<Sum, A>(axes)
    }

    /// How many of all the elements fall in each of `bins` equal parts of `range`. A bin holds its
    /// lower edge, and the last holds both. Elements outside the range and NaN are left out. Edges are
    /// rounded to the elements' type, so `0.7f32` lies on the edge 0.7. Where several round alike, the
    /// element's exact value decides.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![0.5, 1.0, 3.0, 7.0].histogram(0.0..=3.0, Const::<3>), tensor![i64: 1, 1, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If there is no bin, or the range's width is not positive and finite.
    #[doc(alias = "histogram_fixed_width")]
    #[fallible]
    pub fn histogram<N: IntoDim>(
        &self,
        range: RangeInclusive<f64>,
        bins: N,
    ) -> TensorBase<i64, (N::Dim,), K::Owned>
    where
        T: needs::Real<op::histogram>,
    {
        const { assert!(!matches!(N::Dim::INFO.size, Some(0)), "a histogram needs at least one bin") };
        let _ = <InlineLenOf<i64, (N::Dim,), K>>::LEN;
        let (bins, low, width) =
            (bins.into_dim().raw(), *range.start(), range.end() - range.start());
        if bins == 0 || !(width > 0.0 && width.is_finite()) {
            let template = "it needs at least one bin, and a range of positive and finite width";
            return Err(Error::new(ErrorKind::Value, "histogram", template));
        }
        let rounded = |x: f64| {
            let own: f64 = cast(cast::<f64, T>(x));
            if T::DTYPE.is_float() && own.is_finite() { own } else { x }
        };
        let step = width / bins as f64;
        // An element is on an edge however its maker rounded that: as 3 / 10, or as 3 * 0.1.
        let edge = |bin: usize| {
            let bin = bin as i64 as f64;
            low + (bin * step).min(bin * width / bins as f64)
        };
        let range = rounded(low)..=rounded(*range.end());
        let mut result = TensorBase::filled("histogram", &[bins], 0)?;
        let counts = result.make_mut();
        let (last, scale) = (bins as i64 - 1, bins as f64 / width);
        // The share of a bin, at each end, that rounding may move an edge or an element across.
        let farthest = f64::max(-range.start(), *range.end());
        let gap = next_after(farthest, f64::INFINITY, T::DTYPE) - farthest;
        let margin = (gap.abs() + 32.0 * f64::EPSILON * farthest) * scale;
        let margin = if margin < 0.5 && !T::DTYPE.is_dual() { margin } else { f64::INFINITY };
        self.strided().elements().map(|&x| cast::<T, f64>(x)).for_each(|x| {
            let place = match scale.is_finite() {
                true => (x - low) * scale,
                false => (x - low) / width * bins as f64,
            };
            let guess = (place as i64).clamp(0, last);
            let (share, guess) = (place - guess as f64, guess as usize);
            if (share > margin) & (share < 1.0 - margin) {
                return counts[guess] += 1;
            }
            let (below, above) = (edge(guess), edge(guess + 1));
            // Where several edges round to the element, its exact value decides.
            let is_past = (x > rounded(below)) | (x > below) & (x >= above);
            let is_later = (guess + 1 < bins) & (x >= rounded(above)) & is_past;
            let is_earlier = (guess > 0) & (x < rounded(below));
            counts[guess + usize::from(is_later) - usize::from(is_earlier)] +=
                i64::from((x >= *range.start()) & (x <= *range.end()));
        });
        record!(result = Opaque("histogram").call(), self);
        Ok(result)
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// How often each of 0, 1 and so on occurs among all the elements, up to the largest and in at
    /// least `min_len` places. [`segment_sum`](Self::segment_sum) adds weights instead.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![2, 0, 2].bincount(4), tensor![i64: 1, 0, 2, 0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an element is negative, or so large that the result does not fit in memory.
    #[fallible]
    pub fn bincount(&self, min_len: usize) -> Tensor<i64, (Dyn,)>
    where
        T: needs::Integer<op::bincount>,
    {
        let values = || self.strided().elements().map(|&x| Into::<i128>::into(x));
        let bounds = |(least, most): (T, T), &x: &T| {
            (if x < least { x } else { least }, if x > most { x } else { most })
        };
        let (least, most) = self.strided().elements().fold((T::ZERO, T::ZERO), bounds);
        if least < T::ZERO
            && let Some(negative) = values().find(|&x| x < 0)
        {
            let template = "cannot count the negative number {}";
            return Err(Error::new(ErrorKind::Value, "bincount", template).number(negative));
        }
        let len = usize::try_from(Into::<i128>::into(most) + i128::from(!self.is_empty()))
            .unwrap_or(usize::MAX);
        let mut result = Tensor::filled("bincount", &[len.max(min_len)], 0)?;
        let counts = result.make_mut();
        values().for_each(|x| counts[x as usize] += 1);
        record!(result = Opaque("bincount").call(), self);
        Ok(result)
    }

    /// The distinct elements, in the order in which they first appear. Each NaN is distinct.
    /// Strings are elements too.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![7, 3, 7, 1].unique(), tensor![7, 3, 1]);
    /// ```
    #[doc(alias = "unique_values")]
    pub fn unique(&self) -> Tensor<T, (Dyn,)> {
        or_panic(self.distinct(|_| ())).0
    }

    /// The [`unique`](Self::unique) elements, the position of each of this tensor's among them, and
    /// how often each occurs.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (values, positions, counts) = tensor![7, 3, 7].unique_with_counts();
    /// assert_eq!(values, tensor![7, 3]);
    /// assert_eq!(positions, tensor![i64: 0, 1, 0]);
    /// assert_eq!(counts, tensor![i64: 2, 1]);
    /// ```
    #[doc(alias = "unique_counts", alias = "unique_inverse")]
    pub fn unique_with_counts(&self) -> (Tensor<T, (Dyn,)>, Tensor<i64, S>, Tensor<i64, (Dyn,)>) {
        let (values, _, positions, counts) = self.unique_all();
        (values, positions, counts)
    }

    /// The same, with the row-major position at which each value first appears in second place.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![7, 7, 3].unique_all().1, tensor![i64: 0, 2]);
    /// ```
    pub fn unique_all(
        &self,
    ) -> (Tensor<T, (Dyn,)>, Tensor<i64, (Dyn,)>, Tensor<i64, S>, Tensor<i64, (Dyn,)>) {
        or_panic(self.numbered())
    }

    /// The distinct elements and where each first appears. `each` gets every element's number among them.
    fn distinct(
        &self,
        each: impl FnMut(usize),
    ) -> Result<(Tensor<T, (Dyn,)>, Tensor<i64, (Dyn,)>)> {
        let firsts = first_places(&self.elements_in_order(), each);
        let firsts: Vec<_> = firsts.into_iter().map(|at| at as i64).collect();
        let mut firsts = Tensor::<i64, (Dyn,)>::adopt(UNIQUE, &[firsts.len()], firsts.into())?;
        record!(firsts = Opaque(UNIQUE).call(), self);
        let whole = Tensor::<T, AnyShape>::share(UNIQUE, self.parts())?.tracked_as(self);
        let flat = whole.reshape_to::<(Dyn,)>(|| Ok([-1][..].into()))?;
        Ok((flat.gathered(&firsts, 0, 0)?, firsts))
    }

    fn numbered(
        &self,
    ) -> Result<(Tensor<T, (Dyn,)>, Tensor<i64, (Dyn,)>, Tensor<i64, S>, Tensor<i64, (Dyn,)>)> {
        let mut places = Vec::with_capacity(self.strided().len());
        let (values, firsts) = self.distinct(|number| places.push(number as i64))?;
        let mut counts = alloc::vec![0; firsts.sizes()[0]];
        places.iter().for_each(|&number| counts[number as usize] += 1);
        let mut places = Tensor::<i64, S>::adopt(UNIQUE, self.sizes(), places.into())?;
        let mut counts = Tensor::<i64, (Dyn,)>::adopt(UNIQUE, &[counts.len()], counts.into())?;
        record!(places = Opaque(UNIQUE).call(), self);
        record!(counts = Opaque(UNIQUE).call(), self);
        Ok((values, firsts, places, counts))
    }
}

#[cfg(feature = "alloc")]
const UNIQUE: &str = "unique";
