use tensor_core::ErrorKind;
use tensor_core::prelude::*;

fn deep() -> Ragged<i32, shape![3, None, None]> {
    ragged![[[1, 2], [3]], [], [[4], [], [5, 6, 7]]]
}

// The expected values are TensorFlow's.
#[test]
fn any_set_of_axes_can_be_reduced() {
    let x = deep();
    assert_eq!(x.sum(axis![0]), ragged![[5, 2], [3], [5, 6, 7]]);
    assert_eq!(x.sum(axis![1]), ragged![[4, 2], [], [9, 6, 7]]);
    assert_eq!(x.sum(axis![0, 1]), tensor![13, 8, 7]);
    assert_eq!(x.sum(axis![1, 2]), tensor![6, 0, 22]);
    assert_eq!(x.sum(axis![0, 2]), tensor![7, 3, 18]);
    assert_eq!(x.mean(axis![0, 2]), tensor![f64: 7.0 / 3.0, 3, 6]);
    assert_eq!(x.sum(axis![0].keep()), ragged![[[5, 2], [3], [5, 6, 7]]]);
    assert_eq!(x.sum(axis![1].keep()), ragged![[[4, 2]], [[]], [[9, 6, 7]]]);
    assert_eq!(x.sum(axis![2].keep()), ragged![[[3], [3]], [], [[4], [0], [18]]]);
    assert_eq!(x.sum(axis![0, 2].keep()), ragged![[[7], [3], [18]]]);
    assert_eq!(x.sum(axis![..].keep()), tensor![[[28]]]);
}

#[test]
fn static_inner_axes_stay_dense() {
    let points = tensor![[1.0, 10.0], [2.0, 20.0], [4.0, 40.0]];
    let x: Ragged<f32, shape![2, None, 2]> = Ragged::from_row_lengths(&points, [2, 1]).unwrap();
    let flat: Tensor<f32, shape![None, 2]> = x.flat_values();
    assert_eq!(flat, points);
    let pooled: Tensor<f32, shape![2, 2]> = x.mean(axis![1]);
    assert_eq!(pooled, tensor![[1.5, 15.0], [4.0, 40.0]]);
    assert_eq!(x.sum(axis![-1]), ragged![[11.0, 22.0], [44.0]]);
    assert_eq!(x.max(axis![1, 2]), tensor![20.0, 40.0]);
    assert_eq!(x.lengths_along(axis![2]), ragged![i64: [2, 2], [2]]);
    assert_eq!((&x * tensor![1.0, 0.0]).sum(..).item(), 7.0);
    assert_eq!(x.to_dense_of(0.0, dims![1, 3, 1]), tensor![[[1.0], [2.0], [0.0]]]);
}

#[test]
fn a_static_axis_keeps_its_size_with_no_rows() {
    let none = Tensor::<tensor_core::ByteString, shape![0, 2]>::zeros().unicode_decode();
    assert_eq!(none.to_dense().shape(), [0, 2, 0]);
    assert_eq!(none.sum(axis![0, 2]), tensor![0, 0]);
}

#[test]
fn a_million_tenths_sum_accurately_along_either_axis() {
    let tenths = Tensor::<f32, _>::full_of(0.1, dims![1_000_000]);
    let one_row = Ragged::from_row_lengths(&tenths, [1_000_000]).unwrap();
    assert!((one_row.sum(axis![1]).item() - 1e5).abs() < 1.0);
    let one_column = Ragged::from_row_lengths(&tenths, vec![1; 1_000_000]).unwrap();
    assert!((one_column.sum(axis![0]).item() - 1e5).abs() < 1.0);
}

#[test]
fn each_row_is_sliced_by_its_own_length() {
    let x = deep();
    assert_eq!(x.slice(s![::-1, -1:, 1:]), ragged![[[6, 7]], [], [[]]]);
    assert_eq!(x.slice(s![2, 2, -1]).item(), 7);
    assert_eq!(x.slice(s![0, ..., None]), ragged![[[1], [2]], [[3]]]);
    assert_eq!(x.slice(s![None, 0]), ragged![[[1, 2], [3]]]);
    assert_eq!(x.row(2), ragged![[4], [], [5, 6, 7]]);
    assert_eq!(
        x.try_slice(s![:, 0]).unwrap_err().to_string(),
        "slice: index 0 is out of range for axis 1, where row 1 has length 0"
    );
    assert!(x.try_row(3).is_err());
}

#[test]
fn an_operand_is_stretched_along_its_axes_of_size_one() {
    let x = deep();
    assert_eq!(&x + &x, 2 * &x);
    let per_row = tensor![[[10]], [[20]], [[30]]];
    assert_eq!(&x + per_row, ragged![[[11, 12], [13]], [], [[34], [], [35, 36, 37]]]);
    assert_eq!(&x - x.min(axis![2].keep()), ragged![[[0, 1], [0]], [], [[0], [], [0, 1, 2]]]);
    assert_eq!(ragged![[1, 2], [3, 4]] * tensor![1, 10], ragged![[1, 20], [3, 40]]);
    let error = ragged![[1, 2], [3]].try_add(tensor![1, 10]).unwrap_err().to_string();
    assert!(
        error.starts_with("add: cannot combine a ragged tensor of shape [2, None] with shape [2]")
    );
}

#[test]
fn a_dense_tensor_on_the_left_stays_the_first_operand() {
    #[function]
    fn shortfall(
        goal: &Tensor<f32, shape![3, 1]>,
        x: &Ragged<f32, shape![3, None]>,
    ) -> Ragged<f32, shape![3, None]> {
        goal * 2.0 - x
    }
    let (x, per_row) = (ragged![[1.0, 4.0], [], [5.0]], tensor![[8.0], [9.0], [10.0]]);
    assert_eq!(&per_row - &x, ragged![[7.0, 4.0], [], [5.0]]);
    assert_eq!(shortfall(&per_row, &x), ragged![[15.0, 12.0], [], [15.0]]);
    assert_eq!(per_row / x, ragged![[8.0, 2.0], [], [2.0]]);
    assert_eq!(inline![u8: 1, 2] * ragged![u8: [3, 4], [5, 6]], ragged![u8: [3, 8], [5, 12]]);
}

#[test]
fn an_assigning_operator_leaves_clones_as_they_were() {
    let before = ragged![[1.0, 2.0], [3.0]];
    let mut x = before.clone();
    x *= &before;
    x -= tensor![[1.0], [3.0]];
    x += 2.0;
    x /= 2.0;
    assert_eq!((x, before), (ragged![[1.0, 2.5], [4.0]], ragged![[1.0, 2.0], [3.0]]));
}

#[test]
fn padding_is_undone_on_every_ragged_axis() {
    assert_eq!(Ragged::from_padded(deep().to_dense_or(-1), -1).unwrap(), deep());
    let pairs = Ragged::from_padded([[[1, 0], [0, 0]], [[0, 0], [0, 2]]], 0).unwrap();
    assert_eq!(pairs.flat_values(), tensor![[1, 0], [0, 0], [0, 2]]);
    assert!(Ragged::from_prefixes([[1, 2]], [3]).is_err());
}

#[test]
fn splits_that_do_not_cut_the_values_are_refused() {
    let message =
        |splits: &[i64]| Ragged::from_row_splits(vec![1, 2, 3], splits).unwrap_err().to_string();
    assert_eq!(message(&[]), "from_row_splits: the splits must start with 0");
    assert_eq!(message(&[0, 2, 1, 3]), "from_row_splits: row 1 runs from 2 back to 1");
    assert_eq!(message(&[0, 2]), "from_row_splits: the rows need 2 values, but got 3");
    assert!(Ragged::from_row_lengths(vec![1], [2, -1]).is_err());
    assert!(Ragged::from_row_lengths(vec![1], [i64::MAX, i64::MAX, 3]).is_err());
    assert!(deep().try_into_shape::<shape![3, None, 2]>().is_err());
}

// The expected text is TensorFlow's.
#[test]
fn printing_wraps_summarises_and_stacks_equal_rows() {
    let rows = |count: i32| (0..count).map(|i| vec![i; i as usize % 3]).collect::<Ragged<_, _>>();
    assert_eq!(
        rows(30).to_string(),
        "<RaggedTensor [[], [1], [2, 2], [], [4], [5, 5], [], [7], [8, 8], [], [10], [11, 11], [],\n \
         [13], [14, 14], [], [16], [17, 17], [], [19], [20, 20], [], [22],\n \
         [23, 23], [], [25], [26, 26], [], [28], [29, 29]]>"
    );
    assert_eq!(
        rows(1300).to_string(),
        "<RaggedTensor [[], [1], [2, 2], ..., [1297], [1298, 1298], []]>"
    );
    assert_eq!(ragged![[10, 2], [3, 4]].to_string(), "<RaggedTensor [[10, 2],\n [3, 4]]>");
    assert_eq!(ragged![i32: [], []].to_string(), "<RaggedTensor [[], []]>");
    assert_eq!(
        ragged![[[1, 20], [3, 4]], [[5, 6]]].to_string(),
        "<RaggedTensor [[[1, 20],\n  [3, 4]] , [[5, 6]]]>"
    );
    let floats = ragged![[1.5, 2.0, 1e-7], []];
    assert_eq!(floats.to_string(), "<RaggedTensor [[1.5, 2.0, 1e-07], []]>");
    assert_eq!(format!("{:.2}", ragged![[1.0], []]), "<RaggedTensor [[1.00], []]>");
}

#[test]
fn a_vector_of_open_rank_has_no_row_lengths() {
    let x = ragged![[1, 2], [3]].into_shape::<AnyShape>();
    assert_eq!(x.try_row_lengths().unwrap(), tensor![i64: 2, 1]);
    assert_eq!(x.row(0).try_row_lengths().unwrap_err().kind(), ErrorKind::Axis);
}

#[test]
fn empty_values_of_huge_sizes_give_errors_and_take_no_memory() {
    let empty = |sizes: [usize; 3]| Tensor::<i32, AnyShape>::zeros_of(&sizes[..]);
    let hollow = empty([1, 1 << 60, 0]);
    assert_eq!(Ragged::from_padded(&hollow, 0).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(Ragged::from_prefixes(&hollow, [1]).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(Ragged::from_row_lengths(&hollow, [1]).unwrap_err().kind(), ErrorKind::Limit);

    let wide = Ragged::from_row_lengths(empty([0, 1 << 30, 1 << 30]), [0]).unwrap();
    assert_eq!(wide.to_string(), "<RaggedTensor [[]]>");
    assert_eq!(*wide.sum(axis![0]).bounding_shape(), [0, 1 << 30, 1 << 30]);
    assert_eq!(wide.try_sum(axis![1]).unwrap_err().kind(), ErrorKind::Limit);
}
