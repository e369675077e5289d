//! A gradient that cannot be made is an error that says why, and never a silent zero.

use tensor_core::prelude::*;
use tensor_core::{Complex, ErrorKind, custom_gradient};

type Pair = Tensor<f32, shape![2]>;

#[track_caller]
fn assert_refused(function: impl FnOnce(&Pair) -> Tensor<f32, shape![]>, reason: &str) {
    let error = try_value_and_grad(&tensor![1.5, 2.5], function).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Record);
    assert!(error.to_string().contains(reason), "{error}");
}

#[test]
fn an_operation_with_no_gradient_is_named_even_beside_a_path_that_has_one() {
    assert_refused(|x| (x.floor() + x).sum(..), "floor has no gradient");
    assert_refused(|x| (x.floor_div(2.0) + x).sum(..), "floor_div has no gradient");
    assert_refused(|x| x.argmax(axis![0]).cast::<f32>() + x.sum(..), "argmax has no gradient");
    assert_refused(
        |x| ((x.cast::<i32>() * 2).cast::<f32>() + x).sum(..),
        "a cast from float32 to int32 has no gradient",
    );
    assert_refused(
        |x| x.cast::<Complex<f32>>().prod(..).abs(),
        "prod of complex numbers has no gradient",
    );
    let overwritten = |x: &Pair| {
        let mut y = x * 2.0;
        y[0] = 0.0;
        y.sum(..)
    };
    assert_refused(overwritten, "another write to an element");
}

#[test]
fn such_an_operation_is_allowed_off_the_path_or_after_stop_gradient() {
    let (_, dx) = value_and_grad(&tensor![1.5, 2.5], |x| {
        let _unused = x.ceil();
        (x.stop_gradient().floor() * x + x.stop_gradient().view()).sum(..)
    });
    assert_eq!(dx, tensor![1.0, 2.0]);
}

#[test]
fn a_loss_that_reaches_no_parameter_is_refused() {
    let captured = tensor![1.0, 2.0];
    assert_refused(|_| captured.sum(..), "reaches no parameter; compute it from the function's");
    assert_refused(|x| x.stop_gradient().sum(..), "reaches no parameter");
    assert_refused(|x| x.greater(2.0).cast::<f32>().sum(..), "reaches no parameter");
    assert_refused(|x| scalar(x.sum(..).item()), "read into plain Rust");
}

#[test]
fn a_storage_that_carries_no_trail_is_refused() {
    assert_refused(|x| (x + x.view()).sum(..), "became a `View` or an `Inline`");
    let error = try_value_and_grad(&(inline![1.0], tensor![2.0]), |(a, b)| (b * a).sum(..));
    assert!(error.unwrap_err().to_string().contains("`Inline`"));
}

#[test]
fn a_read_into_plain_rust_is_named_even_beside_a_path_that_has_a_gradient() {
    let reads: [(&str, fn(&Pair) -> f32); 8] = [
        ("indexing", |x| x[0]),
        ("`get`", |x| *x.get(0).unwrap()),
        ("`item`", |x| x.max(..).item()),
        ("`iter`", |x| x.iter().sum()),
        ("`iter`", |x| (&(x * 2.0)).into_iter().sum()),
        ("`to_vec`", |x| x.to_vec()[1]),
        ("`as_slice`", |x| x.as_slice().unwrap()[1]),
        ("`write_to`", |x| {
            let mut buffer = [0.0; 2];
            x.write_to(&mut buffer).map(|()| buffer[0]).unwrap()
        }),
    ];
    for (name, read) in reads {
        assert_refused(|x| x.sum(..) + read(x), &format!("read into plain Rust by {name}"));
        assert_refused(|x| x.sum(..) + read(x), "`stop_gradient()`");
        let (_, dx) = value_and_grad(&tensor![1.5, 2.5], |x| x.sum(..) + read(&x.stop_gradient()));
        assert_eq!(dx, tensor![1.0, 1.0]);
    }
}

#[test]
fn printing_comparing_and_reading_an_index_are_free() {
    let (_, dx) = value_and_grad(&tensor![1.5, 2.5], |x| {
        assert!(format!("{x} {x:?}").contains("2.5") && *x == tensor![1.5, 2.5]);
        assert!(x.greater(2.0).any(..).item() && x.len() == 2);
        x.gather(x.argmax(axis![0]).item(), axis![0]).square()
    });
    assert_eq!(dx, tensor![0.0, 5.0]);
}

#[test]
fn a_custom_gradient_cannot_capture_a_tracked_tensor_or_change_a_shape() {
    assert_refused(|x| custom_gradient(x, |own| (own * x, |g| g)).sum(..), "captures");

    let open = vec![1.0f32, 2.0].into_tensor();
    let error = try_value_and_grad(&open, |x| {
        custom_gradient(x, |x| (x.sum(..), |_| vec![0.0; 3].into_tensor()))
    });
    let expected = "custom_gradient: input 0 has shape [2], but its gradient has shape [3]";
    assert_eq!(error.unwrap_err().to_string(), expected);
}

#[test]
fn the_functions_own_error_is_passed_on() {
    let (x, other) = (vec![1.0f32, 2.0].into_tensor(), vec![0.0; 3]);
    let error = try_value_and_grad(&x, |x| Ok(x.try_add(&other)?.sum(..))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Shape);
}
