//! The operations at their edges: empty axes, vectors, NaN, infinities and the ends of the integers.

use tensor_core::prelude::*;
use tensor_core::{Direction, Integer, PadMode, Primitive, Real, SAME, VALID};

use super::{Named, add, export_cases};
use crate::{Batch, Seq};

type Table<T> = Tensor<T, shape![Batch, Seq]>;

const ANY_SIZES: &[[usize; 2]] = &[[0, 3], [5, 7], [3, 0], [0, 0], [1, 1], [2, 2], [4, 37]];
const SOME_COLUMNS: &[[usize; 2]] = &[[0, 3], [5, 7], [1, 3], [9, 4], [6, 70]];
const INF: f32 = f32::INFINITY;
/// Sums and products of these are exact in any order.
const PLAIN: &[f32] = &[1.0, -2.0, 0.5, 2.0, -1.0, -0.5, 1.0];
const SPECIAL: &[f32] = &[1.0, -2.0, 0.5, 2.0, -1.0, 0.0, 1.0, f32::NAN, INF, -INF, -INF];

/// Exports `model` for tables of each of `sizes`, whose elements are drawn from `values`.
fn edges<T: Primitive, U: Element>(
    name: &str,
    sizes: &[[usize; 2]],
    values: &[T],
    model: fn(&Table<T>) -> Named<U>,
) {
    let table = |&[rows, columns]: &[usize; 2]| {
        let draws = crate::random(columns as u64, dims![rows * columns]).to_vec();
        let pick = |draw: &f32| values[(draw.abs() * 1e4) as usize % values.len()];
        let elements: Vec<T> = draws.iter().map(pick).collect();
        Tensor::from_vec(elements, dims![Batch::new(rows), Seq::new(columns)]).unwrap()
    };
    export_cases(
        &format!("edges/{name}"),
        table(&[4, 6]),
        sizes.iter().map(table).collect(),
        model,
    );
}

fn reductions<T: Real>(x: &Table<T>) -> Named<T> {
    let mut all = Named::new();
    add!(all: x.sum(axis![0]), x.sum(..), x.mean(axis![0]), x.mean(axis![1].keep()), x.mean(..));
    add!(all: x.prod(axis![1]), x.max(axis![0]), x.min(axis![1]), x.max(..), x.cumsum(axis![1]));
    all
}

fn ranks<T: Real>(x: &Table<T>) -> Named<i64> {
    let mut all = Named::new();
    add!(all: x.argmax(axis![1]), x.argmin(axis![1]));
    add!(all: x.top_k(Const::<1>).1.cast::<i64>(), x.top_k(Const::<3>).1.cast::<i64>());
    all
}

fn orders<T: Real>(x: &Table<T>) -> Named<f32> {
    let (mut all, down) = (Named::new(), Direction::Descending);
    add!(all: x.sort(axis![0]).cast::<f32>(), x.sort_with(down, axis![1]).cast::<f32>());
    add!(all: x.argsort(axis![1]).cast::<f32>(), x.argsort_with(down, axis![0]).cast::<f32>());
    all
}

fn arithmetic<T: Integer>(x: &Table<T>) -> Named<T> {
    let (mut all, y, one) = (reductions(x), x.reverse(..), <T as Primitive>::ONE);
    let divisor = y.equal(<T as Primitive>::ZERO).select(one, &y);
    add!(all: x.floor_div(&divisor), x.floor_mod(&divisor), x.pow(y.relu()), x.maximum(&y), x.minimum(&y));
    add!(all: x.sign(), x.abs(), x.transpose().matmul(x.sum(axis![1])));
    all
}

fn products(x: &Table<f32>) -> Named<f32> {
    let (mut all, row, column) = (Named::new(), x.sum(axis![0]), x.sum(axis![1]));
    let (pair, turned) = (stack([x, &(x * 2.0)]), stack([x, &-x]).permute(axis![1, 0, 2]));
    add!(all: x.transpose().matmul(&column), row.matmul(x.transpose()), x.matmul(&row), column.matmul(x));
    add!(all: row.matmul(&row), x.transpose().matmul(x), x.matmul(x.transpose()) * 2.0);
    add!(all: pair.matrix_transpose().matmul(&column), row.matmul(pair.matrix_transpose()));
    add!(all: turned.permute(axis![1, 2, 0]).matmul(&column), turned.permute(axis![1, 2, 0]).matmul(x));
    add!(all: x.transpose().matmul(&column) + &row, (x * 0.5).transpose().matmul(x) + &row);
    add!(all: x.softmax(axis![0]), x.log_softmax(axis![1]), x.variance(axis![0]), x.norm(axis![1]));
    all
}

fn layouts(x: &Table<f32>) -> Named<f32> {
    let (mut all, (batch, seq), flags) = (reductions(x), x.dims(), x.less(0.0));
    add!(all: x.softmax(axis![1]), x.clip(-1.0, 1.0), x.relu(), x.maximum(x.reverse(..)));
    add!(all: x.reshape(dims![seq, batch]), x.reshape(dims![seq, 1, batch]).reshape(dims![batch, seq]));
    add!(all: x.flatten(axis![0]), x.zeros_like(), x.tile(dims![2, 0]), x.tile(dims![1, 2]), x.reverse(..));
    add!(all: x.slice(s![::2]), x.slice(s![:0]), x.slice(s![-1::-2, 9:]), concat((x, x), axis![1]));
    add!(all: x.pad(dims![1, 0], dims![0, 2], PadMode::Constant(3.0)), x.sum(..).broadcast_to(dims![0]));
    add!(all: x.sum(..).broadcast_to(dims![0, 2]).mean(axis![0]), x.sum(axis![0].keep()).broadcast_like(x));
    add!(all: x.boolean_mask(&flags, axis![0]), x.boolean_mask(flags.any(axis![0]), axis![1]));
    add!(all: x.argwhere().cast::<f32>(), flags.all(axis![1]).cast::<f32>(), x.cast::<i32>().one_hot(Const::<2>));
    add!(all: x.top_k(Const::<0>).0, x.top_k(Const::<0>).1.cast::<f32>(), x.sum(axis![0]).top_k(Const::<0>).0);
    add!(all: x.cast::<bf16>().max(axis![1]).cast::<f32>(), x.cast::<bf16>().mean(axis![0]).cast::<f32>());
    let mut written = x.clone();
    written.assign_slice(s![1:, ::2], 7.0);
    add!(all: written);
    all
}

fn images(x: &Table<f32>) -> Named<f32> {
    let (mut all, (batch, seq)) = (Named::new(), x.dims());
    let images = stack([x, &-x]).permute(axis![1, 0, 2]).reshape(dims![batch, 2, seq, 1]);
    let framed = images.pad(dims![0, 1, 1, 0], dims![0, 1, 1, 0], PadMode::Constant(0.0));
    add!(all: images.max_pool2d(dims![2, 2], VALID), images.max_pool2d(dims![1, 3], SAME));
    add!(all: framed.max_pool2d(dims![2, 2], VALID), framed.avg_pool2d(dims![2, 2], SAME));
    let whole =
        images.cast::<i32>().pad(dims![0, 1, 1, 0], dims![0, 1, 1, 0], PadMode::Constant(0));
    add!(all: whole.max_pool2d(dims![2, 2], VALID).cast::<f32>());
    add!(all: images.conv2d(Tensor::<f32, shape![2, 2, 1, 3]>::ones(), SAME), x.top_k(Const::<2>).0);
    add!(all: value_and_grad(&images, |x| x.max_pool2d(dims![3, 3], SAME).sum(..)).1);
    add!(all: x.gather([2, 0], axis![1]), x.pad(dims![0, 2], dims![0, 1], PadMode::Reflect));
    all
}

#[test]
fn floats_export_with_empty_axes_nan_and_infinities() {
    let halves: Vec<_> = SPECIAL.iter().map(|&x| f16::from_f32(x)).collect();
    let doubles: Vec<_> = SPECIAL.iter().map(|&x| f64::from(x)).collect();
    edges("products", ANY_SIZES, PLAIN, products);
    edges("layouts", ANY_SIZES, SPECIAL, layouts);
    edges("images", SOME_COLUMNS, SPECIAL, images);
    edges("f16", ANY_SIZES, &halves, reductions);
    edges("f32 orders", ANY_SIZES, SPECIAL, orders);
    edges("f32 ranks", SOME_COLUMNS, SPECIAL, ranks);
    edges("f64 ranks", SOME_COLUMNS, &doubles, ranks);
    edges("resized", &[[0, 4], [3, 4]], PLAIN, |x| {
        let (mut all, (batch, seq)) = (Named::new(), x.dims());
        add!(all: x.reshape(dims![batch, 1, seq, 1]).resize(dims![2, 8]));
        add!(all: x.sparse_softmax_cross_entropy(x.argmin(axis![1])));
        all
    });
}

#[test]
fn functions_export_with_their_tails() {
    let sizes = [0.0, 1e-24, 1e-10, 1e-4, 0.5, 3.0, 17.0, 60.0, 3e19, INF, f32::NAN];
    edges("tails", &[[20, 20], [200, 2]], sizes.map(|x| [x, -x]).as_flattened(), |x| {
        let mut all = Named::new();
        add!(all: x.ln_1p(), x.sigmoid(), x.silu(), x.gelu_tanh(), x.softplus(), x.tanh(), x.erf());
        add!(all: x.mul_no_nan(x.reverse(..)), x.log_softmax(axis![1]), x.norm(axis![1]));
        add!(all: x.cast::<f64>().softplus().cast::<f32>());
        all
    });
}

#[test]
fn integers_export_exactly_up_to_their_ends() {
    let unsigned = [u64::MAX, 1 << 63, (1 << 53) + 1, 39, 3, 3, 1];
    edges("i8", ANY_SIZES, &[i8::MIN, i8::MAX, -1, -1, 3, 5, 7], arithmetic);
    edges(
        "i64",
        ANY_SIZES,
        &[i64::MIN, i64::MAX, (1 << 53) + 1, (1 << 31) + 5, -1, -1, 3, 39],
        arithmetic,
    );
    edges("u64", ANY_SIZES, &unsigned, arithmetic);
    edges("u64 orders", ANY_SIZES, &unsigned, orders);
    edges("u64 ranks", SOME_COLUMNS, &unsigned, ranks);
}

#[test]
fn long_sums_export_without_drift() {
    edges("long", &[[1, 2], [100_000, 2]], &[0.1_f32], |x| {
        let mut all = Named::new();
        add!(all: x.sum(axis![0]), x.mean(axis![0]));
        all
    });
}

#[test]
fn a_transposed_matrix_times_a_vector_exports() {
    let pair = |v| (tensor![[1.0_f32, 2.0], [3.0, 4.0]], v);
    let cases = vec![pair(tensor![1.0, 0.0]), pair(tensor![0.0, 1.0])];
    export_cases("edges/transposed", cases[0].clone(), cases, |(m, v)| {
        (m.transpose().matmul(v), v.matmul(m.transpose()), m.transpose().matmul(tensor![1.0, 0.0]))
    });
}
