//! The reductions as types, for kernels to be generic over.

use crate::element::math::{Arithmetic, Ordered, RunningSum, Scaled};
use crate::element::{DType, Logical, Number, Real, cast};

/// A reduction, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReduceOp {
    Sum,
    Mean,
    Prod,
    Max,
    Min,
    Any,
    All,
}

impl ReduceOp {
    /// The method's name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Prod => "prod",
            Self::Max => "max",
            Self::Min => "min",
            Self::Any => "any",
            Self::All => "all",
        }
    }
}

/// A way to combine any number of elements, in any order, into one.
pub trait Reducer<T>: 'static {
    /// A partial result.
    type Acc: Copy + Send + Sync;
    const OP: ReduceOp;
    /// Whether [`lift`](Self::lift) squares, and does not only widen.
    const SQUARES: bool = false;
    /// The partial result of no elements.
    const IDENTITY: Self::Acc;

    /// The partial result of one element.
    fn lift(x: &T) -> Self::Acc;
    fn combine(a: Self::Acc, b: Self::Acc) -> Self::Acc;
    /// The result, from the partial result of all `count` elements.
    fn finish(total: Self::Acc, count: usize) -> T;

    /// A partial result that was found in the elements' own type.
    #[inline(always)]
    fn widened(total: &T) -> Self::Acc {
        Self::lift(total)
    }

    /// The partial result of a row, by steps that do not wait for their checks, if all of those pass.
    #[inline(always)]
    fn unchecked(_row: &[T]) -> Option<Self::Acc> {
        None
    }

    /// Whether `total` may have left the range though the result does not.
    #[inline(always)]
    fn may_have_overflowed(_total: Self::Acc) -> bool {
        false
    }

    /// The result of `count` elements whose total [may have overflowed](Self::may_have_overflowed).
    fn carefully(_elements: &mut dyn Iterator<Item = &T>, _count: usize) -> T {
        unreachable!("no total of this reduction overflows")
    }
}

macro_rules! reducers {
    ($($op:ident [$bound:ident] from $identity:expr, by $combine:path;)*) => {$(
        #[doc = concat!("The reduction `ReduceOp::", stringify!($op), "`.")]
        pub struct $op;

        impl<T: $bound> Reducer<T> for $op {
            type Acc = T::Wide;
            const OP: ReduceOp = ReduceOp::$op;
            const IDENTITY: T::Wide = $identity;

            #[inline(always)]
            fn lift(x: &T) -> T::Wide {
                x.widen()
            }

            #[inline(always)]
            fn combine(a: T::Wide, b: T::Wide) -> T::Wide {
                $combine(a, b)
            }

            #[inline(always)]
            fn finish(total: T::Wide, _: usize) -> T {
                T::narrow(total)
            }
        }
    )*};
}

reducers! {
    Sum [Number] from <T::Wide as Arithmetic>::ZERO, by Arithmetic::plus;
    Max [Real] from T::Wide::LOWEST, by Ordered::larger;
    Min [Real] from T::Wide::HIGHEST, by Ordered::smaller;
    Any [Logical] from false, by core::ops::BitOr::bitor;
    All [Logical] from true, by core::ops::BitAnd::bitand;
}

/// The sum of the squares, or their `MEAN`. It has no [`ReduceOp`] of its own, so nothing may record it.
pub struct Squares<const MEAN: bool = false>;
pub type MeanSquare = Squares<true>;

impl<T: Number, const MEAN: bool> Reducer<T> for Squares<MEAN> {
    type Acc = T::Wide;
    const OP: ReduceOp = if MEAN { ReduceOp::Mean } else { ReduceOp::Sum };
    const SQUARES: bool = true;
    const IDENTITY: T::Wide = Arithmetic::ZERO;

    #[inline(always)]
    fn lift(x: &T) -> T::Wide {
        x.widen().times(x.widen())
    }

    #[inline(always)]
    fn widened(total: &T) -> T::Wide {
        total.widen()
    }

    #[inline(always)]
    fn combine(a: T::Wide, b: T::Wide) -> T::Wide {
        a.plus(b)
    }

    #[inline(always)]
    fn finish(total: T::Wide, count: usize) -> T {
        T::narrow(if MEAN { total.per(count) } else { total })
    }
}

/// The reduction `ReduceOp::Mean`. A mean of integers is exact, then rounded toward zero.
pub struct Mean;

impl<T: Number> Reducer<T> for Mean {
    type Acc = <T::Wide as Arithmetic>::Total;
    const OP: ReduceOp = ReduceOp::Mean;
    const IDENTITY: Self::Acc = Arithmetic::ZERO;

    #[inline(always)]
    fn lift(x: &T) -> Self::Acc {
        x.widen().to_total()
    }

    #[inline(always)]
    fn combine(a: Self::Acc, b: Self::Acc) -> Self::Acc {
        a.plus(b)
    }

    #[inline(always)]
    fn finish(total: Self::Acc, count: usize) -> T {
        cast(total.per(count))
    }

    #[inline(always)]
    fn may_have_overflowed(total: Self::Acc) -> bool {
        is_long_integer::<T>() || total.minus(total) != Arithmetic::ZERO
    }

    /// No count is large enough to overflow a sum of terms that are divided by 2 to the 64.
    #[cold]
    fn carefully(elements: &mut dyn Iterator<Item = &T>, count: usize) -> T {
        if const { is_long_integer::<T>() } {
            let exact = |&x: &T| match T::DTYPE {
                DType::U64 => i128::from(cast::<T, u64>(x)),
                _ => cast::<T, i64>(x).into(),
            };
            return cast((elements.map(exact).sum::<i128>() / count as i128) as i64);
        }
        let mut sum = <Self::Acc as Arithmetic>::Running::EMPTY;
        elements.for_each(|x| sum.include(Self::lift(x).shifted(-64)));
        cast(sum.total().per(count).shifted(64))
    }
}

/// Whether a total that wrapped cannot be told from one that did not.
const fn is_long_integer<T: Number>() -> bool {
    matches!(T::DTYPE, DType::I64 | DType::U64)
}

/// The reduction `ReduceOp::Prod`.
pub struct Prod;

impl<T: Number> Reducer<T> for Prod {
    type Acc = T::Wide;
    const OP: ReduceOp = ReduceOp::Prod;
    const IDENTITY: T::Wide = Arithmetic::ONE;

    #[inline(always)]
    fn lift(x: &T) -> T::Wide {
        x.widen()
    }

    /// A product that lost digits at either end of the range becomes NaN, which takes no branch.
    #[inline(always)]
    fn combine(a: T::Wide, b: T::Wide) -> T::Wide {
        let (product, zero) = (a.times(b), <T::Wide as Arithmetic>::ZERO);
        if product.is_in_range() | (a == zero) | (b == zero) { product } else { cast(f64::NAN) }
    }

    #[inline(always)]
    fn finish(total: T::Wide, _: usize) -> T {
        T::narrow(total)
    }

    /// The error of a product does not depend on its order.
    #[inline(always)]
    fn unchecked(row: &[T]) -> Option<T::Wide> {
        let (mut product, mut rest) = (Products::<_, 1>::new(), row);
        if row.len() >= 24 {
            let mut vector = Products::<_, 8>::new();
            if row.len() >= 128 {
                let mut block = Products::<_, 32>::new();
                rest = block.times(rest, T::widen);
                vector.times(&block.finish()?, |x| x);
            }
            rest = vector.times(rest, T::widen);
            product.times(&vector.finish()?, |x| x);
        }
        product.times(rest, T::widen);
        (product.strays == [0]).then_some(product.lanes[0])
    }

    #[inline(always)]
    fn may_have_overflowed(total: T::Wide) -> bool {
        total.minus(total) != Arithmetic::ZERO
    }

    #[cold]
    fn carefully(elements: &mut dyn Iterator<Item = &T>, _: usize) -> T {
        let one = Scaled::new(<T::Wide as Arithmetic>::ONE, 0);
        T::narrow(elements.fold(one, |total, x| total.times(Scaled::new(x.widen(), 0))).get())
    }
}

/// Running products side by side, and whether each ever left the range.
struct Products<W, const N: usize> {
    lanes: [W; N],
    strays: [u32; N],
}

impl<W: Arithmetic, const N: usize> Products<W, N> {
    #[inline(always)]
    fn new() -> Self {
        Self { lanes: [W::ONE; N], strays: [0; N] }
    }

    /// Takes in the `factors`, and returns those that are left over.
    #[inline(always)]
    fn times<'a, T: Copy>(&mut self, factors: &'a [T], widen: impl Fn(T) -> W) -> &'a [T] {
        let (groups, rest) = factors.as_chunks::<N>();
        for group in groups {
            for (i, &factor) in group.iter().enumerate() {
                self.lanes[i] = self.lanes[i].times(widen(factor));
                self.strays[i] |= u32::from(!self.lanes[i].is_in_range());
            }
        }
        rest
    }

    #[inline(always)]
    fn finish(self) -> Option<[W; N]> {
        // Seeing the lanes stored whole, the compiler keeps their loop in full vectors.
        let lanes = core::hint::black_box(self.lanes);
        (self.strays.iter().fold(0, |any, stray| any | stray) == 0).then_some(lanes)
    }
}
