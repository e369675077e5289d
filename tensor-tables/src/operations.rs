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
//!   It is empty where ONNX cannot express the operation.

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
                value: |x| x.sin::<FMA>(),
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
                value: |x| x.cos::<FMA>(),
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
            /// The tangent of each element, in radians.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].tan(), [0.0, 1.5574], atol = 1e-4);
            /// ```
            Tan tan [Fractional] -> T {
                value: |x| x.tan::<FMA>(),
                slope: |x, _y| W::of(1.0) / (x.cos() * x.cos()),
                onnx: "Tan",
            }
            /// The angle from -π/2 to π/2 whose sine is each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 0.6].asin(), [0.0, 0.6435], atol = 1e-4);
            /// ```
            #[doc(alias = "arcsin")]
            Asin asin [Fractional] -> T {
                value: |x| x.asin::<FMA>(),
                slope: |x, _y| W::of(1.0) / formula::one_less_square(x).sqrt(),
                onnx: "Asin",
            }
            /// The angle from 0 to π whose cosine is each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 0.6].acos(), [0.0, 0.9273], atol = 1e-4);
            /// ```
            #[doc(alias = "arccos")]
            Acos acos [Fractional] -> T {
                value: |x| x.acos::<FMA>(),
                slope: |x, _y| W::of(-1.0) / formula::one_less_square(x).sqrt(),
                onnx: "Acos",
            }
            /// The angle from -π/2 to π/2 whose tangent is each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 2.0].atan(), [0.0, 1.1071], atol = 1e-4);
            /// ```
            #[doc(alias = "arctan")]
            Atan atan [Fractional] -> T {
                value: |x| x.atan::<FMA>(),
                slope: |x, _y| W::of(1.0) / x.hypot(W::of(1.0)) / x.hypot(W::of(1.0)),
                onnx: "Atan",
            }
            /// The hyperbolic sine of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].sinh(), [0.0, 1.1752], atol = 1e-4);
            /// ```
            Sinh sinh [Fractional] -> T {
                value: |x| x.sinh::<FMA>(),
                slope: |x, _y| x.cosh(),
                onnx: "Sinh",
            }
            /// The hyperbolic cosine of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].cosh(), [1.0, 1.5431], atol = 1e-4);
            /// ```
            Cosh cosh [Fractional] -> T {
                value: |x| x.cosh::<FMA>(),
                slope: |x, _y| x.sinh(),
                onnx: "Cosh",
            }
            /// The inverse hyperbolic sine of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].asinh(), [0.0, 0.8814], atol = 1e-4);
            /// ```
            #[doc(alias = "arcsinh")]
            Asinh asinh [Fractional] -> T {
                value: |x| x.asinh::<FMA>(),
                slope: |x, _y| W::of(1.0) / x.hypot(W::of(1.0)),
                onnx: "Asinh",
            }
            /// The inverse hyperbolic cosine of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 2.0].acosh(), [0.0, 1.3170], atol = 1e-4);
            /// ```
            #[doc(alias = "arccosh")]
            Acosh acosh [Fractional] -> T {
                value: |x| x.acosh::<FMA>(),
                slope: |x, _y| W::of(1.0) / (x + W::of(1.0)).sqrt() / (x - W::of(1.0)).sqrt(),
                onnx: "Acosh",
            }
            /// The inverse hyperbolic tangent of each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 0.5].atanh(), [0.0, 0.5493], atol = 1e-4);
            /// ```
            #[doc(alias = "arctanh")]
            Atanh atanh [Fractional] -> T {
                value: |x| x.atanh::<FMA>(),
                slope: |x, _y| W::of(1.0) / formula::one_less_square(x),
                onnx: "Atanh",
            }
            /// `exp(x) - 1` of each element, accurate near zero.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].exp_m1(), [0.0, 1.7183], atol = 1e-4);
            /// ```
            #[doc(alias = "expm1")]
            ExpM1 exp_m1 [Fractional] -> T {
                value: |x| x.exp_m1::<FMA>(),
                slope: |x, _y| x.exp(),
                onnx: "Where(Less(Abs(x), 1), Mul(Tanh(Mul(x, 0.5)), Add(Exp(x), 1)), Sub(Exp(x), 1))",
            }
            /// The logarithm of each element to the base 2.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 8.0].log2(), [0.0, 3.0], atol = 1e-4);
            /// ```
            Log2 log2 [Fractional] -> T {
                value: |x| x.log2::<FMA>(),
                slope: |x, _y| W::of(core::f64::consts::LOG2_E) / x,
                onnx: "Div(Log(x), 0.6931471805599453)",
            }
            /// The logarithm of each element to the base 10.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 100.0].log10(), [0.0, 2.0], atol = 1e-4);
            /// ```
            Log10 log10 [Fractional] -> T {
                value: |x| x.log10::<FMA>(),
                slope: |x, _y| W::of(core::f64::consts::LOG10_E) / x,
                onnx: "Div(Log(x), 2.302585092994046)",
            }
            /// `1 - erf(x)` of each element, accurate where that is small.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![0.0, 1.0].erfc(), [1.0, 0.1573], atol = 1e-4);
            /// ```
            Erfc erfc [Float] -> T {
                value: |x| x.erfc::<FMA>(),
                slope: |x, _y| W::of(-core::f64::consts::FRAC_2_SQRT_PI) * (-x * x).exp(),
                onnx: "Sub(1, Erf(x))",
            }
            /// The natural logarithm of the gamma function's magnitude at each element.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 5.0].lgamma(), [0.0, 3.1781], atol = 1e-4);
            /// ```
            #[doc(alias = "ln_gamma", alias = "gammaln")]
            Lgamma lgamma [Float] -> T {
                value: |x| x.lgamma::<FMA>(),
                slope: |x, _y| formula::digamma(x),
                onnx: "",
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
            /// Each element brought into `0..=6`. NaN stays NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![-1, 2, 9].relu6(), tensor![0, 2, 6]);
            /// ```
            Relu6 relu6 [Real] -> T {
                value: |x| x.larger(T::Wide::ZERO).smaller(cast(6u8)),
                slope: |x, _y| W::pick(x.less(W::of(6.0)), formula::either::<W>(W::of(0.0).less(x)).0, W::of(0.0)),
                onnx: "Where(Less(x, 0), 0, Where(Greater(x, 6), 6, x))",
            }
            /// Each element, or `exp(x) - 1` where it is negative.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![-1.0, 2.0].elu(), [-0.6321, 2.0], atol = 1e-4);
            /// ```
            Elu elu [Float] -> T {
                value: |x| if x < T::Wide::ZERO { x.exp_m1::<FMA>() } else { x },
                slope: |x, _y| W::pick(x.less(W::of(0.0)), x, W::of(0.0)).exp(),
                onnx: "Where(Less(x, 0), Mul(Tanh(Mul(x, 0.5)), Add(Exp(x), 1)), x)",
            }
            /// Each element rounded toward zero.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.5, -1.5].trunc(), tensor![1.0, -1.0]);
            /// ```
            #[doc(alias = "fix")]
            Trunc trunc [Real] -> T {
                value: |x| if x < T::Wide::ZERO { x.ceil() } else { x.floor() },
                onnx: "Where(Less(x, 0), Ceil(x), Floor(x))",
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
            /// Each element rounded to the nearest whole number, halves to the even one. The parts of a
            /// complex one are rounded apart.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.5, 2.5, 2.6].round(), tensor![2.0, 2.0, 3.0]);
            /// ```
            #[doc(alias = "rint")]
            Round round [Number] -> T {
                value: |x| x.round_even(),
                onnx: "Round",
            }
            /// Whether each element, or either of its parts, is NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0, f32::NAN].is_nan(), tensor![false, true]);
            /// ```
            #[doc(alias = "isnan")]
            IsNan is_nan [Fractional] -> bool {
                value: |x| x.has_nan(),
                onnx: "IsNaN",
            }
            /// Whether each element is neither infinite nor NaN.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0, f32::INFINITY].is_finite(), tensor![true, false]);
            /// ```
            #[doc(alias = "isfinite")]
            IsFinite is_finite [Fractional] -> bool {
                value: |x| !(x.has_nan() | x.has_infinity()),
                onnx: "Not(Or(IsNaN(x), IsInf(x)))",
            }
            /// Whether each element, or either of its parts, is plus or minus infinity.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![f32::NAN, f32::INFINITY].is_infinite(), tensor![false, true]);
            /// ```
            #[doc(alias = "is_inf", alias = "isinf")]
            IsInfinite is_infinite [Fractional] -> bool {
                value: |x| x.has_infinity(),
                onnx: "IsInf",
            }
            /// Whether each element's sign bit is set, as that of minus zero is.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![0.0, -0.0, -2.0].is_sign_negative(), tensor![false, true, true]);
            /// ```
            #[doc(alias = "signbit")]
            IsSignNegative is_sign_negative [Float] -> bool {
                value: |x| T::Wide::ONE.copysign(x) < T::Wide::ZERO,
                onnx: "Or(Less(x, 0), Less(Reciprocal(x), 0))",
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
            /// Each element with all its bits flipped; also written `!x`.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![u8: 0, 15].bitwise_not(), tensor![u8: 255, 240]);
            /// ```
            #[doc(alias = "invert", alias = "bitwise_invert")]
            BitNot bitwise_not [Bitwise] -> T {
                value: |x| !x,
                onnx: "BitwiseNot",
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
                value: |a, b| a.floor_mod::<FMA>(b),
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
                value: |a, b| a.power::<FMA>(b),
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
            /// The angle from -π to π of each point, whose `y` is this tensor's element and whose `x` is
            /// its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, -1.0].atan2(-1.0), [2.3562, -2.3562], atol = 1e-4);
            /// ```
            #[doc(alias = "arctan2")]
            Atan2 try_atan2 atan2 [Float] -> T {
                value: |a, b| a.atan2::<FMA>(b),
                slope: |a, b, _y| formula::angle_slopes(a, b),
                onnx: "Mul(Where(Or(Less(a, 0), Less(Reciprocal(a), 0)), -1, 1), \
                       Abs(Sub(Where(Or(Less(b, 0), Less(Reciprocal(b), 0)), 3.141592653589793, 0), \
                       Atan(Where(Equal(Abs(a), Abs(b)), Abs(Sign(a)), Abs(Div(a, b)))))))",
            }
            /// `sqrt(a² + b²)` of each pair, without overflow.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![3.0, 0.0].hypot(4.0), tensor![5.0, 4.0]);
            /// ```
            Hypot try_hypot hypot [Float] -> T {
                value: |a, b| a.hypot::<FMA>(b),
                slope: |a, b, _y| formula::length_slopes(a, b),
                onnx: "Mul(Max(Abs(a), Abs(b)), Sqrt(Add(Pow(Where(Equal(Abs(a), Abs(b)), 1, \
                       Div(Min(Abs(a), Abs(b)), Max(Abs(a), Abs(b)))), 2), 1)))",
            }
            /// `ln(exp(a) + exp(b))` of each pair, without overflow.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_close!(tensor![1.0, 1000.0].logaddexp(2.0), [2.3133, 1000.0], atol = 1e-4);
            /// ```
            LogAddExp try_logaddexp logaddexp [Float] -> T {
                value: |a, b| {
                    let gap = if a == b { T::Wide::ZERO } else { (a - b).magnitude() };
                    a.larger(b) + (-gap).exp::<FMA>().ln_1p::<FMA>()
                },
                slope: |a, b, _y| formula::shares(a, b),
                onnx: "Add(Max(a, b), Log(Add(Where(Equal(a, b), 1, Exp(Neg(Abs(Sub(a, b))))), 1)))",
            }
            /// The magnitude of each element with the sign of its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0, -2.0].copysign([-5.0, 0.0]), tensor![-1.0, 2.0]);
            /// ```
            CopySign try_copysign copysign [Float] -> T {
                value: |a, b| a.copysign(b),
                slope: |a, _b, y| (a.sign() * y.sign(), W::of(0.0)),
                onnx: "Mul(Abs(a), Where(Or(Less(b, 0), Less(Reciprocal(b), 0)), -1, 1))",
            }
            /// The neighbour of each element, among the numbers of its type, in the direction of its partner.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.0].next_after(2.0), tensor![1.0 + f32::EPSILON]);
            /// ```
            #[doc(alias = "nextafter")]
            NextAfter try_next_after next_after [Float] -> T {
                value: |a, b| math::next_after(a, b, T::DTYPE),
                onnx: "",
            }
            /// Each element, times its partner where it is negative. TensorFlow's leak is 0.2.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![-2.0, 3.0].leaky_relu(0.25), tensor![-0.5, 3.0]);
            /// ```
            #[doc(alias = "prelu")]
            LeakyRelu try_leaky_relu leaky_relu [Float] -> T {
                value: |a, b| if a <= T::Wide::ZERO { math::mul_no_nan(a, b) } else { a },
                slope: |a, b, _y| {
                    let leaks = a.less_equal(W::of(0.0));
                    (W::pick(leaks, b, W::of(1.0)), W::pick(leaks, a, W::of(0.0)))
                },
                onnx: "Where(LessOrEqual(a, 0), Where(Equal(b, 0), 0, Mul(a, b)), a)",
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
            /// The bits that are set in both of each pair; `a & b` with its error returned.
            #[doc(alias = "bitwise_and")]
            BitAnd try_bitwise_and [Bitwise] -> T {
                value: |a, b| a & b,
                onnx: "BitwiseAnd",
            }
            /// The bits that are set in either of each pair; `a | b` with its error returned.
            #[doc(alias = "bitwise_or")]
            BitOr try_bitwise_or [Bitwise] -> T {
                value: |a, b| a | b,
                onnx: "BitwiseOr",
            }
            /// The bits that are set in exactly one of each pair; `a ^ b` with its error returned.
            #[doc(alias = "bitwise_xor")]
            BitXor try_bitwise_xor [Bitwise] -> T {
                value: |a, b| a ^ b,
                onnx: "BitwiseXor",
            }
            /// Each element's bits moved up by its partner; `a << b` with its error returned. Bits that pass
            /// the top are lost, however far, and a negative shift is an error.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![u8: 3, 3].try_shl([2, 8]).unwrap(), tensor![u8: 12, 0]);
            /// ```
            #[doc(alias = "left_shift", alias = "bitwise_left_shift")]
            Shl try_shl [Integer] -> T {
                value: |a, b| a.moved_up(b),
                refuse: |b| b.is_negative() => "a shift is negative",
                onnx: "",
            }
            /// Each element's bits moved down by its partner; `a >> b` with its error returned. The sign
            /// stays, and a negative shift is an error.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![12, -12].try_shr([2, 40]).unwrap(), tensor![3, -1]);
            /// ```
            #[doc(alias = "right_shift", alias = "bitwise_right_shift")]
            Shr try_shr [Integer] -> T {
                value: |a, b| a.moved_down(b),
                refuse: |b| b.is_negative() => "a shift is negative",
                onnx: "",
            }
        }
    };
}
