//! No file makes the reader panic, and no graph that it accepts does in a run. Set `FUZZ_ROUNDS` for
//! a longer search.

use std::panic::catch_unwind;

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, Graph};

use crate::writer::*;
use crate::{random, samples};

const OPERATORS: &str = "
    AffineGrid CausalConvWithState ConcatFromSequence MaxUnpool SequenceAt SplitToSequence TensorScatter
    Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh Attention AveragePool
    BatchNormalization BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow
    Cast CastLike Ceil Celu CenterCropPad Clip Compress Concat Constant ConstantOfShape Conv
    ConvInteger ConvTranspose Cos Cosh CumProd CumSum DFT DepthToSpace DequantizeLinear Det Div
    Dropout DynamicQuantizeLinear Einsum Elu Equal Erf Exp Expand Expm1 EyeLike Flatten Floor GRU
    Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool Greater
    GreaterOrEqual GridSample GroupNormalization HammingWindow HannWindow HardSigmoid HardSwish
    Hardmax Identity InstanceNormalization IsInf IsNaN LRN LSTM LayerNormalization LeakyRelu Less
    LessOrEqual Log Log1p LogSoftmax LpNormalization LpPool MatMul MatMulInteger Max MaxPool Mean
    MeanVarianceNormalization Min Mish Mod Mul Neg NegativeLogLikelihoodLoss NonMaxSuppression
    NonZero Not OneHot Or PRelu Pad Pow QLinearConv QLinearMatMul QuantizeLinear RMSNormalization
    RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike Range Reciprocal ReduceL1
    ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
    ReduceSumSquare Relu Reshape Resize ReverseSequence RotaryEmbedding Round STFT Scatter
    ScatterElements ScatterND Selu Shape Shrink Sigmoid Sign Sin Sinh Size Slice Softmax
    SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Swish Tan
    Tanh ThresholdedRelu Tile TopK Transpose Trilu Unsqueeze Upsample Where Xor";

const NUMBERS: &str = "axis keepdims group to upper transB batch_dims blocksize num_groups size layout ceil_mode
    count_include_pad q_num_heads kv_num_heads num_heads is_causal block_size antialias p fmod allowzero";
const LISTS: &str =
    "axes perm pads strides dilations kernel_shape output_shape output_padding split shape";
const TEXTS: [(&str, &str); 6] = [
    ("mode", "linear cubic nearest reflect edge wrap CRD"),
    ("auto_pad", "SAME_UPPER SAME_LOWER VALID"),
    ("direction", "LEFT reverse bidirectional"),
    ("equation", "ij,jk ii->i ...i,...i->... i,j->ji ...->...... a...b->b..."),
    ("reduction", "add mul max none"),
    ("coordinate_transformation_mode", "align_corners tf_crop_and_resize"),
];

fn rounds(default: u64) -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}

/// Marsaglia's xorshift.
struct Dice(u64);

impl Dice {
    fn new(seed: u64) -> Self {
        Self((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % limit
    }

    fn word<'t>(&mut self, words: &'t str) -> &'t str {
        words.split_whitespace().nth(self.below(words.split_whitespace().count())).unwrap()
    }

    fn number(&mut self) -> i64 {
        match self.below(20) {
            0 => [i64::MIN, i64::MAX, 1 << 40, -(1 << 40)][self.below(4)],
            _ => [0, 1, 1, 1, 2, 2, 3, -1, -2, 7][self.below(10)],
        }
    }

    fn numbers(&mut self, len: usize) -> Vec<i64> {
        (0..len).map(|_| self.number()).collect()
    }

    fn sizes(&mut self, rank: usize) -> Vec<usize> {
        (0..rank).map(|_| [2, 2, 2, 2, 2, 1, 1, 3, 4, 0][self.below(10)]).collect()
    }
}

/// A few operators on operands and attributes that may or may not suit them, and its input.
fn random_model(dice: &mut Dice) -> (Message, AnyTensor) {
    let rank = dice.below(5);
    let sizes = dice.sizes(rank);
    let dims: Vec<_> = sizes
        .iter()
        .map(|size| if dice.below(3) == 0 { "open".into() } else { size.to_string() })
        .collect();
    let mut model = graph().input("x", FLOAT, &dims.join(" ")).node("shape = Shape x");
    let mut names = "x x x shape _".to_owned();
    for at in 0..3 {
        let (own, len) = (
            if dice.below(2) == 0 { rank } else { dice.below(4) },
            [1, 1, 2, rank, 2 * rank][dice.below(5)],
        );
        model = model.weight(&format!("w{at}"), &random(1, &dice.sizes(own)));
        model = model.integers(
            &format!("i{at}"),
            &[len as i64][..usize::from(at > 0 || len != 1)],
            &dice.numbers(len),
        );
        let to = [2, 3, 7, 9, 10, 11, 13][dice.below(7)];
        model =
            model.add(node(&format!("c{at} = Cast {}", ["x", "w0", "w1"][at])).with_int("to", to));
        names += &format!(" w{at} i{at} c{at}");
    }
    let mut first = dice.word(&names).to_owned();
    for at in 0..1 + dice.below(2) {
        let others: Vec<_> =
            (0..[0, 1, 1, 2, 2, 3, 4, 8][dice.below(8)]).map(|_| dice.word(&names)).collect();
        let second = if dice.below(8) == 0 { format!(" z{at}") } else { String::new() };
        let mut own =
            node(&format!("y{at}{second} = {} {first} {}", dice.word(OPERATORS), others.join(" ")));
        for name in NUMBERS.split_whitespace() {
            own = if dice.below(2) == 0 { own.with_int(name, dice.number()) } else { own };
        }
        for name in LISTS.split_whitespace() {
            let len = [rank.saturating_sub(2), 2 * rank.saturating_sub(2), 1, rank][dice.below(4)];
            own = if dice.below(3) == 0 { own.with_ints(name, &dice.numbers(len)) } else { own };
        }
        let (name, choices) = TEXTS[dice.below(TEXTS.len())];
        (model, first) = (model.add(own.with_text(name, dice.word(choices))), format!("y{at}"));
    }
    (model.output(&first).model(), random(2, &sizes).into())
}

/// Whether the model loaded and ran.
fn runs(bytes: &[u8], inputs: &[AnyTensor]) -> bool {
    let Ok(graph) = Graph::decode(bytes) else { return false };
    // A size that only a run decides has no limit, and the tests share a machine.
    let is_small =
        !graph.to_string().split(|own: char| !own.is_ascii_digit()).any(|digits| digits.len() > 10);
    #[cfg(feature = "onnx")]
    drop(graph.encode_onnx());
    is_small && graph.run(graph.input_names().zip(inputs)).is_ok()
}

fn search(rounds: u64, round: impl Fn(&mut Dice) -> bool + std::panic::RefUnwindSafe) {
    let outcomes: Vec<_> =
        (0..rounds).map(|seed| catch_unwind(|| round(&mut Dice::new(seed))).ok()).collect();
    let panics: Vec<_> = (0..outcomes.len()).filter(|&seed| outcomes[seed].is_none()).collect();
    assert!(panics.is_empty(), "the seeds {panics:?} panic");
    let ran = outcomes.iter().filter(|&&ran| ran == Some(true)).count();
    assert!(ran > outcomes.len() / 50, "only {ran} ran, so the search is too shallow");
}

#[test]
fn operators_on_any_operands_and_attributes_never_panic() {
    search(rounds(4000), |dice| {
        let (model, input) = random_model(dice);
        runs(&model.0, &[input])
    });
}

#[test]
fn changed_bytes_never_panic() {
    let count = tensor![i64: 2].reshape(dims![]);
    let seeds: [(_, Vec<AnyTensor>); 3] = [
        (samples::convolutional(), vec![random(1, &[1, 3, 5, 5]).into()]),
        (samples::transformer(), vec![random(1, &[1, 2, 8]).into()]),
        (samples::control(), vec![random(1, &[2]).into(), count.into()]),
    ];
    search(rounds(1500), |dice| {
        let (Message(mut bytes), inputs) = seeds[dice.below(seeds.len())].clone();
        for _ in 0..1 + dice.below(2) {
            let (at, other) = (dice.below(bytes.len()), dice.below(bytes.len()));
            bytes[at] =
                [bytes[other], bytes[at] ^ 1 << dice.below(8), dice.below(8) as u8][dice.below(3)];
        }
        // A loop that has lost its count never ends.
        match inputs.len() {
            1 => runs(&bytes, &inputs),
            _ => Graph::decode(&bytes).is_ok(),
        }
    });
}
