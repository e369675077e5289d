use tensor_core::prelude::*;
use tensor_workspace::allocations::{count, peak_of};

#[test]
fn a_mutable_slice_changes_its_tensor_and_no_clone() {
    let mut u = Tensor::<f64, shape![4, 5]>::zeros();
    let (before, v) = (u.clone(), tensor![f64: [1, 2, 3], [4, 5, 6]]);
    let mut inner = u.slice_mut(s![1:-1, 1:-1]);
    inner += &v;
    inner *= [1.0, 1.0, 10.0];
    inner.slice_mut(s![::-1, 0]).assign([7.0, 8.0]);
    assert_eq!(u.slice(s![1:3]), tensor![f64: [0, 8, 2, 30, 0], [0, 7, 5, 60, 0]]);
    assert_eq!((u.sum(..).item(), before.sum(..).item()), (112.0, 0.0));
}

#[test]
fn the_callers_buffer_is_written_with_no_allocation() {
    let mut buffer = [8.0_f32; 6];
    let ((), allocations) = count(|| {
        let mut view = ViewMut::new(&mut buffer, dims![2, 3]).unwrap();
        view /= inline![[2.0], [4.0]];
        view -= 1.0;
        view[[1, 2]] = view[[0, 0]] * 2.0;
    });
    assert_eq!((buffer, allocations), ([3.0, 3.0, 3.0, 1.0, 1.0, 6.0], 0));
    assert!(ViewMut::new(&mut buffer, dims![2, 2]).is_err());
}

#[test]
fn a_value_that_does_not_fit_is_an_error_that_changes_nothing() {
    let (mut u, row) = (tensor![[1, 2], [3, 4]], 2);
    assert!(u.slice_mut(s![0]).try_assign(vec![1, 2, 3]).is_err());
    assert!(u.slice_mut(s![0]).try_add_assign(vec![1, 2, 3]).is_err());
    assert!(u.try_slice_mut(s![row]).is_err());
    assert_eq!(u, tensor![[1, 2], [3, 4]]);
}

#[test]
#[should_panic = "there is no element [0, 2] in shape [2, 2]"]
fn an_index_outside_a_view_panics_even_inside_its_tensor() {
    inline![[1, 2, 3], [4, 5, 6]].slice_mut(s![:, :2])[[0, 2]] = 0;
}

#[test]
fn a_slice_whose_items_belie_its_type_gives_no_view() {
    use tensor_core::__private::slice::{Then, Whole};
    use tensor_core::{SliceItem, shape::Slice};

    let short = Slice::new([SliceItem::First(1)], [Default::default()], Then(Whole::<1>, ()));
    let error = inline![1, 2, 3].try_slice_mut(short).unwrap_err();
    assert!(error.to_string().contains("expected shape [3], but found [1]"), "{error}");
}

#[test]
fn the_rows_of_any_slice_are_those_that_it_reads() {
    let ranges = [-1, 0, 1, 3].map(|start| [-2, -1, 1, 3].map(|step| (start, step)));
    let mut u = Tensor::<i32, shape![4, 3]>::from_fn(|[i, j]| (i * 3 + j) as i32);
    for &(top, down) in ranges.as_flattened() {
        for &(left, step) in ranges.as_flattened() {
            let expected = u.slice(s![top::down, left::step]).to_vec();
            let mut part = u.slice_mut(s![top::down, left::step]);
            let rows: Vec<_> = part.rows_mut().collect();
            assert_eq!(Vec::from_iter(rows.iter().flat_map(|row| row.view().to_vec())), expected);
        }
    }
}

#[test]
fn copying_a_row_to_the_next_does_not_copy_the_matrix() {
    let mut u = Tensor::<f32, shape![512, 512]>::zeros();
    u.slice_mut(s![0]).assign(3.0);
    let ((), bytes) = peak_of(|| (0..511).for_each(|i| u.assign_slice(s![i + 1], u.slice(s![i]))));
    assert_eq!((u[[511, 511]], u.min(..).item()), (3.0, 3.0));
    assert!(bytes < 3 * 512 * 4, "{bytes}");
}

#[test]
fn an_element_of_a_strided_tensor_is_written_alone() {
    let mut spread = tensor![[1; 30]].broadcast_to(dims![2, 30]);
    let mut rest = Tensor::<i32, shape![3, 30]>::ones().slice(s![1:]);
    (spread[[1, 0]], rest[[0, 0]]) = (5, 5);
    assert_eq!((spread[[0, 0]], spread[[1, 0]], rest[[0, 0]], rest.sum(..).item()), (1, 5, 5, 64));
}
