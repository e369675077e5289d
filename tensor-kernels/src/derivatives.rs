//! The `slope` column of the operation table, as loops.
//!
//! Each loop turns the gradient of a result into that of an operand, in place.

use core::marker::PhantomData;

use super::functions::{self, BinaryOp, UnaryOp};
use super::isa::{NATIVE_FMA, Vectorize};
use super::{Isa, Strided, walk};
use crate::element::Element;
use crate::element::math::formula::{self, Formula, Lane};
use crate::element::math::{FloatMath, is_rare};

/// The gradient times a slope at `[a, b, y]`: the operands and the result. With one operand, `b` is
/// not read.
#[derive(Clone, Copy)]
pub enum Chain<W> {
    Vector(fn(Isa, &mut [W], [&[W]; 3])),
    Scalar(fn(W, [W; 3]) -> W),
}

impl<W: Copy> Chain<W> {
    #[inline(never)]
    pub fn run(self, isa: Isa, gradient: &mut [W], [a, b, y]: [&[W]; 3]) {
        match self {
            Self::Vector(chain) => chain(isa, gradient, [a, b, y]),
            Self::Scalar(chain) => {
                for (i, g) in gradient.iter_mut().enumerate() {
                    *g = chain(*g, [a[i], b[i], y[i]]);
                }
            }
        }
    }
}

// Every program that takes a gradient compiles all the loops, so the rarest stay scalar.
impl UnaryOp {
    const fn has_vector_slope(self) -> bool {
        !matches!(self, Self::Lgamma | Self::Sign | Self::Conj)
    }
}

impl BinaryOp {
    const fn has_vector_slope(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Sub | Mul
                | MulNoNan
                | Div
                | Maximum
                | Minimum
                | Pow
                | Atan2
                | Hypot
                | LogAddExp
                | LeakyRelu
        )
    }
}

/// The derivative of a row of the table by its operand `SIDE`.
pub trait Derivative<const SIDE: usize> {
    /// Whether it is common in networks, and bound by arithmetic, so that the widest vectors pay.
    const IS_HEAVY: bool = false;
    /// Whether it takes a sine or cosine of its operand, which for a huge one is a call.
    const IS_CIRCULAR: bool = false;

    fn slope<W: Formula>(a: W, b: W, y: W) -> W;
}

/// Runs `chain` over `gradient`. The operands have equal sizes, and as many elements as it has.
pub fn apply<W: FloatMath + Element>(
    isa: Isa,
    gradient: &mut [W],
    x: [Strided<'_, W>; 3],
    chain: Chain<W>,
) {
    walk::update(isa, gradient, x.each_ref(), 2, |gradient, x| chain.run(isa, gradient, x));
}

fn scalar<W: FloatMath, F: Derivative<SIDE>, const SIDE: usize>(g: W, [a, b, y]: [W; 3]) -> W {
    F::slope(Lane::<W, NATIVE_FMA>::new(a), Lane::new(b), Lane::new(y)).chain(g)
}

fn vector<W: FloatMath, F: Derivative<SIDE>, const SIDE: usize>(
    isa: Isa,
    gradient: &mut [W],
    operands: [&[W]; 3],
) {
    struct Loop<'a, W, F, const SIDE: usize>(&'a mut [W], [&'a [W]; 3], PhantomData<F>);

    impl<W: FloatMath, F: Derivative<SIDE>, const SIDE: usize> Vectorize for Loop<'_, W, F, SIDE> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(g, [a, b, y], _) = self;
            let (a, b, y) = (&a[..g.len()], &b[..g.len()], &y[..g.len()]);
            // Adding this changes nothing. Without it a gradient that is either kept or zeroed, as
            // relu's is, compiles to a masked store, which is several times slower on AMD.
            let nothing = core::hint::black_box(W::of(-0.0));
            let waits = |x: &W| F::IS_CIRCULAR && FMA && is_rare(UnaryOp::Sin, x);
            for i in 0..g.len() {
                let (a, b, y) = (a[i], b[i], y[i]);
                let found = match waits(&a) {
                    true => g[i],
                    false => {
                        F::slope(Lane::<W, FMA>::new(a), Lane::new(b), Lane::new(y)).chain(g[i])
                    }
                };
                g[i] = found + nothing;
            }
            if const { F::IS_CIRCULAR && FMA } && a.iter().fold(false, |any, x| any | waits(x)) {
                for i in (0..g.len()).filter(|&i| waits(&a[i])) {
                    g[i] = scalar::<W, F, SIDE>(g[i], [a[i], b[i], y[i]]);
                }
            }
        }
    }

    let kernel = Loop::<W, F, SIDE>(gradient, operands, PhantomData);
    if const { F::IS_HEAVY } { isa.vectorize(kernel) } else { isa.vectorize_narrowly(kernel) }
}

macro_rules! unary_derivatives {
    ($(
        $(#[$doc:meta])* $op:ident $method:ident [$bound:ident] -> $out:ty {
            value: $value:expr,
            $(slope: |$x:ident, $y:ident| $slope:expr,)?
            onnx: $onnx:literal,
        }
    )*) => {
        $(unary_derivatives!(@row $op $($x $y $slope)?);)*

        /// The slope of `op` from its operand, given twice, and its result, if it has one.
        pub fn unary_slope<W: Formula>(op: UnaryOp) -> Option<fn(W, W, W) -> W> {
            match op {
                UnaryOp::Cast => None,
                $(UnaryOp::$op => slope_of!($op 0 $($y)?),)*
            }
        }

        /// Which of `[a, b, y]` the slope of `op` reads.
        pub const fn unary_reads(op: UnaryOp) -> [bool; 3] {
            match op {
                UnaryOp::Cast => [false; 3],
                $(UnaryOp::$op => reads!($($x _b $y)?),)*
            }
        }

        /// The loop for `op`, if it has a gradient.
        pub fn unary<W: FloatMath>(op: UnaryOp) -> Option<Chain<W>> {
            match op {
                UnaryOp::Cast => None,
                $(UnaryOp::$op => chain_of!(UnaryOp $op 0 $($y)?),)*
            }
        }
    };
    (@row $op:ident) => {};
    (@row $op:ident $x:ident $y:ident $slope:expr) => {
        impl Derivative<0> for functions::$op {
            const IS_HEAVY: bool = matches!(UnaryOp::$op, UnaryOp::Gelu | UnaryOp::Tanh);
            const IS_CIRCULAR: bool = matches!(UnaryOp::$op, UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Tan);

            #[inline(always)]
            fn slope<W: Formula>($x: W, _: W, $y: W) -> W {
                $slope
            }
        }
    };
}

macro_rules! binary_derivatives {
    ($(
        $(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty {
            value: $value:expr,
            $(slope: |$a:ident, $b:ident, $y:ident| $slope:expr,)?
            $(refuse: $refuses:expr => $why:literal,)?
            onnx: $onnx:literal,
        }
    )*) => {
        $(binary_derivatives!(@row $op $($a $b $y $slope)?);)*

        /// The slope of `op` along its left or right operand, if it has one.
        pub fn binary_slope<W: Formula>(op: BinaryOp, left: bool) -> Option<fn(W, W, W) -> W> {
            match (op, left) {$(
                (BinaryOp::$op, true) => slope_of!($op 0 $($y)?),
                (BinaryOp::$op, false) => slope_of!($op 1 $($y)?),
            )*}
        }

        /// Which of `[a, b, y]` the slope of `op` along its left or right operand may read.
        pub const fn binary_reads(op: BinaryOp, left: bool) -> [bool; 3] {
            match (op, left) {
                (BinaryOp::Mul | BinaryOp::MulNoNan, _) | (BinaryOp::Div, true) => [!left, left, false],
                _ => match op { $(BinaryOp::$op => reads!($($a $b $y)?),)* },
            }
        }

        /// The loop for the left or the right operand of `op`, if it has a gradient.
        pub fn binary<W: FloatMath>(op: BinaryOp, left: bool) -> Option<Chain<W>> {
            match (op, left) {$(
                (BinaryOp::$op, true) => chain_of!(BinaryOp $op 0 $($y)?),
                (BinaryOp::$op, false) => chain_of!(BinaryOp $op 1 $($y)?),
            )*}
        }
    };
    (@row $op:ident) => {};
    (@row $op:ident $a:ident $b:ident $y:ident $slope:expr) => {
        impl<const SIDE: usize> Derivative<SIDE> for functions::$op {
            #[inline(always)]
            fn slope<W: Formula>($a: W, $b: W, $y: W) -> W {
                let (left, right) = $slope;
                if SIDE == 0 { left } else { right }
            }
        }
    };
}

/// A row's slope reads those of its parameters whose names have no leading underscore.
macro_rules! reads {
    () => {
        [false; 3]
    };
    ($($name:ident)+) => {
        const { [$(stringify!($name).as_bytes()[0] != b'_'),+] }
    };
}

macro_rules! slope_of {
    ($op:ident $side:literal) => {
        None
    };
    ($op:ident $side:literal $has_gradient:ident) => {
        Some(<functions::$op as Derivative<$side>>::slope)
    };
}

macro_rules! chain_of {
    ($table:ident $op:ident $side:literal) => {
        None
    };
    ($table:ident $op:ident $side:literal $has_gradient:ident) => {
        Some(if const { $table::$op.has_vector_slope() } {
            Chain::Vector(vector::<W, functions::$op, $side>)
        } else {
            Chain::Scalar(scalar::<W, functions::$op, $side>)
        })
    };
}

tensor_core_tables::unary_table!(unary_derivatives);
tensor_core_tables::binary_table!(binary_derivatives);

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn circular_slopes_hold_for_huge_operands_among_ordinary_ones() {
        let x =
            Vec::from_iter((0..100).map(|at| f64::from(at) * if at % 7 == 0 { 1e12 } else { 0.3 }));
        let slopes: [(UnaryOp, fn(f64) -> f64); 3] = [
            (UnaryOp::Sin, libm::cos),
            (UnaryOp::Cos, |x| -libm::sin(x)),
            (UnaryOp::Tan, |x| 1.0 / (libm::cos(x) * libm::cos(x))),
        ];
        for ((op, slope), isa) in slopes
            .into_iter()
            .flat_map(|row| Isa::available().into_iter().map(move |isa| (row, isa)))
        {
            let mut gradient = [2.0; 100];
            unary::<f64>(op).unwrap().run(isa, &mut gradient, [&x; 3]);
            for (found, &x) in gradient.into_iter().zip(&x) {
                assert!((found - 2.0 * slope(x)).abs() <= 1e-14 * found.abs(), "{op:?} at {x}");
            }
        }
    }
}
