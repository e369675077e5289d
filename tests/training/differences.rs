//! Gradients against central differences, in f64.

use tensor_core::prelude::*;
use tensor_core::{map_fn, nn, par_map_fn};

pub type Array = Tensor<f64, AnyShape>;

pub fn random(rng: &mut Rng, sizes: &[usize]) -> Array {
    Array::random_uniform(rng, -1.0..1.0, sizes)
}

/// Holds the gradient of a random weighting of `function`'s result to its slope in each element.
#[track_caller]
pub fn check(what: &str, inputs: Vec<Array>, function: &dyn Fn(&[Array]) -> Array) {
    const STEP: f64 = 1e-6;
    let weights = random(&mut Rng::new(1), function(&inputs).shape());
    let loss = |inputs: &Vec<Array>| (function(inputs) * &weights).sum(..);
    let (value, gradients) = value_and_grad(&inputs, loss);
    assert!(value.item().is_finite(), "{what}");
    for (input, gradient) in gradients.iter().enumerate() {
        assert_eq!(gradient.shape(), inputs[input].shape(), "{what}");
        for (element, got) in gradient.to_vec().into_iter().enumerate() {
            let [above, below] = [STEP, -STEP].map(|step| {
                let mut moved = inputs.clone();
                moved[input].as_mut_slice()[element] += step;
                loss(&moved).item()
            });
            let want = (above - below) / (2.0 * STEP);
            let close = (got - want).abs() <= 1e-6 * (1.0 + want.abs());
            assert!(close, "{what}: element {element} of input {input} has {got}, not {want}");
        }
    }
}

/// Each takes two 3 x 3 matrices and gives a third.
const STEPS: &[(&str, fn(&Array, &Array) -> Array)] = &[
    ("add", |a, b| a + b),
    ("sub", |a, b| a - b.transpose()),
    ("mul", |a, b| a * b),
    ("div", |a, b| a / (b.square() + 1.0)),
    ("pow", |a, b| (a.sigmoid() + 0.5).pow(b.tanh())),
    ("maximum", |a, b| a.maximum(b * 0.9 + 0.01)),
    ("minimum", |a, b| a.minimum(b * 0.9 - 0.01)),
    ("select", |a, b| a.greater(0.013).select(a.sin(), b.cos())),
    ("roots", |a, b| (a.square() + 1.0).sqrt() * (b.square() + 1.0).rsqrt()),
    ("logarithms", |a, b| a.softplus().ln() - b.tanh().exp().ln_1p().recip()),
    ("activations", |a, b| a.gelu() + b.silu() - a.gelu_tanh() * b.erf()),
    ("kinks", |a, b| (a - 0.017).relu() - (b + 0.019).abs()),
    ("matmul", |a, b| a.matmul(b.transpose()) * 0.5),
    ("matvec", |a, b| a * a.matmul(b.mean(axis![0]))),
    ("center", |a, b| a - b.mean(axis![-1].keep())),
    ("sum", |a, b| a * b.sum(axis![0]).tanh()),
    ("extremes", |a, b| a * b.max(axis![1].keep()) + a.min(..)),
    ("prod", |a, b| a + b.tanh().prod(axis![0])),
    ("softmax", |a, b| a.softmax(axis![0]) + b.log_softmax(axis![1])),
    ("cross-entropy", |a, b| b * nn::sparse_cross_entropy(a, &tensor![2, 0, 2])),
    ("slice", |a, b| a.slice(s![::-1, 1, None]) * b.slice(s![-1])),
    ("concat", |a, b| concat((a.slice(s![:, :1]), b.slice(s![:, 1:])), axis![1])),
    ("stack", |a, b| stack([a, b, a]).slice(s![:, 1])),
    ("reshape", |a, b| a.transpose().reshape(dims![9]).reshape(dims![3, 3]) + b),
    ("assign", |a, b| {
        let mut a = a.clone();
        a.assign_slice(s![::2, 1:], b.slice(s![0, :2]));
        a += b.slice(s![1]);
        a
    }),
];

#[test]
fn random_compositions_agree_with_finite_differences() {
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let mut pick = |count: usize| rng.uniform(0..count as u32) as usize;
        // The first step goes through the list, so that each is tried.
        let steps: Vec<_> = (0..5)
            .map(|i| {
                let step = if i == 0 { seed as usize % STEPS.len() } else { pick(STEPS.len()) };
                (STEPS[step], i + 1, pick(i + 2))
            })
            .collect();
        let names: Vec<_> = steps.iter().map(|((name, _), ..)| name).collect();
        let inputs = vec![random(rng, &[3, 3]), random(rng, &[3, 3])];
        check(&format!("seed {seed}, {names:?}"), inputs, &|inputs| {
            let mut values = inputs.to_vec();
            for ((_, step), a, b) in &steps {
                values.push(step(&values[*a], &values[*b]));
            }
            values.pop().unwrap()
        });
    }
}

#[test]
fn products_of_vectors_matrices_and_batches_agree_with_finite_differences() {
    let lefts: [&[usize]; 5] = [&[3], &[2, 3], &[2, 2, 3], &[1, 2, 3], &[2, 1, 1, 3]];
    let rights: [&[usize]; 4] = [&[3], &[3, 2], &[2, 3, 1], &[1, 3, 2]];
    let rng = &mut Rng::new(0);
    for (left, right) in lefts.iter().flat_map(|left| rights.map(|right| (left, right))) {
        let inputs = vec![random(rng, left), random(rng, right)];
        check(&format!("{left:?} by {right:?}"), inputs, &|x| x[0].matmul(&x[1]));
    }
}

#[test]
fn operands_broadcast_in_any_way_agree_with_finite_differences() {
    let shapes: [&[usize]; 5] = [&[], &[3], &[2, 1], &[1, 1, 3], &[2, 2, 3]];
    let rng = &mut Rng::new(0);
    for (left, right) in shapes.iter().flat_map(|left| shapes.map(|right| (left, right))) {
        let inputs = vec![random(rng, left), random(rng, right)];
        check(&format!("{left:?} and {right:?}"), inputs, &|x| (&x[0] - &x[1]) * &x[1]);
    }
}

/// `check` for one function of inputs with these shapes.
#[track_caller]
fn check_on(what: &str, shapes: &[&[usize]], function: &dyn Fn(&[Array]) -> Array) {
    let rng = &mut Rng::new(2);
    check(what, shapes.iter().map(|sizes| random(rng, sizes)).collect(), function);
}

#[test]
fn picks_by_index_agree_with_finite_differences() {
    let indices = tensor![u8: [3, 0, 3], [1, 1, 2]];
    check_on("batched gather", &[&[2, 2, 4, 2]], &|x| {
        x[0].gather_batched(&indices, Const::<1>, axis![2])
    });
    check_on("mask", &[&[2, 2, 3, 2]], &|x| x[0].boolean_mask(indices.greater(1), axis![1]));
    check_on("top_k", &[&[2, 4]], &|x| x[0].top_k(2usize).0);
    check_on("own argmax", &[&[4]], &|x| x[0].gather(x[0].argmax(axis![0]), axis![0]));
}

#[test]
fn rows_mapped_in_turn_or_in_parallel_agree_with_finite_differences() {
    let shapes: &[&[usize]] = &[&[5, 2], &[2]];
    check_on("map_fn", shapes, &|x| map_fn(&x[0], |row| (row * &x[1]).tanh()));
    check_on("par_map_fn", shapes, &|x| par_map_fn(&x[0], |row| (row * &x[1]).tanh()));
}

fn vector(x: &Array) -> Tensor<f64, shape![None]> {
    x.clone().try_into_shape().unwrap()
}

#[test]
fn ragged_operations_agree_with_finite_differences() {
    let rows = |x: &[Array]| Ragged::from_row_lengths(vector(&x[0]), vec![3i64, 1, 2]).unwrap();
    let cases: [(_, fn(Ragged<f64, shape![None, None]>) -> Array); 6] = [
        ("sum", |rows| rows.sum(axis![0]).into_shape()),
        ("mean", |rows| rows.mean(axis![1]).into_shape()),
        ("max", |rows| rows.max(axis![1]).into_shape()),
        ("prod", |rows| rows.prod(axis![1]).into_shape()),
        ("slice", |rows| rows.slice(s![::-1, :2]).flat_values().into_shape()),
        ("to_dense", |rows| rows.to_dense_of(9.0, dims![4, 2]).into_shape()),
    ];
    for (name, operation) in cases {
        check_on(name, &[&[6]], &|x| operation(rows(x)));
    }
}

#[test]
fn sparse_operations_agree_with_finite_differences() {
    // Out of order, and with one index repeated.
    let indices = [[1i64, 2], [0, 1], [1, 0], [0, 1]];
    let matrix = |x: &Array| Sparse::new(indices, vector(x), dims![2, 3]).unwrap();
    check_on("matmul", &[&[4], &[2, 3, 2]], &|x| matrix(&x[0]).matmul(&x[1]));
    check_on("matvec", &[&[4], &[3]], &|x| matrix(&x[0]).matmul(&x[1]));
    check_on("sum", &[&[4]], &|x| matrix(&x[0]).transpose().sum(axis![0]).into_shape());
    check_on("to_dense", &[&[4]], &|x| matrix(&x[0]).to_dense_unordered(9.0).into_shape());
    check_on("add", &[&[4], &[2, 3]], &|x| {
        matrix(&x[0]).try_add(&Sparse::from_dense(&x[1])).unwrap().to_dense().into_shape()
    });
}
