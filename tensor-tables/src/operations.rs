//! The table of elementwise operations.
//!
//! One row feeds an operation's kernel, eager method, fused form, derivative and export name. The
//! table is a macro that hands its rows to another macro, so each reader takes the columns it needs.
//!
//! - The head names the marker type, the method, the bound on the element `T` and the result's
//!   element. A binary row names the `try_` form first, and has no plain method if an operator is that.
//! - `value` computes in the element's wide type (f32 for the half types, otherwise the element
//!   itself), with the scalar functions of `element::math`. `FMA` says whether the instruction set
//!   has a fused multiply-add.
//! - `slope` takes the operands and the result `y`, all of a type `W: Formula`, and gives the
//!   derivative by each operand. A row without it has no gradient. An operand's gradient is the
//!   result's times the slope, by `mul_no_nan`.
//! - `refuse` names the right operands that are an error for integers.
//! - `onnx` is one ONNX operator, or a formula of them over `x` (or `a` and `b`) and numbers. A
//!   repeated term is computed once. Runtimes' `Sigmoid` and `Softplus` lose the tails, so none is used.

/// Calls `$reader!` with the rows of the operations on one operand.
#[macro_export]
macro_rules! unary_table {
    ($reader:ident) => {
        $reader! {
            /// The negation of each element; also written `-x`. Integers wrap.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, -2].negate(), tensor![-1, 2]);
            /// ```
            #[doc(alias = "negative")]
            Neg negate [Number] -> T {
                value: |x| x.negate(),
                slope: |_x, _y| W::of(-1.0),
                onnx: "Neg",
            }
            /// The absolute value of each element; the modulus of a complex one.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, -2].abs(), tensor![1, 2]);
            /// ```
            Abs abs [Number] -> T::Magnitude {
                value: |x| x.magnitude(),
                slope: |x, _y| x.sign(),
                onnx: "Abs",
            }
            /// -1, 0 or 1 by each element's sign; `x / |x|` for a complex one. NaN stays NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![-5, 0, 3].sign(), tensor![-1, 0, 1]);
            /// ```
            Sign sign [Number] -> T {
                value: |x| x.sign(),
                slope: |_x, _y| W::of(0.0),
                onnx: "Sign",
            }
            /// Each element times itself.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![2, -3].square(), tensor![4, 9]);
            /// ```
            Square square [Number] -> T {
                value: |x| x.times(x),
                slope: |x, _y| x + x,
                onnx: "Mul(x, x)",
            }
            /// The square root of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![4.0, 9.0].sqrt(), tensor![2.0, 3.0]);
            /// ```
            Sqrt sqrt [Fractional] -> T {
                value: |x| x.sqrt(),
                slope: |_x, y| W::of(0.5) / y,
                onnx: "Sqrt",
            }
            /// One over the square root of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![4.0, 0.25].rsqrt(), [0.5, 2.0], atol = 1e-4);
            /// ```
            Rsqrt rsqrt [Fractional] -> T {
                value: |x| T::Wide::of(1.0).over(x.sqrt()),
                slope: |x, y| W::of(-0.5) * y / x,
                onnx: "Reciprocal(Sqrt(x))",
            }
            /// One over each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![4.0, -0.5].recip(), tensor![0.25, -2.0]);
            /// ```
            #[doc(alias = "reciprocal")]
            Recip recip [Fractional] -> T {
                value: |x| T::Wide::of(1.0).over(x),
                slope: |x, y| -y / x,
                onnx: "Reciprocal",
            }
            /// `e` to the power of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 2.0].exp(), [1.0, 7.3891], atol = 1e-4);
            /// ```
            Exp exp [Fractional] -> T {
                value: |x| x.exp::<FMA>(),
                slope: |_x, y| y,
                onnx: "Exp",
            }
            /// The natural logarithm of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 3.0].ln(), [0.0, 1.0986], atol = 1e-4);
            /// ```
            #[doc(alias = "log")]
            Ln ln [Fractional] -> T {
                value: |x| x.ln::<FMA>(),
                slope: |x, _y| W::of(1.0) / x,
                onnx: "Log",
            }
            /// `ln(1 + x)` of each element, accurate near zero.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 2.0].ln_1p(), [0.0, 1.0986], atol = 1e-4);
            /// ```
            #[doc(alias = "log1p")]
            Ln1p ln_1p [Fractional] -> T {
                value: |x| x.ln_1p::<FMA>(),
                slope: |x, _y| W::of(1.0) / (x + W::of(1.0)),
                onnx: "Where(Equal(Add(x, 1), 1), x, Where(Equal(Add(x, 1), x), Log(x), \
                       Mul(Log(Add(x, 1)), Div(x, Sub(Add(x, 1), 1)))))",
            }
            /// The sine of each element, in radians.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].sin(), [0.0, 0.8415], atol = 1e-4);
            /// ```
            Sin sin [Fractional] -> T {
                value: |x| x.sin(),
                slope: |x, _y| x.cos(),
                onnx: "Sin",
            }
            /// The cosine of each element, in radians.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].cos(), [1.0, 0.5403], atol = 1e-4);
            /// ```
            Cos cos [Fractional] -> T {
                value: |x| x.cos(),
                slope: |x, _y| -x.sin(),
                onnx: "Cos",
            }
            /// The hyperbolic tangent of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].tanh(), [0.0, 0.7616], atol = 1e-4);
            /// ```
            Tanh tanh [Fractional] -> T {
                value: |x| x.tanh::<FMA>(),
                slope: |x, _y| W::of(4.0) * formula::logistic(x + x).1,
                onnx: "Tanh",
            }
            /// `1 / (1 + exp(-x))` of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].sigmoid(), [0.5, 0.7311], atol = 1e-4);
            /// ```
            #[doc(alias = "logistic")]
            Sigmoid sigmoid [Fractional] -> T {
                value: |x| x.sigmoid::<FMA>(),
                slope: |x, _y| formula::logistic(x).1,
                onnx: "Reciprocal(Add(Exp(Neg(x)), 1))",
            }
            /// The Gauss error function of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].erf(), [0.0, 0.8427], atol = 1e-4);
            /// ```
            Erf erf [Float] -> T {
                value: |x| x.erf::<FMA>(),
                slope: |x, _y| W::of(core::f64::consts::FRAC_2_SQRT_PI) * (-x * x).exp(),
                onnx: "Erf",
            }
            /// Each element times the standard normal distribution function at it.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![-1.0, 1.0].gelu(), [-0.1587, 0.8413], atol = 1e-4);
            /// ```
            Gelu gelu [Float] -> T {
                value: |x| x * x.normal_cdf::<FMA>(),
                slope: |x, _y| x.normal_cdf() + x.mul_no_nan(formula::normal_pdf(x)),
                onnx: "Mul(Mul(x, 0.5), Add(Erf(Mul(x, 0.7071067811865476)), 1))",
            }
            /// The tanh approximation of [`gelu`](Self::gelu): TensorFlow's `approximate=True`.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![-1.0, 1.0].gelu_tanh(), [-0.1588, 0.8412], atol = 1e-4);
            /// ```
            GeluTanh gelu_tanh [Float] -> T {
                value: |x| math::mul_no_nan(x, math::gelu_gate::<_, FMA>(x)),
                slope: |x, _y| formula::gelu_tanh_slope(x),
                onnx: "Div(Max(x, -1000), \
                       Add(Exp(Mul(Add(x, Mul(Mul(x, x), Mul(x, 0.044715))), -1.5957691216057308)), 1))",
            }
            /// Each element times its sigmoid.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![-1.0, 1.0].silu(), [-0.2689, 0.7311], atol = 1e-4);
            /// ```
            #[doc(alias = "swish")]
            Silu silu [Float] -> T {
                value: |x| math::mul_no_nan(x, x.sigmoid::<FMA>()),
                slope: |x, _y| formula::gated_slope(x, x, W::of(1.0)),
                onnx: "Div(Max(x, -1000), Add(Exp(Neg(x)), 1))",
            }
            /// `ln(1 + exp(x))` of each element, without overflow.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 100.0].softplus(), [1.3133, 100.0], atol = 1e-4);
            /// ```
            Softplus softplus [Float] -> T {
                value: |x| x.larger(T::Wide::ZERO) + (-x.magnitude()).exp::<FMA>().ln_1p::<FMA>(),
                slope: |x, _y| x.sigmoid(),
                onnx: "Add(Relu(x), Where(Equal(Add(Exp(Neg(Abs(x))), 1), 1), Exp(Neg(Abs(x))), \
                       Mul(Log(Add(Exp(Neg(Abs(x))), 1)), \
                       Div(Exp(Neg(Abs(x))), Sub(Add(Exp(Neg(Abs(x))), 1), 1)))))",
            }
            /// Each element, or zero where it is negative. NaN stays NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![-1, 2].relu(), tensor![0, 2]);
            /// ```
            Relu relu [Real] -> T {
                value: |x| if x < T::Wide::ZERO { T::Wide::ZERO } else { x },
                slope: |x, _y| W::pick(W::of(0.0).less(x), W::of(1.0), W::of(0.0)),
                onnx: "Relu",
            }
            /// Each element rounded down.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.5, -1.5].floor(), tensor![1.0, -2.0]);
            /// ```
            Floor floor [Real] -> T {
                value: |x| x.floor(),
                onnx: "Floor",
            }
            /// Each element rounded up.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.5, -1.5].ceil(), tensor![2.0, -1.0]);
            /// ```
            Ceil ceil [Real] -> T {
                value: |x| x.ceil(),
                onnx: "Ceil",
            }
            /// Each element rounded to the nearest whole number, halves to the even one.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.5, 2.5, 2.6].round(), tensor![2.0, 2.0, 3.0]);
            /// ```
            #[doc(alias = "rint")]
            Round round [Real] -> T {
                value: |x| x.round_even(),
                onnx: "Round",
            }
            /// Whether each element is NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0, f32::NAN].is_nan(), tensor![false, true]);
            /// ```
            #[doc(alias = "isnan")]
            IsNan is_nan [Float] -> bool {
                value: |x| x.is_nan(),
                onnx: "IsNaN",
            }
            /// Whether each element is neither infinite nor NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0, f32::INFINITY].is_finite(), tensor![true, false]);
            /// ```
            #[doc(alias = "isfinite")]
            IsFinite is_finite [Float] -> bool {
                value: |x| x.magnitude() < T::Wide::HIGHEST,
                onnx: "Not(Or(IsNaN(x), IsInf(x)))",
            }
            /// The complex conjugate of each element; a real one is unchanged.
            ///
            /// ```
            /// # use tensor_core::{Complex, prelude::*};
            /// assert_eq!(tensor![Complex<f32>: (1.0, 2.0)].conj(), tensor![Complex<f32>: (1.0, -2.0)]);
            /// ```
            Conj conj [Number] -> T {
                value: |x| x.conj(),
                slope: |_x, _y| W::of(1.0),
                onnx: "Identity",
            }
            /// The opposite of each element; also written `!x`.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![true, false].logical_not(), tensor![false, true]);
            /// ```
            Not logical_not [Logical] -> bool {
                value: |x| !x,
                onnx: "Not",
            }
        }
    };
}

/// Calls `$reader!` with the rows of the operations on two operands.
#[macro_export]
macro_rules! binary_table {
    ($reader:ident) => {
        $reader! {
            /// The sum of each pair; `a + b` with its error returned. Integers wrap.
            #[doc(alias = "add")]
            Add try_add [Number] -> T {
                value: |a, b| a.plus(b),
                slope: |_a, _b, _y| (W::of(1.0), W::of(1.0)),
                onnx: "Add",
            }
            /// The difference of each pair; `a - b` with its error returned. Integers wrap.
            #[doc(alias = "subtract")]
            Sub try_sub [Number] -> T {
                value: |a, b| a.minus(b),
                slope: |_a, _b, _y| (W::of(1.0), W::of(-1.0)),
                onnx: "Sub",
            }
            /// The product of each pair; `a * b` with its error returned. Integers wrap.
            #[doc(alias = "multiply")]
            Mul try_mul [Number] -> T {
                value: |a, b| a.times(b),
                slope: |a, b, _y| (b, a),
                onnx: "Mul",
            }
            /// The product of each pair, or zero where either is zero, even if the other is infinite
            /// or NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// let p = tensor![0.0, 1.0];
            /// assert_eq!(p.mul_no_nan(p.ln()), tensor![0.0, 0.0]);
            /// ```
            #[doc(alias = "multiply_no_nan")]
            MulNoNan try_mul_no_nan mul_no_nan [Float] -> T {
                value: |a, b| math::mul_no_nan(a, b),
                slope: |a, b, _y| (b, a),
                onnx: "Where(Or(Equal(a, 0), Equal(b, 0)), 0, Mul(a, b))",
            }
            /// The quotient of each pair; `a / b` with its error returned.
            #[doc(alias = "divide")]
            Div try_div [Divisible] -> T {
                value: |a, b| a.over(b),
                slope: |a, b, _y| (W::of(1.0) / b, -(a / b) / b),
                onnx: "Div",
            }
            /// The quotient of each pair, rounded down: for floats, the floor of `a / b`. An integer
            /// divisor of zero is an error.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![7, -7].floor_div(2), tensor![3, -4]);
            /// ```
            #[doc(alias = "floordiv", alias = "floor_divide")]
            FloorDiv try_floor_div floor_div [Real] -> T {
                value: |a, b| a.floor_div(b),
                refuse: |b| b == T::Wide::ZERO => "an integer divisor is zero",
                onnx: "Floor(Div(a, b))",
            }
            /// The exact remainder of a division that rounds down, with the divisor's sign. An integer
            /// divisor of zero is an error.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![7, -7].floor_mod(3), tensor![1, 2]);
            /// ```
            #[doc(alias = "floormod", alias = "remainder")]
            FloorMod try_floor_mod floor_mod [Real] -> T {
                value: |a, b| a.floor_mod(b),
                slope: |a, b, _y| (W::of(1.0), -a.floor_div(b)),
                refuse: |b| b == T::Wide::ZERO => "an integer divisor is zero",
                onnx: "Where(Less(Mul(Mod(a, b), Sign(b)), 0), Add(Mod(a, b), b), Mod(a, b))",
            }
            /// Each element to the power of its partner. A negative integer exponent is an error.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![2, 3].pow(3), tensor![8, 27]);
            /// ```
            #[doc(alias = "power")]
            Pow try_pow pow [Number] -> T {
                value: |a, b| a.power(b),
                slope: |a, b, _y| formula::power_slopes(a, b),
                refuse: |b| b.is_negative() => "an integer exponent is negative",
                onnx: "Pow",
            }
            /// The larger of each pair, or NaN if either is.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 5].maximum(3), tensor![3, 5]);
            /// ```
            Maximum try_maximum maximum [Real] -> T {
                value: |a, b| a.larger(b),
                slope: |a, b, _y| formula::either::<W>(b.less_equal(a)),
                onnx: "Max",
            }
            /// The smaller of each pair, or NaN if either is.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 5].minimum(3), tensor![1, 3]);
            /// ```
            Minimum try_minimum minimum [Real] -> T {
                value: |a, b| a.smaller(b),
                slope: |a, b, _y| formula::either::<W>(a.less_equal(b)),
                onnx: "Min",
            }
            /// Whether each pair is equal. `==` compares whole tensors instead.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 2].equal(2), tensor![false, true]);
            /// ```
            Equal try_equal equal [Element] -> bool {
                value: |a, b| a == b,
                onnx: "Equal",
            }
            /// Whether each pair differs.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 2].not_equal(2), tensor![true, false]);
            /// ```
            NotEqual try_not_equal not_equal [Element] -> bool {
                value: |a, b| a != b,
                onnx: "Not(Equal(a, b))",
            }
            /// Whether each element is less than its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 2].less(2), tensor![true, false]);
            /// ```
            Less try_less less [Real] -> bool {
                value: |a, b| a < b,
                onnx: "Less",
            }
            /// Whether each element is at most its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![2, 3].less_equal(2), tensor![true, false]);
            /// ```
            LessEqual try_less_equal less_equal [Real] -> bool {
                value: |a, b| a <= b,
                onnx: "LessOrEqual",
            }
            /// Whether each element is greater than its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![2, 3].greater(2), tensor![false, true]);
            /// ```
            Greater try_greater greater [Real] -> bool {
                value: |a, b| a > b,
                onnx: "Greater",
            }
            /// Whether each element is at least its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1, 2].greater_equal(2), tensor![false, true]);
            /// ```
            GreaterEqual try_greater_equal greater_equal [Real] -> bool {
                value: |a, b| a >= b,
                onnx: "GreaterOrEqual",
            }
            /// Whether both of each pair hold; `a & b` with its error returned.
            #[doc(alias = "logical_and")]
            And try_logical_and [Logical] -> bool {
                value: |a, b| a & b,
                onnx: "And",
            }
            /// Whether either of each pair holds; `a | b` with its error returned.
            #[doc(alias = "logical_or")]
            Or try_logical_or [Logical] -> bool {
                value: |a, b| a | b,
                onnx: "Or",
            }
            /// Whether exactly one of each pair holds; `a ^ b` with its error returned.
            #[doc(alias = "logical_xor")]
            Xor try_logical_xor [Logical] -> bool {
                value: |a, b| a ^ b,
                onnx: "Xor",
            }
        }
    };
}
