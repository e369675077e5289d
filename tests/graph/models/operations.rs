//! One model with every operation that can be exported.

use tensor_core::nn::cross_entropy;
use tensor_core::prelude::*;
use tensor_core::{Integer, PadMode, Primitive, SAME, Scan, VALID, custom_gradient};

use super::{Named, add, export};
use crate::{Batch, random, rows};

type Rows<T> = Tensor<T, shape![Batch, 4]>;

fn floats(x: &Rows<f32>, y: &Rows<f32>) -> Named<f32> {
    let (mut all, p) = (Named::new(), x.abs() + 0.5);
    add!(all: -x, x.abs(), x.sign(), x.square(), p.sqrt(), p.rsqrt(), p.recip(), x.exp(), p.ln());
    add!(all: p.ln_1p(), x.sin(), x.cos(), x.tanh(), x.sigmoid(), x.erf(), x.gelu(), x.gelu_tanh());
    add!(all: x.silu(), x.softplus(), x.relu(), x.conj(), x.floor(), x.ceil());
    add!(all: ((x * 8.0).floor() / 2.0).round(), x + y, x - y, x * y, x / &p, p.pow(y));
    add!(all: x.floor_div(y), x.floor_mod(y), x.ones_like().floor_mod(0.1), x.maximum(y), x.minimum(y));
    add!(all: x.less(y).select(x, 2.0), x.stop_gradient(), x.less(0.0).cast::<f32>());
    add!(all: custom_gradient(x, |x| (x.exp(), |g: Rows<f32>| g)));
    add!(all: x.matmul(y.transpose()), x.matmul(tensor![1.0, 2.0, 3.0, 4.0]));
    add!(all: x.sum(axis![0]), x.mean(..), x.prod(axis![1].keep()), x.max(axis![0]), x.min(axis![-1]));
    add!(all: x.softmax(axis![0]), x.log_softmax(axis![-1]), cross_entropy(x, &y.softmax(axis![1])));
    add!(all: x.sparse_softmax_cross_entropy(y.argmin(axis![1])));
    add!(all: (x.cast::<f16>() * y.cast::<f16>()).cast::<f32>(), x.cast::<bf16>().square().cast::<f32>());
    add!(all: x.cast::<f64>().exp().cast::<f32>());
    all
}

fn rarer(x: &Rows<f32>, y: &Rows<f32>) -> Named<f32> {
    let (mut all, p, u) = (Named::new(), x.abs() + 1.5, x.tanh() * 0.8);
    add!(all: u.tan(), u.asin(), u.acos(), x.atan(), u.sinh(), u.cosh(), x.asinh(), p.acosh(), u.atanh());
    add!(all: (&u * 2.0).exp_m1(), p.log2(), p.log10(), x.erfc(), x.elu(), (x * 9.0).relu6(), (x * 9.0).trunc());
    add!(all: x.atan2(y), x.round().atan2(y.round().abs()), x.hypot(y), x.logaddexp(y), x.copysign(y));
    add!(all: x.leaky_relu(0.2), x.is_sign_negative().cast::<f32>(), x.round().recip().is_infinite().cast::<f32>());
    add!(all: x.std(axis![1]), x.count_nonzero(axis![0]).cast::<f32>(), x.diff(axis![0]), x.diff(axis![1]));
    add!(all: x.roll(-7, axis![0]), x.repeat(3, axis![0]), x.diag(), x.diag_part(), x.trace(), x.tril(1), x.triu(-1));
    add!(all: x.gather_nd([[0, 3], [0, 1]]), x.take_along_axis(y.argsort(axis![0]), axis![0]));
    add!(all: x.take_along_axis(y.argsort(axis![1]).slice(s![:1, :2]), axis![1]), y.sum(axis![0]).broadcast_with(x).0);
    add!(all: x.scatter_nd_add([[0, 3], [0, 3]], [1.0, 2.0]), x.scatter_nd_update([[0]], y.slice(s![:1])));
    add!(all: x.segment_sum(y.argmax(axis![1]) - 1, Const::<3>), tensor_core::meshgrid((&x.sum(axis![1]), &y.sum(axis![0])))[0].clone());
    add!(all: value_and_grad(x, |x| (x.roll(1, axis![0]).tril(0).diag() * y.diag()).sum(..)).1);
    all
}

fn layouts(x: &Rows<f32>, y: &Rows<f32>) -> Named<f32> {
    let (mut all, (batch, _), table) = (Named::new(), x.dims(), random(9, dims![20, 20]));
    add!(all: x.reshape(dims![-1, 2]), x.reshape(dims![2, batch, -1]), x.reshape_as::<shape![2, Batch, 2]>());
    add!(all: x.zeros_like(), Tensor::<f32, _>::full_of(3.0, dims![2, batch]), x.transpose());
    add!(all: x.sum(..).broadcast_like(y), x.sum(..).broadcast_to(dims![2]), scalar(1.0).broadcast_to(dims![batch]));
    add!(all: stack([x, y]), concat((x, y), axis![0]), concat((x, y), axis![1]), x.reverse(..));
    add!(all: x.expand_dims(axis![1]), x.sum(axis![1].keep()).squeeze(axis![1]), stack([x, y]).flatten(axis![1]));
    add!(all: x.slice(s![-1]), x.slice(s![1:, ::-1]), x.slice(s![None, :-1, None, 2]), x.slice(s![-2::-2, 1:3]));
    add!(all: x.slice(s![-9::-1]), x.slice(s![9:0:-3]), x.narrow(1, 2, axis![1]));
    add!(all: table.slice(s![3, :batch]), table.slice(s![None, ..., :batch]), table.narrow(0, batch, axis![0]));
    let mut written = x.clone();
    written.assign_slice(s![::2, 1:3], y.slice(s![-1, :2]));
    add!(all: written);
    all
}

fn parts(x: &Rows<f32>, y: &Rows<f32>) -> Named<f32> {
    let (mut all, tall) = (Named::new(), concat((x, y, x, y), axis![0]));
    let ([_, second], [.., last]) = (tall.split::<2, _>(axis![0]), x.unstack::<4, _>(axis![1]));
    let (front, rest, back) = tall.split_sizes(dims![1, -1, 2], axis![0]);
    add!(all: second, last, front, rest, back, x.tile(dims![2, 3]));
    for mode in [PadMode::Constant(2.0), PadMode::Reflect, PadMode::Symmetric] {
        add!(all: tall.pad(dims![1, 0], dims![2, 3], mode));
    }
    let (best, cube) = (y.top_k(Const::<3>), stack([x, y]).permute(axis![1, 0, 2]));
    add!(all: best.0.clone(), x.gather([3, 0, 3], axis![1]), random(3, dims![4, 2]).gather(&best.1, axis![0]));
    add!(all: cube.gather_batched(&best.1, Const::<1>, axis![2]), cube.boolean_mask(cube.sum(axis![2]).less(0.0), axis![0]));
    add!(all: x.boolean_mask([true, false, true, true], axis![1]), x.relu().argwhere().cast::<f32>());
    add!(all: (&best.1 - 1).one_hot(Const::<2>), best.1.one_hot_with(Const::<4>, 5.0, -1.0, axis![1]));
    add!(all: x.cumsum(axis![0]), x.cumsum_with(Scan { exclusive: true, reverse: true }, axis![1]));
    add!(all: x.quantize(0.01, 3).widening_matmul(y.quantize(0.02, 0).transpose()).dequantize(0.5, 7));
    add!(all: x.reshape(dims![x.dims().0, 2, 2]).determinant(), x.logsumexp(axis![0]));
    add!(all: x.clip(-0.5, 0.5), x.variance(axis![0]), x.norm(axis![1]), x.sum(axis![1]).outer(y.max(axis![1])));
    all
}

/// The height of the images is open too.
fn images(x: &Rows<f32>, y: &Rows<f32>) -> Named<f32> {
    let tall = concat((x, y, x.sin(), y.sin(), x.cos()), axis![0]);
    let images = tall.reshape(dims![1, -1, 4, 1]) * random(1, dims![2, 1, 4, 4]);
    let (mut all, filter) = (Named::new(), random(2, dims![3, 2, 4, 2]));
    let line = x.expand_dims(axis![-1]).conv1d(random(3, dims![2, 1, 2]), SAME.stride(Const::<2>));
    add!(all: line.expand_dims(axis![1]).conv2d_transpose(&filter, dims![2, 3], SAME.stride(Const::<2>)));
    add!(all: einsum!("bi,bj,ck->jbi", x, y, x), einsum!("bii->b", x.reshape(dims![-1, 2, 2])), x.frame(2, 1), x.fftshift(axis![1]));
    let (skipping, dilated) = (SAME.strides(dims![2, 2]), SAME.dilations(dims![2, 2]));
    add!(all: images.conv2d(&filter, VALID), images.conv2d(&filter, skipping), images.conv2d(&filter, dilated));
    add!(all: images.conv2d(random(3, dims![1, 1, 4, 2]), skipping), images.depthwise_conv2d(&filter, SAME));
    add!(all: images.conv2d_as::<shape![2, None, 4, 6], _>(random(4, dims![2, 2, 2, 6]), SAME));
    add!(all: images.max_pool2d(dims![3, 3], skipping), images.avg_pool2d(dims![2, 3], SAME));
    add!(all: (&images * 99.0).cast::<i8>().max_pool2d(dims![2, 2], VALID).cast::<f32>());
    add!(all: images.resize(dims![4, 8]), images.slice(s![0]).resize(dims![2, 2]), images.rot90());
    all
}

fn masks(x: &Rows<f32>, y: &Rows<f32>) -> Named<bool> {
    let (mut all, a, b) = (Named::new(), (x * 2.0).round(), (y * 2.0).round());
    let (p, q) = (a.less(&b), a.equal(0.0));
    add!(all: a.equal(&b), a.not_equal(&b), a.less_equal(&b), a.greater(&b), a.greater_equal(&b));
    add!(all: (&a / &b).is_nan(), (&a / &b).is_finite(), a.cast::<bool>(), p.equal(&q));
    add!(all: !&p, &p & &q, &p | &q, &p ^ &q, p.select(&q, true), p.any(axis![0]), p.all(axis![1]));
    add!(all: p.slice(s![1:]).any(axis![0]), p.slice(s![1:]).all(axis![0]), p.full_like(true));
    all
}

/// `scale` takes the operands beyond the type's range, so that casts saturate and results wrap.
fn integers<T: Integer>(x: &Rows<f32>, y: &Rows<f32>, scale: f32) -> Named<T> {
    let (mut all, a) = (Named::new(), (x * scale).cast::<T>());
    let (small, one) = ((y * 9.0).cast::<T>(), <T as Primitive>::ONE);
    let divisor = small.abs().greater(one).select(&small, one + one + one);
    add!(all: a.clone(), (x.sqrt() / 0.0).cast::<T>(), a.negate(), a.abs(), a.sign(), a.square(), a.relu());
    add!(all: a.floor(), &a + &a, &a - &small, &a * &small, a.floor_div(&divisor), a.floor_mod(&divisor));
    add!(all: small.pow(small.abs()), a.maximum(&small), a.less(&small).cast::<T>(), a.cast::<i8>().cast::<T>());
    add!(all: &a & &small, &a | &small, &a ^ &small, !&a, a.relu6(), a.trunc(), a.triu(1));
    add!(all: small.sum(axis![0]), small.mean(axis![0]), small.prod(axis![1]), small.transpose().matmul(&small));
    all
}

#[test]
fn every_operation_exports_for_any_batch() {
    let inputs = |batch| (rows(batch), random(100, dims![Batch::new(batch), 4]));
    export("operations", inputs, |(x, y)| {
        let narrow = (integers::<i8>(x, y, 150.0), integers::<u8>(x, y, 300.0));
        let wide =
            (integers::<i32>(x, y, 3e9), integers::<i64>(x, y, 1e19), integers::<u64>(x, y, 2e19));
        (
            [floats, rarer, layouts, parts, images].map(|family| family(x, y)),
            masks(x, y),
            narrow,
            wide,
        )
    });
}
