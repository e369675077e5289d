use std::collections::{BTreeMap, BTreeSet, HashSet};

use tensor_core::prelude::*;
use tensor_core::{Structure, to_shape};

#[derive(Structure)]
struct Inputs {
    x: Tensor<f32, shape![10, 15]>,
    y: (Tensor<i32, shape![None]>, Inline<u8, shape![5, 3]>),
}

#[test]
fn a_batch_axis_and_inexact_sizes_apply_to_every_tensor() {
    let y = (vec![0; 4].into_tensor(), Inline::zeros());
    let shapes = to_shape(&Inputs { x: Tensor::zeros(), y });
    assert_eq!(shapes.to_string(), "Inputs { x: (10, 15), y: ((4,), (5, 3)) }");
    assert_eq!(shapes.exact_shape(true), shapes);
    assert_eq!(shapes.add_batch()["x"].to_string(), "(None, 10, 15)");
    assert_eq!(shapes.add_batch()["y"][1].to_string(), "(None, 5, 3)");
    assert_eq!(shapes.exact_shape(false)["x"].to_string(), "(None, None)");
    assert_eq!(shapes.exact_shape(false).add_batch()["x"].to_string(), "(None, None, None)");
}

#[test]
fn every_container_keeps_its_form() {
    let map = BTreeMap::from([("b", vec![Variable::new([1, 2])]), ("a", vec![])]);
    let sets = (BTreeSet::from([1, 2]), HashSet::from([[1], [2]]));
    let whole = (map, sets, [Some(1.5), None], ("text",));
    let expected = "({a: [], b: [(2,)]}, ({()}, {[()]}), [(), None], ((),))";
    assert_eq!(to_shape(&whole).to_string(), expected);
}

#[test]
fn a_ragged_axis_has_no_size_and_a_sparse_tensor_has_its_dense_shape() {
    let sparse = Sparse::from_entries([([0, 1], 5)], dims![3, 4]).unwrap();
    assert_eq!(to_shape(&(ragged![[1, 2], [3]], sparse)).to_string(), "((2, None), (3, 4))");
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarrays_and_their_views_have_shapes() {
    let array = ndarray::Array2::<f32>::zeros((2, 3));
    assert_eq!(to_shape(&(array.t(), [&array])).to_string(), "((3, 2), [(2, 3)])");
}
