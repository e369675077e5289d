//! `Graph::run`: its errors, threads and memory. `models` holds its results to the functions'.

use tensor_core::nn::mean_squared_error;
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, Complex, ErrorKind, Graph, Result, trace, try_einsum};
use tensor_core::{Causal, MatrixNorm, try_value_and_grad};
use tensor_workspace::allocations::{count, peak_of};

use crate::{Batch, random, rows};

type Vector = Tensor<f32, shape![None]>;

fn vector(len: usize) -> Vector {
    Tensor::from_vec((0..len).map(|at| at as f32).collect(), dims![len]).unwrap()
}

fn output(graph: &Graph, x: impl Into<AnyTensor>) -> Result<AnyTensor> {
    Ok(graph.run([("input", x)])?.remove("output").unwrap())
}

#[test]
fn open_axes_broadcast_at_each_run_whatever_they_did_in_the_trace() {
    type Rows = Tensor<f32, shape![None, 3]>;
    let pair = |[a, b]: [usize; 2]| -> (Rows, Rows) {
        let rows = |count: usize| vector(3 * count).reshape(dims![count, 3]);
        (rows(a).square(), rows(b).sin())
    };
    let functions: [fn(&(Rows, Rows)) -> Rows; 5] = [
        |(a, b)| a.cross(b),
        |(a, b)| a.broadcast_with(b).0,
        |(a, b)| a.take_along_axis(b.argsort(axis![1]), axis![1]),
        |(a, b)| value_and_grad(a, |a| a.cross(b).square().sum(..)).1,
        |(a, b)| {
            value_and_grad(a, |a| (a.take_along_axis(b.argsort(axis![1]), axis![1]) * b).sum(..)).1
        },
    ];
    for (at, function) in functions.into_iter().enumerate() {
        for traced in [[2, 2], [2, 1], [1, 2], [1, 1]] {
            let graph = trace(&pair(traced), function).unwrap();
            let run = |(a, b): (Rows, Rows)| graph.run([("input_0", a), ("input_1", b)]);
            for sizes in [[4, 4], [4, 1], [1, 4], [0, 1]] {
                let found = run(pair(sizes)).unwrap().remove("output").unwrap();
                let found: Rows = found.try_into_tensor().unwrap();
                assert_eq!(found, function(&pair(sizes)), "{at}: {traced:?}, then {sizes:?}");
            }
            assert_eq!(run(pair([2, 3])).unwrap_err().kind(), ErrorKind::Shape);
        }
    }
}

#[test]
fn a_wrong_input_is_named() {
    let graph = trace(&(rows(2), rows(2)), |(a, b)| a + b).unwrap();
    let refusal = |second: &[(&str, AnyTensor)]| {
        let inputs = [&[("input_0", rows(3).into())], second].concat();
        let error = graph.run(inputs).unwrap_err();
        (error.kind(), error.to_string())
    };
    let good = || AnyTensor::from(rows(3));
    for (second, kind, words) in [
        (vec![], ErrorKind::Value, "`input_1` is missing"),
        (vec![("input_0", good())], ErrorKind::Value, "`input_0` is given twice"),
        (vec![("b", good())], ErrorKind::Value, r#"`b` is unknown; the graph takes ["input_0", "#),
        (vec![("input_1", rows(3).cast::<f64>().into())], ErrorKind::DType, "got float64[3, 4]"),
        (
            vec![("input_1", rows(3).transpose().into())],
            ErrorKind::Shape,
            "is float32[Batch, 4], but",
        ),
        (vec![("input_1", vector(4).into())], ErrorKind::Shape, "got float32[4]"),
        (vec![("input_1", rows(2).into())], ErrorKind::Shape, "run: `add`, which gives t0"),
    ] {
        let (found, message) = refusal(&second);
        assert!(found == kind && message.contains(words), "{found:?}: {message}");
    }
}

#[test]
fn a_graph_fails_at_the_sizes_where_its_function_does() {
    fn any<S: Shape>(x: Tensor<f32, S>) -> Tensor<f32, AnyShape> {
        x.into_shape()
    }
    fn batch(x: Vector) -> Tensor<f32, shape![Batch]> {
        x.into_shape()
    }
    let functions: &[fn(&Vector) -> Result<Tensor<f32, AnyShape>>] = &[
        |x| Ok(any(x.try_split::<2, _>(axis![0])?[1].clone())),
        |x| Ok(any(x.try_split_sizes(dims![1, 3], axis![0])?.0)),
        |x| Ok(any(x.try_split_sizes(dims![1, -1, 2], axis![0])?.0)),
        |x| Ok(any(x.try_unstack::<4, _>(axis![0])?[0].clone())),
        |x| Ok(any(x.try_narrow(1, 2, axis![0])?)),
        |x| Ok(any(x.try_slice(s![2])?)),
        |x| Ok(any(x.clone().try_into_shape::<shape![4]>()?)),
        |x| Ok(any(x.clone().try_into_shape::<shape![4]>()?.sum(..))),
        |x| Ok(any(x.try_reshape(dims![-1, 2])?)),
        |x| Ok(any(x.try_gather([3], axis![0])?)),
        |x| Ok(any(x.try_top_k(3)?.0)),
        |x| Ok(any(x.try_add(x.slice(s![:4]))?)),
        |x| Ok(any(x.try_add(x.slice(s![3:]))?)),
        |x| Ok(any(batch(x.clone()).try_add(batch(x.slice(s![:4])))?)),
        |x| {
            let mut target = x.clone();
            target.try_add_assign([1.0, 2.0, 3.0, 4.0])?;
            Ok(any(target))
        },
        |x| {
            let mut target = vector(1);
            target.try_mul_assign(x.slice(s![3:]))?;
            Ok(any(target))
        },
        |x| try_einsum("i,i->i", &[&any(x.clone()), &any(vector(4))]),
        |x| try_einsum("i,i->i", &[&any(vector(4)), &any(x.clone())]),
        |x| {
            let matrices = (x.try_reshape(dims![-1, 1, 1])? * 0.0 + 2.0).to_owned();
            Ok(any(matrices.try_lstsq(vector(4).reshape(dims![-1, 1, 1]))?))
        },
        |x| {
            Ok(any(batch(x.clone())
                .try_add(batch(x.slice(s![:-3]).tile(dims![4]).slice(s![::-1]).slice(s![:4])))?))
        },
    ];
    let mut wrong = Vec::new();
    for (number, function) in functions.iter().enumerate() {
        let graph = trace(&vector(4), |x| function(x).unwrap()).unwrap();
        let outcomes = (0..7).map(|len| {
            let got = output(&graph, vector(len)).ok();
            let want = function(&vector(len)).map(AnyTensor::from).ok();
            if got != want {
                wrong.push(format!("function {number} at {len}: {got:?}, not {want:?}\n{graph}"));
            }
            want.is_none()
        });
        assert!(outcomes.filter(|&failed| failed).count() > 0, "function {number} never fails");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_traced_einsum_follows_its_function_at_any_sizes() {
    type Any = Tensor<f32, AnyShape>;
    let counting = |sizes: &[usize]| {
        let values = Vec::from_iter((0..sizes.iter().product::<usize>()).map(|at| at as f32));
        Any::from_vec(values, sizes).unwrap()
    };
    let cases: &[(&str, &[[&[usize]; 2]])] = &[
        (
            "...ij,...j->...i",
            &[
                [&[1, 2, 3], &[4, 3]],
                [&[4, 2, 3], &[4, 3]],
                [&[4, 2, 3], &[1, 3]],
                [&[2, 2, 3], &[4, 3]],
            ],
        ),
        ("...,...->...", &[[&[3, 1], &[2]], [&[3, 2], &[2]], [&[1, 2], &[1]], [&[3, 3], &[2]]]),
        ("ij,ij->", &[[&[2, 3], &[2, 3]], [&[3, 2], &[3, 2]], [&[2, 3], &[3, 2]]]),
        ("ii,j->ij", &[[&[2, 2], &[3]], [&[3, 3], &[1]], [&[1, 4], &[3]]]),
    ];
    for (equation, sizes) in cases {
        let function = |x: &(Any, Any)| try_einsum(equation, &[&x.0, &x.1]);
        let inputs = Vec::from_iter(sizes.iter().map(|[a, b]| (counting(a), counting(b))));
        for example in &inputs[..inputs.len() - 1] {
            let graph = trace(example, |x| function(x).unwrap()).unwrap();
            for x in &inputs {
                assert_eq!(graph.call::<Any>(x).ok(), function(x).ok(), "{equation}\n{graph}");
            }
        }
        assert!(function(&inputs[inputs.len() - 1]).is_err());
    }
}

#[test]
fn an_operation_on_matrices_remembers_nothing_of_the_examples_sizes() {
    type Matrix = Tensor<f32, shape![None, None]>;
    fn any<S: Shape>(x: Tensor<f32, S>) -> Tensor<f32, AnyShape> {
        x.into_shape()
    }
    let matrix = |[rows, columns]: [usize; 2]| -> Matrix {
        Tensor::random_uniform(&mut Rng::new(3), -2.0..2.0, dims![rows, columns])
    };
    let functions: &[fn(&Matrix) -> Result<Tensor<f32, AnyShape>>] = &[
        |x| Ok(any(x.try_attention(x, x, ())?)),
        |x| Ok(any(try_value_and_grad(x, |x| x.attention(x, x, Causal).sum(..))?.1)),
        |x| Ok(any(x.try_vecdot(x.sum(axis![1]))?)),
        |x| Ok(any(x.try_layer_norm(x.sum(axis![1]), x.sum(axis![0]), 0.1)?)),
        |x| Ok(any(x.try_layer_norm(x.sum(axis![0]), x.sum(axis![1]), 0.1)?)),
        |x| Ok(any(x.try_matrix_power(1)?)),
        |x| Ok(any(x.try_matrix_norm(MatrixNorm::Spectral)?)),
        |x| Ok(any(x.try_matrix_norm(MatrixNorm::One)?)),
        |x| Ok(any(x.try_matrix_norm(MatrixNorm::Frobenius)?)),
        |x| Ok(any(x.try_diff(axis![0])?)),
    ];
    for (number, function) in functions.iter().enumerate() {
        for example in [[0, 0], [2, 2]] {
            let graph = trace(&matrix(example), |x| function(x).unwrap()).unwrap();
            for sizes in (0..16).map(|at| [at / 4, at % 4]) {
                let got = graph.call::<Tensor<f32, AnyShape>>(&matrix(sizes)).ok();
                let want = function(&matrix(sizes)).ok();
                assert_eq!(got.is_some(), want.is_some(), "function {number} at {sizes:?}");
                if let Some((got, want)) = got.zip(want) {
                    assert_close!(got, want, atol = 1e-5);
                }
            }
        }
    }
}

#[test]
fn a_traced_norm_of_a_matrix_whose_type_is_empty_is_zero() {
    let x = Tensor::<f32, shape![2, 0]>::zeros();
    for norm in [MatrixNorm::One, MatrixNorm::Infinity, MatrixNorm::Spectral, MatrixNorm::Nuclear] {
        let graph = trace(&x, |x| x.matrix_norm(norm)).unwrap();
        assert_eq!(output(&graph, &x).unwrap(), Tensor::<f32, ()>::zeros().into(), "{norm:?}");
    }
}

#[test]
fn a_named_axis_of_size_one_does_not_stretch() {
    let graph = trace(&(rows(2), rows(2)), |(a, b)| a.exp() + b).unwrap();
    let error = graph.run([("input_0", rows(1)), ("input_1", rows(3))]).unwrap_err();
    assert_eq!(error.kind(), rows(1).try_add(rows(3)).unwrap_err().kind());
}

#[test]
fn errors_of_values_and_closures_name_their_operation() {
    let inverse = trace(&tensor![[2.0]], |x| x.inverse()).unwrap();
    assert_eq!(output(&inverse, tensor![[4.0]]).unwrap(), tensor![[0.25]].into());
    assert!(output(&inverse, tensor![[0.0]]).unwrap_err().to_string().contains("singular"));

    let error = output(&trace(&rows(2), |x| x.map(f32::tan)).unwrap(), rows(2)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Record);
    assert!(error.to_string().contains("`map`, which gives t0"), "{error}");
}

#[test]
fn one_graph_runs_on_many_threads_and_leaves_shared_inputs_alone() {
    let w = random(1, dims![4, 4]);
    let function = |x: &Tensor<f32, shape![Batch, 4]>| (x.exp() * 2.0).matmul(&w) + w.sum(axis![0]);
    let (graph, function) = (&trace(&rows(2), function).unwrap(), &function);
    std::thread::scope(|scope| {
        for batch in 0..8 {
            scope.spawn(move || {
                let x = rows(batch);
                (0..20).for_each(|_| assert_eq!(output(graph, &x).unwrap(), function(&x).into()));
                assert_eq!(x, rows(batch));
            });
        }
    });
}

/// Few enough for the calling thread, whose allocations are counted, to do the work.
const LEN: usize = 1 << 14;
const BYTES: isize = 4 * LEN as isize;

#[test]
fn a_chain_of_elementwise_steps_overwrites_one_buffer() {
    let chain = |steps| trace(&vector(2), |x| (0..steps).fold(x.clone(), |x, _| (x * 0.5).tanh()));
    let (graph, x) = (chain(50).unwrap(), vector(LEN));
    let (_, kept) = peak_of(|| output(&graph, &x).unwrap());
    assert!((BYTES..BYTES + BYTES / 4).contains(&kept), "{kept} bytes");
    let (_, given) = peak_of(|| output(&graph, x).unwrap());
    assert!(given < BYTES / 4, "{given} bytes");

    let allocations = |graph: Graph, x| count(|| output(&graph, x).unwrap()).1;
    assert_eq!(allocations(graph, vector(LEN)), allocations(chain(5).unwrap(), vector(LEN)));
}

#[test]
fn a_buffer_that_cannot_be_overwritten_is_freed_at_its_last_use() {
    let step = |x: Vector, _| x.cumsum(axis![0]).softmax(axis![0]);
    let (graph, x) = (trace(&vector(2), |x| (0..50).fold(x.clone(), step)).unwrap(), vector(LEN));
    let (_, peak) = peak_of(|| output(&graph, &x).unwrap());
    assert!(peak < 2 * BYTES + BYTES / 4, "{peak} bytes");
}

#[test]
fn moments_traced_on_small_numbers_do_not_overflow_on_large_ones() {
    let graph = trace(&tensor![1.0, 2.0, 3.0, 4.0], |x| {
        let normal = x.layer_norm([1.0; 4], [0.0; 4], 1e-5).max(..);
        stack([x.variance(..), mean_squared_error(x, &x.zeros_like()), normal])
    });
    let found = output(&graph.unwrap(), tensor![3e19, 0.0, 0.0, 0.0]).unwrap();
    let found = found.try_into_tensor::<f32, shape![3]>().unwrap().to_vec();
    for (got, want) in found.into_iter().zip([1.6875e38, 2.25e38, 3f32.sqrt()]) {
        assert!((got / want - 1.0).abs() < 1e-6, "{got} is not {want}");
    }
}

#[test]
fn quantising_and_imaginary_parts_run() {
    let graph = trace(&vector(2), |x| x.quantize(0.5, 10).dequantize(0.25, 2)).unwrap();
    let found = output(&graph, tensor![1.25, -1e9, f32::NAN]).unwrap();
    assert_eq!(found, tensor![2.5, -32.5, -0.5].into());

    let graph = trace(&tensor![Complex<f32>: (0.0, 0.0)], |z| z.imag()).unwrap();
    let found = output(&graph, tensor![Complex<f32>: (f32::INFINITY, 2.0)]).unwrap();
    assert_eq!(found, tensor![2.0].into());
}
