use tensor_core::prelude::*;
use tensor_core::{ErrorKind, SliceItem};

fn digits() -> Tensor<i32, shape![10]> {
    tensor![0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
}

/// Each row is a slice of `digits()`, and what Python gives. Comparing checks the static size too.
macro_rules! as_python {
    ($([$($slice:tt)*] => $len:literal $expected:expr;)*) => {$(
        let sliced: Tensor<i32, shape![$len]> = digits().slice(s![$($slice)*]);
        let expected: [i32; $len] = $expected;
        assert_eq!(sliced.to_vec(), expected);
        let open: Tensor<i32, shape![None]> = digits().into_shape::<shape![None]>().slice(s![$($slice)*]);
        assert_eq!(open.to_vec(), expected);
    )*};
}

#[test]
fn literal_ranges_have_pythons_elements_and_static_sizes() {
    const ZERO: usize = 0;
    const THREE: usize = 3;
    as_python! {
        [7:] => 3 [7, 8, 9];
        [:-8] => 2 [0, 1];
        [1:8:3] => 3 [1, 4, 7];
        [6:3] => 0 [];
        [6:3:-1] => 3 [6, 5, 4];
        [-97:2] => 2 [0, 1];
        [97:-97:-4] => 3 [9, 5, 1];
        [-97::-1] => 0 [];
        [-10::-1] => 1 [0];
        [6:-1:-1] => 0 [];
        [::-97] => 1 [9];
        [8:10007] => 2 [8, 9];
        [-THREE:] => 3 [7, 8, 9];
        [-ZERO:{ THREE - 1 }] => 2 [0, 1];
        [2:-ZERO:-1] => 2 [2, 1];
    }
}

#[test]
fn run_time_ranges_agree_with_a_walk() {
    let bounds = || (-7..8).map(Some).chain([None, Some(isize::MIN), Some(isize::MAX)]);
    for size in 0..5_isize {
        let x = digits().narrow(0, size as usize, axis![0]);
        for (start, stop) in bounds().flat_map(|start| bounds().map(move |stop| (start, stop))) {
            for step in [isize::MIN, -3, -1, 1, 2, isize::MAX] {
                let (low, high) = if step > 0 { (0, size) } else { (-1, size - 1) };
                let place = |at: isize| if at < 0 { at + size } else { at }.clamp(low, high);
                let mut at = start.map_or(if step > 0 { low } else { high }, place);
                let end = stop.map_or(if step > 0 { high } else { low }, place);
                let mut expected = Vec::new();
                while if step > 0 { at < end } else { at > end } {
                    expected.push(at as i32);
                    at = at.saturating_add(step);
                }
                assert_eq!(x.slice(&[SliceItem::Range { start, stop, step }]).to_vec(), expected);
            }
        }
    }
}

#[test]
fn indices_ellipsis_and_new_axes_place_the_dims() {
    let x = tensor![[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]];
    let a: Tensor<i32, shape![1, 2, 2, 1]> = x.slice(s![None, ..., 1:, -1, None]);
    assert_eq!(a.to_vec(), [3, 5, 9, 11]);
    let (i, k) = (1, 2);
    let b: Tensor<i32, shape![None, 2]> = x.slice(s![i, i - 1::k]);
    assert_eq!(b.slice(s![:i, ::-1]).reshape(dims![-1]), tensor![7, 6]);
    assert_eq!(x.transpose().into_shape::<AnyShape>().slice(s![1, -1]), tensor![5, 11]);
    assert_eq!(scalar(3).slice(s![..., None]), tensor![3]);
}

#[test]
fn generic_named_and_large_dims_survive() {
    fn tail<B: Dim>(x: &Tensor<i32, shape![type B, 3]>) -> Tensor<i32, shape![type B, 2]> {
        x.slice(s![::-1, 1:])
    }
    fn first<B: Dim, D: Dim>(
        x: &Tensor<i32, shape![type B, type D]>,
    ) -> Tensor<i32, shape![type D]> {
        x.slice(s![0])
    }
    let x = tensor![[1, 2, 3], [4, 5, 6]];
    assert_eq!(first(&tail(&x)), tensor![5, 6]);

    dim!(Seq);
    let seq = Seq::new(1);
    let rows: Tensor<i32, shape![Seq, 3]> = x.slice(s![:seq]);
    let same: Tensor<i32, shape![Seq, 3]> = x.narrow(0, seq, axis![0]);
    assert_eq!(rows, same);
    let error = x.try_slice(s![:(Seq::new(3))]).unwrap_err();
    assert_eq!(error.to_string(), "slice: cannot take the first 3 along axis 0 of shape [2, 3]");

    let large = Tensor::<u8, shape![10007]>::ones();
    assert_eq!(large.slice(s![-1]).item(), 1);
    assert_eq!(large.slice_as::<shape![10006]>(s![1:]).len(), 10006);
}

#[test]
fn a_slice_borrows_its_source() {
    static TABLE: Inline<i32, shape![2, 3]> = inline![[1, 2, 3], [4, 5, 6]];
    let row: tensor_core::InlineView<'static, i32, shape![3]> = TABLE.slice(s![1]);
    assert!(std::ptr::eq(&row[0], &TABLE[[1, 0]]));
    let x = Tensor::<f32, shape![8, 64]>::zeros();
    assert!(std::ptr::eq(&x.slice(s![2:, ::-2])[[0, 0]], &x[[2, 63]]));
}

#[test]
fn run_time_mistakes_name_their_cause() {
    let x = tensor![[1, 2], [3, 4]].into_shape::<AnyShape>();
    let error = x.try_slice(s![..., -3]).unwrap_err();
    assert_eq!(error.to_string(), "slice: index -3 is out of range for axis 1 of shape [2, 2]");
    assert_eq!(x.try_slice(s![0, 0, 0]).unwrap_err().kind(), ErrorKind::Index);
    let step = 0;
    assert_eq!(x.try_slice(s![::step]).unwrap_err().kind(), ErrorKind::Value);
    assert_eq!(x.try_slice(&[SliceItem::Ellipsis; 2]).unwrap_err().kind(), ErrorKind::Value);
    assert_eq!(x.try_slice_as::<shape![2]>(s![:]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(x.try_narrow(usize::MAX, 2, axis![0]).unwrap_err().kind(), ErrorKind::Index);
}

#[test]
fn assigning_to_a_slice_changes_no_other_tensor() {
    let rows = 20;
    let original = Tensor::<i32, shape![None, 3]>::zeros_of(dims![rows, 3]);
    let mut x = original.slice(s![::-10]);
    x.assign_slice(s![:, ::-2], [1, 2]);
    x.assign_slice(s![-1, 1], 7);
    assert!(x.try_assign_slice(s![0], vec![1, 2]).is_err());
    assert_eq!(x, tensor![[2, 0, 1], [2, 7, 1]]);
    assert_eq!(original.sum(..).item(), 0);

    let mut small = inline![[1, 2], [3, 4]];
    small.assign_slice(s![:, 0], small.slice(s![0]).to_inline());
    assert_eq!(small, inline![[1, 2], [2, 4]]);
}

#[test]
fn a_slice_worked_out_by_the_compiler_equals_that_of_an_open_shape() {
    let whole = Tensor::<i32, shape![5, 4, 3]>::counting(0, 1);
    let x = whole.transpose().reverse(axis![1]);
    let open = x.clone().into_shape::<AnyShape>();
    macro_rules! check {
        ($([$($entry:tt)*])*) => {$(
            let (known, planned) = (x.slice(s![$($entry)*]), open.slice(s![$($entry)*]));
            assert_eq!((known.shape(), known.to_vec()), (planned.shape(), planned.to_vec()));
        )*};
    }
    check!([1:] [-1, ::-2] [None, ..., 1::3, None] [::2, ..., -2] [..., 1, 4:0:-3] [2:2, 9:] [0, 0, 0]);
}
