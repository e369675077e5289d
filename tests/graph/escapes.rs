//! What a graph cannot follow is an error that names it.

use tensor_core::prelude::*;
use tensor_core::structure::Structure;
use tensor_core::{ErrorKind, trace};

use crate::{Batch, random, rows};

type Rows = Tensor<f32, shape![Batch, 4]>;

#[track_caller]
fn assert_refused<O: Structure>(expected: &str, function: impl FnOnce(&Rows) -> O) {
    let error = trace(&rows(3), function).expect_err("the trace is refused");
    assert_eq!(error.kind(), ErrorKind::Record);
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn a_value_read_into_rust_is_refused() {
    let of_sum = "the values of the result of `sum` (float32[]) were read";
    assert_refused(of_sum, |x| x * x.sum(..).item());
    assert_refused("`any` (bool[])", |x| if x.less(0.0).any(..).item() { -x } else { x.clone() });
    let of_input = "the values of `input` (float32[Batch, 4]) were read";
    assert_refused(of_input, |x| x * x[[0, 0]]);
    assert_refused(of_input, |x| x * x.to_vec()[0]);
    assert_refused(of_input, |x| scalar(*x == rows(3)));
}

#[test]
fn an_open_size_read_into_rust_is_refused() {
    let expected = "a run-time size of `input` (float32[Batch, 4]) was read";
    assert_refused(expected, |x| x / x.len() as f32);
    assert_refused(expected, |x| x / x.shape()[0] as f32);
    assert_refused(expected, |x| x / x.len_of(axis![0]) as f32);
    assert_refused(expected, |x| tensor_core::map_fn(x, |row| row.sum(..)));
    assert_refused(expected, |x| x.unstack_vec(axis![0]));
    assert_refused("a run-time size", |x| x.clone().into_shape::<AnyShape>().squeeze(..));
    assert_refused("a run-time size", |x| x.reshape(x.clone().into_shape::<AnyShape>().dims()));
}

#[test]
fn an_open_dim_used_as_a_number_is_refused() {
    let expected = "size of axis 0 of `input` (float32[Batch, 4]) was used as a plain number";
    assert_refused(expected, |x| x / x.dims().0.size() as f32);
    assert_refused(expected, |x| x.reshape(dims![x.dims().0.size(), 2, 2]));
    assert_refused(expected, |x| scalar(x.dims().0 == Batch::new(3)));
    assert_refused(expected, |x| x + random(0, x.dims()));
    assert_refused(expected, |x| random(0, dims![9]).narrow(1, x.dims().0, axis![0]));
    assert_refused(expected, |x| {
        let (mut target, (batch, _)) = (random(0, dims![9]), x.dims());
        target.assign_slice(s![:batch], 0.0);
        target
    });
}

#[test]
fn static_sizes_and_captured_tensors_may_be_read() {
    let captured = rows(2);
    let graph = trace(&rows(3), |x| {
        x / (x.len_of(axis![1]) + x.dims().1.size() + x.rank() + captured.len()) as f32
    });
    assert!(graph.unwrap().to_string().contains("div(input, 18.0)"));
}

#[test]
fn a_tensor_that_loses_its_trail_is_refused() {
    let expected = "became a `View`, an `Inline`";
    assert_refused(expected, |x| x.view().exp());
    assert_refused(expected, |x| x.sum(axis![0]).to_inline());
    assert_refused(expected, |x| inline![1.0, 2.0, 3.0, 4.0].broadcast_to(x.dims()).exp());
    let total = Variable::new(scalar(0.0));
    assert_refused(expected, |x| {
        total.assign_add(x.sum(..));
        total.read()
    });
}

#[test]
fn a_traced_tensor_cannot_be_a_constant_of_another_graph() {
    assert_refused("became a constant of a second trace", |x| {
        trace(&scalar(1.0), |y| x + y).unwrap();
        x.clone()
    });
}

#[test]
fn a_function_with_no_result_is_refused() {
    assert_refused("returns no tensor", |_| Vec::<Rows>::new());
}

#[test]
fn a_dim_or_a_tensor_that_outlives_its_trace_is_a_constant() {
    let mut kept = None;
    trace(&rows(3), |x| kept.insert((x.dims().0, x.exp())).1.clone()).unwrap();
    let (batch, old) = kept.unwrap();
    let graph = trace(&scalar(1.0), |y| y * batch.size() as f32 + &old).unwrap().to_string();
    assert!(graph.contains("mul(input, 3.0)") && graph.contains("[3, 4] = constant"), "{graph}");
}

#[test]
fn a_gradient_may_read_dims() {
    let (_, gradient) = value_and_grad(&rows(2), |x| {
        let (batch, _) = x.dims();
        (x.reshape(dims![batch, 2, 2]) / batch.size() as f32).sum(..)
    });
    assert_eq!(gradient.to_vec(), [0.5; 8]);
}
