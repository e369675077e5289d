use tensor_core::prelude::*;
use tensor_core::try_value_and_grad;

type Vector = Tensor<f32, shape![3]>;
type Loss = Tensor<f32, shape![]>;

fn gradient(loss: fn(&Vector) -> Loss) -> tensor_core::Result<Vector> {
    try_value_and_grad(&tensor![1.0, 2.0, 3.0], loss).map(|(_, gradient)| gradient)
}

fn rows(x: &Vector) -> Ragged<f32, shape![2, None]> {
    Ragged::from_row_lengths(x, [2, 1]).unwrap()
}

fn entries(x: &Vector) -> Sparse<f32, shape![2, 2]> {
    Sparse::new([[0, 0], [0, 1], [1, 1]], x, dims![2, 2]).unwrap()
}

#[test]
fn a_gradient_passes_through_math_on_the_values() {
    assert_eq!(gradient(|x| (rows(x) * rows(x)).sum(..)).unwrap(), tensor![2.0, 4.0, 6.0]);
    assert_eq!(gradient(|x| rows(x).row(0).sum(..)).unwrap(), tensor![1.0, 1.0, 0.0]);
    assert_eq!(gradient(|x| (entries(x) * 5.0).values().sum(..)).unwrap(), tensor![5.0, 5.0, 5.0]);
}

#[test]
fn a_gradient_reaches_each_value_as_often_as_it_is_used() {
    let uses: [(fn(&Vector) -> Loss, [f32; 3]); 14] = [
        (|x| rows(x).sum(axis![1]).sum(..), [1.0; 3]),
        (|x| (x.reshape(dims![3, 1]) * ragged![[1.0, 1.0], [], [5.0]]).sum(..), [2.0, 0.0, 5.0]),
        (|x| rows(x).to_dense().sum(..), [1.0; 3]),
        (|x| rows(x).slice(s![:, 0]).sum(..), [1.0, 0.0, 1.0]),
        (|x| Sparse::from_dense(x).values().sum(..), [1.0; 3]),
        (|x| entries(x).to_dense().sum(..), [1.0; 3]),
        (|x| entries(x).transpose().values().sum(..), [1.0; 3]),
        (|x| (entries(x) + entries(x)).values().sum(..), [2.0; 3]),
        (|x| (entries(x) * 3.0 - entries(x)).values().sum(..), [2.0; 3]),
        (|x| (entries(x) + tensor![[5.0; 2]; 2]).sum(..), [1.0; 3]),
        (|x| (Sparse::from_dense([1.0, 0.0, 1.0]) - x).sum(..), [-1.0; 3]),
        (|x| entries(x).sum(..), [1.0; 3]),
        (|x| entries(x).matmul([1.0, 1.0]).sum(..), [1.0; 3]),
        (|x| Sparse::from_dense([[1.0, 0.0, 1.0]]).matmul(x).sum(..), [1.0, 0.0, 1.0]),
    ];
    for (step, (loss, expected)) in uses.into_iter().enumerate() {
        assert_eq!(gradient(loss).unwrap().to_vec(), expected, "step {step}");
    }
}
