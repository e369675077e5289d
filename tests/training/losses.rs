use tensor_core::prelude::*;
use tensor_core::{ErrorKind, nn};

use crate::assert_close;

#[test]
fn the_cross_entropies_agree_with_their_definition() {
    // Logits of ln 1, ln 3 give probabilities of a quarter and three quarters.
    let logits = tensor![f64: [1.0, 3.0], [3.0, 1.0]].ln();
    let expected = [-(0.75f64.ln() + 0.25f64.ln()) / 2.0];
    assert_close(&nn::sparse_cross_entropy(&logits, &tensor![1, 1]), &expected, 1e-12);
    let ones = tensor![f64: [0.0, 1.0], [0.0, 1.0]];
    assert_close(&nn::cross_entropy(&logits, &ones), &expected, 1e-12);
    let odds = tensor![f64: 3.0, 3.0].ln();
    assert_close(&nn::binary_cross_entropy(&odds, &tensor![f64: 1.0, 0.0]), &expected, 1e-12);
}

#[test]
fn a_masked_class_adds_nothing_to_the_loss_or_its_gradient() {
    let (loss, gradient) = value_and_grad(&tensor![[0.0, f32::NEG_INFINITY]], |logits| {
        nn::cross_entropy(logits, &tensor![[1.0, 0.0]])
    });
    assert_eq!((loss.item(), gradient), (0.0, tensor![[0.0, 0.0]]));
}

#[test]
fn run_time_sizes_never_broadcast() {
    let column = Tensor::<f32, AnyShape>::zeros_of([3, 1]);
    let error = nn::try_mean_squared_error(&column, &vec![0.0; 3].into_tensor()).unwrap_err();
    let expected =
        "mean_squared_error: predictions of shape [3, 1] and targets of shape [3] differ";
    assert!(error.to_string().starts_with(expected), "{error}");

    let (logits, one) = (Tensor::<f32, shape![3, 2]>::zeros(), vec![0].into_tensor());
    assert_eq!(nn::try_sparse_cross_entropy(&logits, &one).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(nn::try_accuracy(&logits, &one).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn a_label_that_is_no_class_is_named() {
    for label in [-1, 2] {
        let error = nn::try_sparse_cross_entropy(&tensor![[0.0, 0.0]], &tensor![label]);
        let expected = format!("cross_entropy: the label {label} is not one of the 2 classes");
        assert_eq!(error.unwrap_err().to_string(), expected);
    }
}

/// Few classes have a kernel of their own, and so has the sum over few rows.
#[test]
fn equal_logits_have_the_same_loss_and_gradient_at_any_size() {
    for (rows, classes) in [(3, 32), (3, 33), (128, 128), (129, 5), (5, 129)] {
        let logits = Tensor::<f64, AnyShape>::zeros_of([rows, classes]);
        let labels = Tensor::<u8, AnyShape>::zeros_of([rows]);
        let (loss, gradient) =
            value_and_grad(&Tensor::<f64, AnyShape>::zeros_of([classes]), |bias| {
                nn::sparse_cross_entropy(&(&logits + bias), &labels)
            });
        let mut expected = vec![1.0 / classes as f64; classes];
        expected[0] -= 1.0;
        assert_close(&loss, &[(classes as f64).ln()], 1e-12);
        assert_close(&gradient, &expected, 1e-12);
    }
}

#[test]
fn a_traced_loss_never_broadcasts() {
    let ones = |len: usize| Tensor::<f32, shape![None]>::ones_of(dims![len]);
    let graph =
        tensor_core::trace(&(ones(2), ones(2)), |(x, y)| nn::mean_squared_error(x, y)).unwrap();
    let run = |x, y| graph.run([("input_0", ones(x)), ("input_1", ones(y) * 3.0)]);
    assert_eq!(run(3, 3).unwrap()["output"], scalar(4.0_f32).into());
    assert!(run(1, 3).is_err() && run(3, 1).is_err());
}
