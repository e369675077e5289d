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
fn a_step_with_no_derivative_is_an_error_and_never_a_zero() {
    let losses: [fn(&Vector) -> Loss; 10] = [
        |x| rows(x).sum(axis![1]).sum(..),
        |x| rows(x).to_dense().sum(..),
        |x| rows(x).slice(s![:, 0]).sum(..),
        |x| Sparse::from_dense(x).values().sum(..),
        |x| entries(x).to_dense().sum(..),
        |x| entries(x).transpose().values().sum(..),
        |x| (entries(x) + entries(x)).values().sum(..),
        |x| entries(x).sum(..),
        |x| entries(x).matmul([1.0, 1.0]).sum(..),
        |x| Sparse::from_dense([[1.0, 0.0, 1.0]]).matmul(x).sum(..),
    ];
    for (step, loss) in losses.into_iter().enumerate() {
        let message = gradient(loss).unwrap_err().to_string();
        assert!(message.contains("ragged") || message.contains("sparse"), "{step}: {message}");
    }
}
