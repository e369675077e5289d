//! The sweep's gradients, under the names that gradients.py knows them by.

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, Causal, PadMode, SAME, concat};

use crate::Any;
use crate::work::{Work, operand};

/// The operands are two parameters, indices, and a weight for each element of the result.
pub fn of(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
    type Forward = Box<dyn Fn(&Any<f32>, &Any<f32>) -> Tensor<f32, (Dyn,)>>;

    let name = name.strip_prefix("gradient_of_")?;
    let (parameters, indices) =
        ((operand::<f32>(x, 0), operand::<f32>(x, 1)), operand::<i64>(x, 2));
    let weights = operand::<f32>(x, 3).flatten(..);
    let [n, m] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(0));
    let (at, window) = (axis![n as isize], SAME.strides((n, n)));
    macro_rules! forward {
        ($($($row:ident)|+ = |$a:ident, $b:pat_param| $body:expr;)*) => {
            match name {
                $($(stringify!($row))|+ => Box::new(move |$a, $b| $body.flatten(..)),)*
                _ => return None,
            }
        };
    }
    let forward: Forward = forward! {
        tanh = |a, _| a.tanh();
        gelu = |a, _| a.gelu();
        softplus = |a, _| a.softplus();
        lgamma = |a, _| a.lgamma();
        leaky_relu = |a, _| a.leaky_relu(0.2);
        divide = |a, b| (a / b);
        pow = |a, b| a.pow(b);
        atan2 = |a, b| a.atan2(b);
        maximum = |a, b| a.maximum(b);
        multiply_row = |a, b| (a * b);
        mean = |a, _| a.mean(at);
        max = |a, _| a.max(at);
        prod = |a, _| a.prod(at);
        std = |a, _| a.std(at);
        norm = |a, _| a.norm(at);
        logsumexp = |a, _| a.logsumexp(at);
        softmax = |a, _| a.softmax(at);
        cumsum = |a, _| a.cumsum(at);
        cumprod = |a, _| a.cumprod(at);
        sort = |a, _| a.sort(at);
        roll = |a, _| a.roll(m as isize, at);
        repeat = |a, _| a.repeat(m, at);
        tile = |a, _| a.tile([m, 2]);
        tril = |a, _| a.tril(0);
        slice = |a, _| a.slice(s![1:, ::2]);
        pad_reflect = |a, _| a.pad([m, 2], [2, m], PadMode::Reflect);
        concat = |a, b| concat([a, b], at);
        gather = |a, _| a.gather(&indices, at);
        take_along_axis = |a, _| a.take_along_axis(&indices, axis![1]);
        gather_nd = |a, _| a.gather_nd(&indices);
        scatter_nd_update = |a, b| a.scatter_nd_update(&indices, b);
        segment_sum = |a, _| a.segment_sum(&indices, n);
        matmul | batch_matmul = |a, b| a.matmul(b);
        attention = |a, b| a.attention(b, b, Causal);
        conv2d = |a, b| a.conv2d(b, window);
        depthwise_conv2d = |a, b| a.depthwise_conv2d(b, window);
        max_pool2d = |a, _| a.max_pool2d((m, m), window);
        avg_pool2d = |a, _| a.avg_pool2d((m, m), window);
        resize = |a, _| a.resize((n, m));
    };
    let loss = move |(a, b): &(Any<f32>, Any<f32>)| (forward(a, b) * &weights).sum(..);
    Some(Work::new(move || value_and_grad(&parameters, &loss), |(_, (a, _))| a.cast().to_vec()))
}
