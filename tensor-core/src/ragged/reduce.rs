//! Reductions over any set of axes.

use alloc::vec::Vec;

use half::{bf16, f16};

use super::nested::{Nested, Splits, lengths, splits_of};
use super::shape::typed;
use super::{MaybeRagged, Ragged, RaggedShape};
use crate::element::TrueDiv;
use crate::element::{DType, Element, Logical, Number, Primitive, Real, cast};
use crate::error::Result;
use crate::kernels::AxisVec;
use crate::kernels::positions::Positions;
use crate::kernels::reduce::{self, ReduceOp, Reducer, reduce_segments};
use crate::kernels::row_major;
use crate::shape::{AxesOf, DimInfo};
use crate::tensor::{Tensor, record};

/// The rows of a reduction's result, and where each element goes in its flat values.
struct Grouping {
    splits: Vec<Splits>,
    sizes: AxisVec<usize>,
    targets: Vec<usize>,
}

impl Grouping {
    /// `levels` has the splits of axis 0, as one row, and then those of each ragged axis.
    #[inline]
    fn new(
        levels: &[&[usize]],
        inner: &[usize],
        reduced: &[bool],
        keep: bool,
        dims: Option<&[DimInfo]>,
    ) -> Self {
        // For each row at the current level, which of the result's `count` rows it joins.
        let (mut joins, mut count, mut splits) = (alloc::vec![0], 1, Vec::<Splits>::new());
        let mut kept_ones = 0;
        for (axis, level) in levels.iter().enumerate() {
            let rows = lengths(level).zip(joins);
            if reduced[axis] {
                joins = rows.flat_map(|(length, to)| core::iter::repeat_n(to, length)).collect();
                kept_ones += usize::from(keep);
                continue;
            }
            splits.extend((0..kept_ones).map(|_| splits_of(core::iter::repeat_n(1, count))));
            kept_ones = 0;
            // A static size holds even where no row joins.
            let least = dims.and_then(|dims| dims[axis].size).unwrap_or(0);
            let mut longest = alloc::vec![least; count];
            rows.clone().for_each(|(length, to)| longest[to] = longest[to].max(length));
            let merged = splits_of(longest);
            joins = rows.flat_map(|(length, to)| merged[to]..merged[to] + length).collect();
            count = merged[count];
            splits.push(merged);
        }

        let (outer, reduced) = reduced.split_at(levels.len());
        let block: AxisVec<usize> =
            inner.iter().zip(reduced).map(|(&size, &gone)| if gone { 1 } else { size }).collect();
        let mut strides = AxisVec::filled(0, block.len());
        row_major(&block, &mut strides);
        strides.iter_mut().zip(reduced).filter(|(_, gone)| **gone).for_each(|(step, _)| *step = 0);
        // With no rows, a block may be far larger than memory.
        let needed = if joins.is_empty() { 0 } else { usize::MAX };
        let offsets: Vec<usize> = Positions::new(0, inner, &strides).take(needed).collect();
        let block_len: usize = block.iter().product();
        let targets = joins.iter().flat_map(|to| offsets.iter().map(move |at| to * block_len + at));

        let mut sizes = AxisVec::filled(1, kept_ones);
        sizes
            .extend(block.iter().zip(reduced).filter(|(_, gone)| keep || !**gone).map(|(n, _)| *n));
        if !splits.is_empty() {
            splits.remove(0);
            sizes.insert(0, count);
        }
        // With one axis left there is a single row, so the kept axes before it need no splits.
        if outer.iter().filter(|gone| !**gone).count() == 1 {
            splits.drain(..).for_each(|_| sizes.insert(0, 1));
        }
        Self { splits, sizes, targets: targets.collect() }
    }
}

/// What a row with no elements gives. For floats, TensorFlow's extremes are finite.
fn of_nothing<T: Primitive, R: Reducer<T>>() -> T {
    let largest = match T::DTYPE {
        DType::F16 => f16::MAX.to_f64(),
        DType::BF16 => bf16::MAX.to_f64(),
        DType::F32 => f32::MAX.into(),
        _ => f64::MAX,
    };
    match R::OP {
        ReduceOp::Max if T::DTYPE.is_float() => cast(-largest),
        ReduceOp::Min if T::DTYPE.is_float() => cast(largest),
        _ => R::finish(R::IDENTITY, 0),
    }
}

impl<T: Element> Nested<T> {
    fn reduce<R: Reducer<T>>(
        &self,
        reduced: &[bool],
        keep: bool,
        dims: Option<&[DimInfo]>,
    ) -> Result<Self>
    where
        T: Primitive,
    {
        let first = [0, self.rows()];
        let levels: Vec<&[usize]> = core::iter::once(&first[..])
            .chain(self.splits.iter().map(|splits| &splits[..]))
            .collect();
        let Grouping { splits, sizes, targets } =
            Grouping::new(&levels, self.inner(), reduced, keep, dims);
        let mut values = Tensor::build(R::OP.name(), &sizes, |out| {
            let values = self.values.elements_in_order();
            reduce_segments::<T, R>(out, &values, &targets, of_nothing::<T, R>());
        })?;
        record!(
            values =
                Segments::reducing("a reduction over a ragged axis", R::OP, targets.into_iter()),
            self.values
        );
        Ok(Self { splits, values })
    }
}

impl<T: Element, S: RaggedShape> Ragged<T, S> {
    fn reduce<R: Reducer<T>, A: AxesOf<S, Reduced: RaggedShape>>(
        &self,
        axes: A,
    ) -> Result<MaybeRagged<T, A::Reduced>>
    where
        T: Primitive,
    {
        let (operation, x) = (R::OP.name(), &self.nested);
        let mut reduced = AxisVec::filled(false, x.rank());
        axes.mark(operation, &x.bounding(S::DIMS), &mut reduced)?;
        let (outer, inner) = reduced.split_at(x.depth());
        // Where all the axes with splits go or all stay, it is a dense reduction of the values.
        let result = if outer.iter().all(|gone| *gone == inner[0]) {
            let positions: Vec<isize> =
                (0..inner.len()).filter(|&axis| inner[axis]).map(|axis| axis as isize).collect();
            let axes = crate::shape::Axes::new(&positions);
            let values = match A::KEEP {
                true => x.values.reduce::<R, _>(axes.keep())?,
                false => x.values.reduce::<R, _>(axes)?,
            };
            let mut result = x.with_values(values);
            if outer.contains(&true) {
                result.splits.clear();
                result
                    .reshape_values(&AxisVec::filled(1, if A::KEEP { x.depth() } else { 0 }), 0)?;
            }
            result
        } else {
            x.reduce::<R>(&reduced, A::KEEP, S::DIMS)?
        };
        typed::<T, A::Reduced>(operation, result)
    }
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $method:ident [$bound:ident] -> $out:ty, |$x:ident| $operand:expr, $reducer:ident;)*) => {
        /// # Reductions
        ///
        /// Axes are given as for a dense tensor. Along an outer axis, each position combines the
        /// rows that are long enough to have it. The plain forms panic if an axis that is checked at
        /// run time is out of range or repeated.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// let x = ragged![[1, 2, 3], [], [10]];
        /// assert_eq!(x.sum(axis![1]), tensor![6, 0, 10]);
        /// assert_eq!(x.max(axis![0]), tensor![10, 2, 3]);
        /// assert_eq!(x.mean(..).item(), 4.0);
        /// ```
        impl<T: Element, S: RaggedShape> Ragged<T, S> {$(
            $(#[$doc])*
            ///
            /// # Panics
            ///
            /// If an axis that is checked at run time is out of range or repeated.
            #[fallible]
            pub fn $method<A>(&self, axes: A) -> MaybeRagged<$out, A::Reduced>
            where
                T: $bound,
                A: AxesOf<S, Reduced: RaggedShape>,
            {
                let $x = self;
                $operand.reduce::<reduce::$reducer, A>(axes)
            }
        )*}
    };
}

reductions! {
    /// The sum over `axes`. Integers wrap.
    sum [Number] -> T, |x| x, Sum;
    /// The mean over `axes`: NaN for an empty row, and so a float for integers too.
    mean [TrueDiv] -> T::Quotient, |x| x.cast::<T::Quotient>(), Mean;
    /// The product over `axes`. Integers wrap.
    prod [Number] -> T, |x| x, Prod;
    /// The largest element over `axes`: the type's lowest finite value for an empty row.
    max [Real] -> T, |x| x, Max;
    /// The smallest element over `axes`: the type's highest finite value for an empty row.
    min [Real] -> T, |x| x, Min;
    /// Whether any element holds, over `axes`.
    any [Logical] -> T, |x| x, Any;
    /// Whether every element holds, over `axes`.
    all [Logical] -> T, |x| x, All;
}
