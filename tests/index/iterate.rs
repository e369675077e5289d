use tensor_core::prelude::*;
use tensor_core::{ErrorKind, map_fn, par_map_fn, try_map_fn, try_par_map_fn};

#[test]
fn elements_and_axes_go_in_row_major_order() {
    let mut x = tensor![[1, 2, 3], [4, 5, 6]].transpose();
    assert_eq!(x.iter().copied().collect::<Vec<_>>(), [1, 4, 2, 5, 3, 6]);
    assert_eq!(x.map(|n| f64::from(n) / 2.0).to_vec(), [0.5, 2.0, 1.0, 2.5, 1.5, 3.0]);
    assert_eq!(x.axis_iter(axis![-1]).next_back(), Some(tensor![4, 5, 6]));
    x.iter_mut().zip(0..).for_each(|(element, i)| *element *= i);
    assert_eq!(x, tensor![[0, 4], [4, 15], [12, 30]]);
}

#[test]
fn map_fn_takes_a_function_or_a_closure() {
    fn scale(row: Tensor<i32, shape![4]>) -> Tensor<i32, shape![4]> {
        row * [1, 2, 2, 1]
    }
    let x = tensor![[1, 2, 2, 1], [2, 1, 3, 4], [4, 3, 1, 1]];
    assert_eq!(map_fn(&x, scale), tensor![[1, 4, 4, 1], [2, 2, 6, 4], [4, 6, 2, 1]]);
    let by: Tensor<f32, shape![None]> = vec![1.0, 0.5, 0.0].into();
    let pairs: Tensor<f32, shape![3, 2]> =
        map_fn((&by, &x), |(by, row)| row.slice(s![:2]).cast::<f32>() * by);
    assert_eq!(pairs, tensor![[1.0, 2.0], [1.0, 0.5], [0.0, 0.0]]);
}

#[test]
fn the_parallel_form_keeps_the_order() {
    let squares = par_map_fn(&Tensor::range(0..500), |n| n.square());
    assert!(squares.iter().copied().eq((0..500).map(|n| n * n)));
}

#[test]
fn map_fn_checks_run_time_sizes() {
    let (two, none) = (Tensor::range(0..2), Tensor::range(0..0));
    let error = try_map_fn((&two, &none), |(a, b)| a + b).unwrap_err();
    assert_eq!(
        error.to_string(),
        "map_fn: the first axes have sizes 2 and 0, which must be the same"
    );
    assert!(try_map_fn(&two, |n| Tensor::range(0..n.item())).is_err());
    assert_eq!(map_fn(&none, |n| n + [1, 2]).shape(), [0, 2]);
}

#[test]
fn map_fn_refuses_more_empty_rows_than_memory_can_list() {
    let rows = 1 << (usize::BITS - 5);
    let x = Tensor::<f32, _>::zeros_of(dims![rows, 0]);
    assert_eq!(try_map_fn(&x, |row| row).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(try_par_map_fn(&x, |row| row).unwrap_err().kind(), ErrorKind::Limit);
}
