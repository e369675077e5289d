//! The rule that writes each ONNX operator in primitives.

mod attention;
mod control;
mod convolution;
mod create;
mod elementwise;
mod index;
mod loss;
mod native;
mod normalize;
mod pool;
mod product;
mod quantized;
mod recurrent;
mod reduce;
mod resize;
mod sample;
pub(super) mod sequence;
mod shape;
mod signal;
mod window;

use super::node::{Lowered, Node, Stop, axes, axis, dims, items, known, require, single, sizes};
use crate::build::{Builder, Int, Wire};
use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;

pub(super) type Rule = for<'a> fn(&Node<'a>) -> Many<'a>;

type One<'a> = Lowered<Wire<'a>>;
type Many<'a> = Lowered<Vec<Wire<'a>>>;

/// The results of a rule as a list.
trait Results<'a> {
    fn list(self) -> Vec<Wire<'a>>;
}

impl<'a> Results<'a> for Wire<'a> {
    fn list(self) -> Vec<Wire<'a>> {
        vec![self]
    }
}

impl<'a> Results<'a> for Vec<Wire<'a>> {
    fn list(self) -> Self {
        self
    }
}

/// A row gives a function of the node, or a formula of the node and its first operands. A formula of
/// `floats` computes half floats in `f32`.
macro_rules! rules {
    (
        functions { $($($name:literal)|+ $function:path,)* }
        formulas { $($formula_name:literal |$($x:ident),+| $formula:expr,)* }
        floats { $($float_name:literal |$n:ident, $float:ident| $float_formula:expr,)* }
    ) => {
        pub(super) fn rule(operator: &str) -> Option<Rule> {
            Some(match operator {
                $($($name)|+ => |n| $function(n).map(Results::list),)*
                $($formula_name => |n| n.first().map(|[$($x),+]| vec![$formula]),)*
                $($float_name => |$n| {
                    let ($float, dtype) = ($n.input(0)?.widened(), $n.input(0)?.dtype());
                    Ok(vec![$float_formula.cast(dtype)])
                },)*
                _ => return None,
            })
        }
    };
}

rules! {
    functions {
        "AffineGrid" sample::affine_grid,
        "ArgMax" | "ArgMin" reduce::position,
        "Attention" attention::attention,
        "AveragePool" pool::average,
        "BatchNormalization" normalize::batch,
        "BitCast" native::bit_cast,
        "BitShift" elementwise::shift,
        "BlackmanWindow" | "HammingWindow" | "HannWindow" signal::window,
        "Cast" elementwise::cast,
        "CausalConvWithState" convolution::causal,
        "CenterCropPad" shape::center_crop_pad,
        "Clip" elementwise::clip,
        "Compress" index::compress,
        "Concat" shape::concat,
        "Constant" create::constant,
        "ConstantOfShape" create::constant_of_shape,
        "Conv" convolution::conv,
        "ConvInteger" quantized::conv_integer,
        "ConvTranspose" convolution::transposed,
        "CumProd" | "CumSum" reduce::running,
        "DFT" signal::dft,
        "DepthToSpace" shape::depth_to_space,
        "DequantizeLinear" quantized::dequantize,
        "Dropout" elementwise::dropout,
        "DynamicQuantizeLinear" quantized::dynamic,
        "Einsum" product::einsum,
        "Expand" shape::expand,
        "EyeLike" create::eye_like,
        "Flatten" shape::flatten,
        "GRU" | "LSTM" | "RNN" recurrent::layer,
        "Gather" index::gather,
        "GatherElements" index::gather_elements,
        "GatherND" index::gather_nd,
        "Gelu" elementwise::gelu,
        "Gemm" product::gemm,
        "GlobalAveragePool" | "GlobalLpPool" | "GlobalMaxPool" pool::global,
        "GridSample" sample::grid,
        "GroupNormalization" normalize::group,
        "Hardmax" | "LogSoftmax" | "Softmax" normalize::softmax,
        "If" control::branch,
        "InstanceNormalization" normalize::instance,
        "IsInf" elementwise::is_infinite,
        "LRN" normalize::local_response,
        "LayerNormalization" normalize::layer,
        "Loop" control::repeat,
        "LpNormalization" normalize::lp,
        "LpPool" pool::lp,
        "MatMul" product::matmul,
        "MatMulInteger" quantized::matmul_integer,
        "Max" | "Mean" | "Min" | "Sum" elementwise::variadic,
        "MaxPool" pool::max,
        "MaxUnpool" pool::unpool,
        "MeanVarianceNormalization" normalize::mean_variance,
        "Mod" elementwise::modulo,
        "NegativeLogLikelihoodLoss" | "SoftmaxCrossEntropyLoss" loss::loss,
        "NonMaxSuppression" native::non_max_suppression,
        "NonZero" index::non_zero,
        "OneHot" create::one_hot,
        "Pad" shape::pad,
        "QLinearConv" quantized::conv,
        "QLinearMatMul" quantized::matmul,
        "QuantizeLinear" quantized::quantize,
        "RMSNormalization" normalize::root_mean_square,
        "RandomNormal" | "RandomNormalLike" | "RandomUniform" | "RandomUniformLike" native::random,
        "Range" create::range,
        "ReduceL1" | "ReduceL2" | "ReduceLogSum" | "ReduceLogSumExp" | "ReduceMax" | "ReduceMean"
            | "ReduceMin" | "ReduceProd" | "ReduceSum" | "ReduceSumSquare" reduce::reduce,
        "Reshape" shape::reshape,
        "Resize" | "Upsample" resize::resize,
        "ReverseSequence" index::reverse_sequence,
        "RotaryEmbedding" attention::rotary,
        "STFT" signal::stft,
        "Scan" control::scan,
        "Scatter" | "ScatterElements" index::scatter_elements,
        "ScatterND" index::scatter_nd,
        "ConcatFromSequence" | "SequenceAt" | "SequenceConstruct" | "SequenceEmpty" | "SequenceErase"
            | "SequenceInsert" | "SequenceLength" | "SplitToSequence" sequence::operator,
        "Shape" shape::shape,
        "Slice" index::slice,
        "SpaceToDepth" shape::space_to_depth,
        "Split" shape::split,
        "Squeeze" shape::squeeze,
        "TensorScatter" index::write_cache,
        "Tile" shape::tile,
        "TopK" reduce::top_k,
        "Transpose" shape::transpose,
        "Trilu" create::triangle,
        "Unsqueeze" shape::unsqueeze,
    }
    formulas {
        "Abs" |x| x.abs(),
        "Acos" |x| x.unary(UnaryOp::Acos),
        "Acosh" |x| x.unary(UnaryOp::Acosh),
        "Add" |a, b| a + b,
        "And" |a, b| a & b,
        "Asin" |x| x.unary(UnaryOp::Asin),
        "Asinh" |x| x.unary(UnaryOp::Asinh),
        "Atan" |x| x.unary(UnaryOp::Atan),
        "Atanh" |x| x.unary(UnaryOp::Atanh),
        "BitwiseAnd" |a, b| a.binary(BinaryOp::BitAnd, b),
        "BitwiseNot" |x| x.unary(UnaryOp::BitNot),
        "BitwiseOr" |a, b| a.binary(BinaryOp::BitOr, b),
        "BitwiseXor" |a, b| a.binary(BinaryOp::BitXor, b),
        "CastLike" |x, model| x.convert(model.dtype()),
        "Ceil" |x| x.ceil(),
        "Cos" |x| x.unary(UnaryOp::Cos),
        "Cosh" |x| x.unary(UnaryOp::Cosh),
        "Det" |x| x.apply(crate::primitives::primitive::Determinant::Whole, &[]),
        "Div" |a, b| elementwise::divide(a, b),
        "Equal" |a, b| a.equal(b),
        "Erf" |x| x.unary(UnaryOp::Erf),
        "Exp" |x| x.exp(),
        "Expm1" |x| x.unary(UnaryOp::ExpM1),
        "Floor" |x| x.floor(),
        "Greater" |a, b| a.greater(b),
        "GreaterOrEqual" |a, b| a.greater_equal(b),
        "Identity" |x| x,
        "IsNaN" |x| x.unary(UnaryOp::IsNan),
        "Less" |a, b| a.less(b),
        "LessOrEqual" |a, b| a.less_equal(b),
        "Log" |x| x.ln(),
        "Log1p" |x| x.unary(UnaryOp::Ln1p),
        "Mul" |a, b| a * b,
        "Neg" |x| -x,
        "Not" |x| !x,
        "Or" |a, b| a | b,
        "PRelu" |x, slope| elementwise::leaky(x, slope),
        "Pow" |a, b| elementwise::power(a, b),
        "Reciprocal" |x| 1.0 / x,
        "Relu" |x| x.relu(),
        "Round" |x| x.round(),
        "Sigmoid" |x| x.sigmoid(),
        "Sign" |x| x.sign(),
        "Sin" |x| x.unary(UnaryOp::Sin),
        "Sinh" |x| x.unary(UnaryOp::Sinh),
        "Size" |x| x.builder.scalar(x.builder.product(&x.dims())),
        "Softplus" |x| x.unary(UnaryOp::Softplus),
        "Sqrt" |x| x.sqrt(),
        "Sub" |a, b| a - b,
        "Tan" |x| x.unary(UnaryOp::Tan),
        "Tanh" |x| x.tanh(),
        "Where" |condition, a, b| condition.select(a, b),
        "Xor" |a, b| a.binary(BinaryOp::Xor, b),
    }
    floats {
        "Celu" |n, x| elementwise::elu(x / n.float("alpha", 1.0), 1.0) * n.float("alpha", 1.0),
        "Elu" |n, x| elementwise::elu(x, n.float("alpha", 1.0)),
        "HardSigmoid" |n, x| (x * n.float("alpha", 0.2) + n.float("beta", 0.5)).clip(0.0, 1.0),
        "HardSwish" |n, x| (x * (1.0 / 6.0) + 0.5).clip(0.0, 1.0) * x,
        "LeakyRelu" |n, x| x.binary(BinaryOp::LeakyRelu, n.float("alpha", 0.01)),
        "Mish" |n, x| x.unary(UnaryOp::Softplus).tanh() * x,
        "Selu" |n, x| elementwise::elu(x, n.float("alpha", 1.673_263_2)) * n.float("gamma", 1.050_701),
        "Shrink" |n, x| elementwise::shrink(x, n.float("lambd", 0.5), n.float("bias", 0.0)),
        "Softsign" |n, x| x / (x.abs() + 1.0),
        "Swish" |n, x| x.scaled(n.float("alpha", 1.0)).sigmoid() * x,
        "ThresholdedRelu" |n, x| x.greater(n.float("alpha", 1.0)).select(x, 0.0),
    }
}

impl<'a> Wire<'a> {
    /// A scalar of this wire's element type.
    fn number(self, number: f64) -> Self {
        self.builder.number(number, self.dtype())
    }

    fn scaled(self, factor: f64) -> Self {
        if factor == 1.0 { self } else { self * factor }
    }

    /// The axes from `first` on.
    fn axes_from(self, first: usize) -> Vec<usize> {
        (first..self.rank()).collect()
    }

    /// The entry of the first axis at an `i64` scalar.
    fn row(self, index: Self) -> Self {
        match index.literal() {
            Some(index) => self.entry_at(0, index as i64),
            None => self.gather(0, index),
        }
    }

    /// Each entry of an axis so many times in a row.
    fn repeated(self, axis: usize, times: impl Into<Int>) -> Self {
        let (times, mut dims) = (times.into(), self.dims().to_vec());
        if times.is(1) {
            return self;
        }
        dims.insert((axis + 1).min(dims.len()), times);
        self.unsqueeze(&[axis + 1]).broadcast(&dims).merge(axis..axis + 2)
    }

    /// An axis made longer, or shorter where a width is negative, with `fill` in the new entries.
    fn extended(self, axis: usize, [before, after]: [Int; 2], fill: Self) -> Self {
        let b = self.builder;
        let [front, back] = [&before, &after].map(|width| {
            let mut dims = self.dims().to_vec();
            dims.iter_mut().skip(axis).take(1).for_each(|size| *size = b.most(width, 0));
            (!b.most(width, 0).is(0)).then(|| fill.broadcast(&dims))
        });
        let parts: Vec<_> = [front, Some(self), back].into_iter().flatten().collect();
        b.concat(&parts, axis).narrow(
            axis,
            b.most(&before * -1, 0),
            self.size(axis) + before + after,
        )
    }
}
