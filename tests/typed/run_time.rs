use std::panic;
use std::sync::Mutex;

use tensor_core::prelude::*;

dim!(Batch);

fn rows(rows: usize) -> Tensor<f32, shape![None, 3]> {
    Tensor::ones_of(dims![rows, 3])
}

#[test]
fn a_wrong_count_names_both_counts() {
    for count in [5, 7] {
        let error =
            Tensor::<f32, shape![2, 3]>::from_vec(vec![0.0; count], dims![2, 3]).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("from_vec: shape [2, 3] needs 6 values, but got {count}")
        );
    }
}

#[test]
fn a_none_mismatch_panics_at_the_callers_line_with_the_try_forms_message() {
    static SEEN: Mutex<Vec<(String, u32)>> = Mutex::new(Vec::new());
    let message = "add: cannot broadcast shapes [2, 3] and [4, 3]";
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.payload_as_str() {
        Some(text) if text == message => {
            SEEN.lock().unwrap().extend(info.location().map(|at| (at.file().to_owned(), at.line())))
        }
        _ => previous(info),
    }));
    let (result, line) = (panic::catch_unwind(|| rows(2) + rows(4)), line!());
    assert!(result.is_err());
    assert_eq!(*SEEN.lock().unwrap(), [(file!().to_owned(), line)]);
    assert_eq!(rows(2).try_add(rows(4)).unwrap_err().to_string(), message);
}

#[test]
fn a_named_dim_is_never_stretched() {
    let batch = |size| Tensor::<f32, _>::ones_of(dims![Batch::new(size)]);
    assert!(
        batch(1)
            .try_add(batch(4))
            .unwrap_err()
            .to_string()
            .contains("a named dim is never stretched")
    );
    assert_eq!((batch(4) + vec![1.0]).to_vec(), [2.0; 4]);
}

#[test]
fn an_assignment_that_would_grow_leaves_its_target_alone() {
    let mut x = rows(1);
    let error = x.try_add_assign(rows(4)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "add_assign: cannot broadcast shape [4, 3] into a target of shape [1, 3]"
    );
    assert_eq!(x, rows(1));
}

#[test]
fn errors_name_the_operation_and_the_shapes() {
    let message = |error: tensor_core::Error| error.to_string();
    assert_eq!(
        message(rows(2).try_matmul(rows(4)).unwrap_err()),
        "matmul: cannot multiply shapes [2, 3] and [4, 3]: the inner sizes 3 and 4 differ"
    );
    assert_eq!(
        message(rows(2).try_into_shape::<shape![3, None]>().unwrap_err()),
        "try_into_shape: expected shape [3, None], but found [2, 3]"
    );
    assert_eq!(
        message(rows(2).try_sum(axis![1 + 1]).unwrap_err()),
        "sum: axis 2 is out of range for shape [2, 3]"
    );
    assert_eq!(
        message(rows(0).try_argmax(axis![0]).unwrap_err()),
        "argmax: axis 0 of shape [0, 3] is empty"
    );
}

#[test]
fn sizes_whose_product_overflows_are_refused_even_if_one_is_zero() {
    let (huge, none) = (usize::MAX / 2, 0);
    assert!(Tensor::<u8, _>::try_full_of(0, dims![huge, huge]).is_err());
    assert!(Tensor::<u8, _>::from_vec(vec![], dims![huge, none, huge]).is_err());
}

#[test]
fn an_untyped_closure_reshapes_and_searches_a_shape_with_a_none_axis() {
    let x: Tensor<i32, shape![None, 2]> = tensor![[1, 2], [9, 0]].into_shape();
    let largest = |w| x.matmul(w).reshape(dims![-1]).argmax(axis![0]);
    // The product is [[1, 4], [9, 18]].
    assert_eq!(largest(tensor![[1, 2], [0, 1]]).item(), 3);
}

#[test]
fn run_time_sizes_split_an_axis_of_any_generic_size() {
    fn cut<const N: usize>(x: &Tensor<i32, shape![N]>, at: usize) -> Tensor<i32, shape![None]> {
        x.split_sizes(dims![at, -1], axis![0]).1
    }
    assert_eq!(cut(&tensor![1, 2, 3], 1), tensor![2, 3]);
}
