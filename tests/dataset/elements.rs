use std::collections::{BTreeMap, HashMap};

use tensor_core::data::{Batched, Pad};
use tensor_core::prelude::*;
use tensor_core::storage::Fixed;
use tensor_core::{ByteString, Structure};

use crate::{all, refusal};

#[derive(Structure, Clone)]
struct Weight(#[structure(skip)] (), f32);

#[derive(Structure, Clone)]
pub struct Example {
    #[structure(rename = "ids")]
    tokens: Vec<i64>,
    name: String,
    weight: Weight,
}

#[derive(Structure)]
struct Table<X, const N: usize> {
    inputs: X,
    labels: [u8; N],
}

fn examples() -> Dataset<Example> {
    Dataset::range(1..3).map(|n| Example {
        tokens: (0..n).collect(),
        name: n.to_string(),
        weight: Weight((), n as f32),
    })
}

#[test]
fn a_batch_of_structs_keeps_the_field_names() {
    let batches = examples().padded_batch(2, Pad::zeros());
    let expected = "Example { ids: int64 (None, None), name: string (None,), \
                    weight: Weight { 1: float32 (None,) } }";
    assert_eq!(batches.element_spec().to_string(), expected);
    let batch: Batched<Example> = batches.first().unwrap();
    assert_eq!(batch.tokens, tensor![i64: [0, 0], [0, 1]]);
    assert_eq!(batch.name.to_vec(), ["1", "2"].map(ByteString::from));
    assert_eq!(batch.weight.0, tensor![1.0, 2.0]);
    assert_eq!(all(&batches.unbatch().batch(2)), [batch]);
    assert!(refusal(&examples().batch(2)).starts_with("part `ids`: "));
}

#[test]
fn a_struct_of_tensors_is_sliced_and_windowed_field_by_field() {
    let table = Table { inputs: tensor![[1.0, 2.0], [3.0, 4.0]], labels: [7, 8] };
    let rows = Dataset::from_tensor_slices(table);
    let last = rows.skip(1).first().unwrap();
    assert_eq!((last.inputs, last.labels.item()), (tensor![3.0, 4.0], 8));
    let window = rows.window(2).first().unwrap();
    assert_eq!(all(&window.labels), [scalar(7), scalar(8)]);
}

#[test]
fn maps_are_sliced_and_batched_by_key() {
    let columns = HashMap::from([("a", vec![1, 2]), ("b", vec![3, 4])]);
    let batches = Dataset::from_tensor_slices(columns).batch(2);
    assert_eq!(batches.to_string(), "<Dataset shapes: {..: (None,)}, types: {..: int32}>");
    assert_eq!(batches.first().unwrap()["b"], tensor![3, 4]);

    let unlike = Dataset::from_iter(["a", "b"].map(|key| BTreeMap::from([(key, 1)])));
    let expected = "the structures differ: one has the key `a` and another does not";
    assert_eq!(refusal(&unlike.batch(2)), expected);
}

#[test]
fn anything_that_converts_to_a_tensor_is_a_source() {
    struct Point(f32, f32);

    impl IntoTensor<f32> for Point {
        type Shape = shape![2];
        type Storage = Fixed;

        fn into_tensor(self) -> Inline<f32, shape![2]> {
            inline![self.0, self.1]
        }
    }

    assert_eq!(all(&Dataset::from_tensor_slices(Point(1.0, 2.0))), [scalar(1.0), scalar(2.0)]);
    assert_eq!(all(&Dataset::from_tensor_slices(vec![Point(1.0, 2.0)])), [tensor![1.0, 2.0]]);
    assert_eq!(all(&Dataset::from_tensor_slices(&[1, 2][..])), [scalar(1), scalar(2)]);
    assert_eq!(all(&Dataset::from_tensor_slices(vec![[1, 2]])), [tensor![1, 2]]);
    assert_eq!(all(&Dataset::from_tensor_slices(vec![0.5])), [scalar(0.5)]);
    for names in [
        Dataset::from_tensor_slices(vec!["a"]),
        Dataset::from_tensor_slices(["a"]),
        Dataset::from_tensor_slices(vec!["a".to_owned()]),
    ] {
        assert_eq!(all(&names), [scalar(ByteString::from("a"))]);
    }
}

#[test]
fn the_images_of_a_list_may_differ_in_size() {
    let images = [2_usize, 3].map(|side| Tensor::<u8, _>::zeros_of(dims![side, side, 3]));
    for dataset in [Dataset::from_tensor_slices(&images[..]), Dataset::from_tensor_slices(images)] {
        assert_eq!(dataset.element_spec().to_string(), "uint8 (None, None, 3)");
        assert_eq!(all(&dataset.map(|image| image.len())), [12, 27]);
    }
}

#[test]
fn ragged_tensors_are_sliced_into_rows_and_batched_from_them() {
    let rows = Dataset::from_tensor_slices(ragged![[1, 2], [], [3]]);
    assert_eq!(all(&rows.map(|row| row.to_vec())), [vec![1, 2], vec![], vec![3]]);

    let documents = Dataset::from_tensor_slices(ragged![[[1], [2, 3]], [[4]], [[5, 6]]]);
    let batches = documents.batch(2);
    assert_eq!(batches.element_spec().to_string(), "ragged int32 (None, None, None)");
    assert_eq!(batches.first().unwrap(), ragged![[[1], [2, 3]], [[4]]]);
    assert_eq!(all(&batches.unbatch()), all(&documents));
}

#[test]
fn sparse_tensors_are_sliced_and_batched_like_their_dense_forms() {
    let table = Sparse::from_entries([([2, 0], 7), ([0, 1], 5)], dims![3, 2]).unwrap();
    let rows = Dataset::from_tensor_slices(table);
    assert_eq!(rows.batch(2).element_spec().to_string(), "sparse int32 (None, 2)");
    let dense = all(&rows.batch(2).map(|batch| batch.to_dense().to_vec()));
    assert_eq!(dense, [vec![0, 5, 0, 0], vec![7, 0]]);
}
