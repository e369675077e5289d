//! The sweep's operations on dense tensors, under the names that cases.py knows them by. A result that
//! would be a view is flattened, which copies it.

use tensor_core::prelude::*;
use tensor_core::shape::Axes;
use tensor_core::{
    AnyTensor, Causal, Direction, PadMode, Quantization, Rescale, SAME, Scan, Side, bf16, concat,
    f16, meshgrid, scalar, stack_along,
};

use crate::Any;
use crate::work::{Work, methods, operand, rows};

const UNITS: Quantization = Quantization::new(0.05, 3);
static LAYER: Rescale<1> = Rescale::new(UNITS, [0.001], UNITS);

pub fn of_set_types(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
    fn weights<W: Element>(x: &[AnyTensor]) -> Tensor<W, shape![None, None]> {
        operand(x, 1).try_into_shape().unwrap_or_else(|_| Tensor::full_of(W::default(), (0, 0)))
    }

    let (a, p, q) = (operand::<f32>(x, 0), operand::<bool>(x, 0), operand::<bool>(x, 1));
    let (i, j, h) = (operand::<i32>(x, 0), operand::<i32>(x, 1), operand::<f16>(x, 0));
    let (bytes, halves, brains) = (weights::<i8>(x), weights::<f16>(x), weights::<bf16>(x));
    let (left, filter) = (operand::<i8>(x, 0), operand::<i8>(x, 1));
    let [stride, taps] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(1));
    let window = SAME.strides((stride, stride));
    rows! { name, None;
        vector_times_f16 = a.mixed_matmul(&halves);
        vector_times_bf16 = a.mixed_matmul(&brains);
        vector_times_i8 = a.mixed_matmul(&bytes);
        widening_matmul = left.widening_matmul(&bytes);
        cast_to_f16 = a.cast::<f16>();
        cast_from_f16 = h.cast::<f32>();
        cast_to_i32 = a.cast::<i32>();
        quantize = a.quantize(0.01, 3);
        logical_and = &p & &q;
        logical_not = p.logical_not();
        any = p.any(axis![-1]);
        all = p.all(axis![0]);
        argwhere = p.argwhere();
        bitwise_xor = &i ^ &j;
        bincount = i.flatten(..).bincount(0);
        one_hot = i.one_hot(40);
        unique = i.flatten(..).unique();
        unique_with_counts = i.flatten(..).unique_with_counts().1;
        is_in = i.is_in(&j);
        bitwise_not = i.bitwise_not();
        bitwise_and = &i & &j;
        bitwise_or = &i | &j;
        shift_left = &i << &j;
        shift_right = &i >> &j;
        true_div = i.true_div(&j);
        dequantize = left.dequantize(0.01, 3);
        quantized_add = left.quantized_add(&bytes, [UNITS; 3]);
        quantized_mul = left.quantized_mul(&bytes, [UNITS; 3]);
        quantized_sub = left.quantized_sub(&bytes, [UNITS; 3]);
        quantized_dense = left.quantized_dense(&bytes, &LAYER);
        quantized_conv2d = left.quantized_conv2d(&filter, window, &LAYER);
        quantized_depthwise_conv2d = left.quantized_depthwise_conv2d(&filter, window, &LAYER);
        quantized_avg_pool2d = left.quantized_avg_pool2d((taps, taps), window);
        requantize = i.requantize(&LAYER);
        quantized_softmax = left.quantized_softmax(UNITS);
    }
}

/// A copy of `x`, changed in place.
fn updated<T: Element>(x: &Any<T>, change: impl Fn(&mut Any<T>)) -> Any<T> {
    let mut copy = x.clone();
    change(&mut copy);
    copy
}

pub fn of_numbers<T: Real>(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
    let (a, b, c) = (operand::<T>(x, 0), operand::<T>(x, 1), operand::<T>(x, 2));
    let (indices, flags) = (operand::<i64>(x, 1), operand::<bool>(x, x.len() - 1));
    let [n, m] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(0));
    let at = axis![n as isize];
    methods!(name, a(): abs negate sign square relu relu6);
    methods!(name, a(&b): maximum minimum floor_div floor_mod less equal);
    methods!(name, a(&b): less_equal greater greater_equal not_equal);
    methods!(name, a(at): sum mean max min prod argmax argmin cumsum sort diff count_nonzero);
    rows! { name, None;
        add = &a + &b;
        subtract = &a - &b;
        multiply = &a * &b;
        add_row = &a + &b;
        multiply_column = &a * &b;
        sum_all = a.sum(..);
        clip = a.clip(T::ZERO, T::ONE);
        select = flags.select(&a, &b);
        argsort = a.argsort(at);
        top_k = a.top_k(n).0;
        copy = a.flatten(..);
        channels_first = a.permute(Axes::new(&[0, 3, 1, 2])).flatten(..);
        channels_last = a.permute(Axes::new(&[0, 2, 3, 1])).flatten(..);
        reverse = a.reverse(at).flatten(..);
        roll = a.roll(m as isize, at);
        repeat = a.repeat(m, at);
        tile = a.tile([n, m]);
        pad = a.pad([n, m], [m, n], PadMode::Constant(T::ZERO));
        concat = concat([&a, &b], at);
        concat_columns = concat([&a, &b, &c], axis![1]);
        stack = stack_along([&a, &b], at);
        tril = a.tril(0);
        gather = a.gather(&indices, at);
        gather_elements = a.gather(&indices, axis![0]);
        gather_nd = a.gather_nd(&indices);
        take_along_axis = a.take_along_axis(&indices, at);
        boolean_mask = a.boolean_mask(&flags, axis![0]);
        scatter_nd_add = a.scatter_nd_add(&indices, &c);
        segment_sum = a.segment_sum(&indices, n);
        triu = a.triu(0);
        diag = a.diag();
        diag_part = a.diag_part();
        trace = a.trace();
        cross = a.cross(&b);
        broadcast = a.broadcast_like(&b).flatten(..);
        flip_left_right = a.flip_left_right().flatten(..);
        rot90 = a.rot90().flatten(..);
        pad_reflect = a.pad([n, m], [m, n], PadMode::Reflect);
        repeat_each = a.repeat_each(&indices, at);
        gather_batched = a.gather_batched(&indices, 1, axis![1]);
        scatter_nd_update = a.scatter_nd_update(&indices, &c);
        sort_descending = a.sort_with(Direction::Descending, at);
        cumsum_reversed = a.cumsum_with(Scan { reverse: true, ..Scan::default() }, at);
        add_assign = updated(&a, |a| *a += &b);
        assign_slice = updated(&a, |a| a.assign_slice(s![:, ::2], &b));
        map = a.map(|x| x * x + x);
        full = Any::full_of(T::ONE, [n, m]);
        eye = Tensor::<T, shape![None, None]>::eye_of((n, n));
        range = Tensor::range(0..n as i64);
        meshgrid [let (a, b) = (a.flatten(..), b.flatten(..))] = meshgrid((&a, &b)).map(|x| x.flatten(..)) => |[x, _]| x;
        searchsorted = a.searchsorted(&b, Side::Left);
    }
}

pub fn of_floats<T: Float>(name: &str, x: &[AnyTensor], numbers: &[usize]) -> Option<Work> {
    let (a, b, c) = (operand::<T>(x, 0), operand::<T>(x, 1), operand::<T>(x, 2));
    let labels = operand::<i64>(x, 1);
    let [n, m] = [0, 1].map(|at| numbers.get(at).copied().unwrap_or(0));
    let (at, window) = (axis![n as isize], SAME.strides((n, n)));
    methods!(name, a(): sqrt rsqrt recip exp exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan);
    methods!(name, a(): sinh cosh tanh asinh acosh atanh erf erfc lgamma floor ceil round trunc);
    methods!(name, a(): sigmoid gelu gelu_tanh silu softplus elu is_nan is_finite);
    methods!(name, a(): is_infinite is_sign_negative);
    methods!(name, a(&b): pow atan2 hypot logaddexp copysign next_after mul_no_nan matmul vecdot);
    methods!(name, a(at): variance std norm logsumexp softmax log_softmax median cumprod);
    methods!(name, a(&b, window): conv2d depthwise_conv2d);
    methods!(name, a((m, m), window): max_pool2d avg_pool2d);
    rows! { name, of_numbers::<T>(name, x, numbers);
        divide = &a / &b;
        cube = a.pow(T::from_f64(3.0));
        leaky_relu = a.leaky_relu(T::from_f64(0.2));
        layer_norm = a.layer_norm(&b, &c, 1e-5);
        cross_entropy = a.sparse_softmax_cross_entropy(&labels);
        batch_matmul = a.matmul(&b);
        vector_times_matrix = a.matmul(&b);
        matrix_times_vector = a.matmul(&b);
        outer = a.outer(&b);
        attention = a.attention(&b, &c, Causal);
        first_convolution = a.conv2d(&b, window);
        conv1d = a.conv1d(&b, SAME);
        resize = a.resize((n, m));
        histogram = a.histogram(-1.0..=1.0, n);
        conv2d_transpose = a.conv2d_transpose(&b, (m, m), window);
        quantile = a.quantile(0.3, at);
        p_norm = a.p_norm(3.0, at);
        all_close = scalar(a.all_close(&a, 1e-5, 1e-8));
        random_uniform = Any::random_uniform(&mut Rng::new(1), T::ZERO..T::ONE, [n, m]);
        random_normal = Any::<T>::random_normal(&mut Rng::new(1), [n, m]);
    }
}
