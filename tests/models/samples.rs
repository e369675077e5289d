//! Small models in the forms that exporters write.

use crate::random;
use crate::writer::*;

/// A strided convolution, a batch norm, a residual convolution, a pool and a dense layer.
pub fn convolutional() -> Message {
    graph()
        .input("image", FLOAT, "batch 3 height width")
        .weight("first", &random(1, &[8, 3, 3, 3]))
        .weight("gain", &random(2, &[8]))
        .weight("shift", &random(3, &[8]))
        .weight("mean", &random(4, &[8]))
        .weight("variance", &(random(5, &[8]) + 2.0))
        .weight("second", &random(6, &[8, 8, 1, 1]))
        .weight("dense", &random(7, &[2, 8]))
        .add(
            node("a = Conv image first")
                .with_ints("strides", &[2, 2])
                .with_ints("pads", &[0, 0, 0, 0]),
        )
        .node("b = BatchNormalization a gain shift mean variance")
        .node("c = Relu b")
        .node("d = Conv c second")
        .node("e = Add d c")
        .node("f = GlobalAveragePool e")
        .node("g = Flatten f")
        .add(node("scores = Gemm g dense").with_int("transB", 1))
        .output("scores")
        .model()
}

/// Attention with two heads, a layer norm and a GELU, each spelled out, with its shapes computed.
pub fn transformer() -> Message {
    graph()
        .input("x", FLOAT, "batch steps 8")
        .weight("w", &random(1, &[8, 8]))
        .weight("gain", &random(2, &[8]))
        .weight("bias", &random(3, &[8]))
        .integers("zero", &[1], &[0])
        .integers("two", &[1], &[2])
        .integers("heads", &[2], &[2, -1])
        .number("one", 1.0)
        .number("square", 2.0)
        .number("half", 0.5)
        .number("root", std::f32::consts::SQRT_2)
        .number("epsilon", 1e-5)
        .node("shape = Shape x")
        .node("front = Slice shape zero two")
        .add(node("split = Concat front heads").with_int("axis", 0))
        .node("projected = MatMul x w")
        .node("apart = Reshape projected split")
        .add(node("q = Transpose apart").with_ints("perm", &[0, 2, 1, 3]))
        .add(node("k = Transpose apart").with_ints("perm", &[0, 2, 3, 1]))
        .node("raw = MatMul q k")
        .node("scores = Div raw square")
        .node("chances = Softmax scores")
        .node("mixed = MatMul chances q")
        .add(node("back = Transpose mixed").with_ints("perm", &[0, 2, 1, 3]))
        .node("joined = Reshape back shape")
        .add(node("mean = ReduceMean joined").with_ints("axes", &[-1]))
        .node("centered = Sub joined mean")
        .node("squares = Pow centered square")
        .add(node("variance = ReduceMean squares").with_ints("axes", &[-1]))
        .node("guarded = Add variance epsilon")
        .node("deviation = Sqrt guarded")
        .node("unit = Div centered deviation")
        .node("scaled = Mul unit gain")
        .node("normal = Add scaled bias")
        .node("narrow = Div normal root")
        .node("wave = Erf narrow")
        .node("gate = Add wave one")
        .node("gated = Mul normal gate")
        .node("y = Mul gated half")
        .output("y")
        .model()
}

/// `x` to the power `n + 1` by a loop, negated by a branch if its sum is below zero.
pub fn control() -> Message {
    let body = graph()
        .input("turn", INT64, "")
        .input("on", 9, "")
        .input("before", FLOAT, "len")
        .node("after = Mul before x")
        .output("on")
        .output("after");
    let [negated, kept] = ["Neg", "Identity"]
        .map(|operator| graph().node(&format!("own = {operator} power")).output("own"));
    graph()
        .input("x", FLOAT, "len")
        .input("n", INT64, "")
        .number("zero", 0.0)
        .add(node("power = Loop n _ x").with_graph("body", body))
        .node("sum = ReduceSum power")
        .node("below = Less sum zero")
        .add(
            node("y = If below").with_graph("then_branch", negated).with_graph("else_branch", kept),
        )
        .output("y")
        .model()
}
