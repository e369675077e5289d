//! What needs no allocator.

use core::fmt::{self, Display, Write};

use tensor_core::prelude::*;
use tensor_core::{ErrorKind, VALID};

/// What is still expected to be written.
struct Expected(&'static str);

impl Write for Expected {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.strip_prefix(text).ok_or(fmt::Error)?;
        Ok(())
    }
}

#[track_caller]
fn assert_prints(value: impl Display, text: &'static str) {
    let mut rest = Expected(text);
    assert!(write!(rest, "{value}").is_ok() && rest.0.is_empty(), "{value}\nis not\n{text}");
}

static A: Inline<i32, shape![2, 3]> = inline![[1, 2, 3], [4, 5, 6]];

/// Its result is too large to be inlined, so it runs as one fused loop.
#[function]
fn shifted(
    x: &Inline<f32, shape![8, 16]>,
    row: &Inline<f32, shape![16]>,
) -> Inline<f32, shape![8, 16]> {
    (x * 2.0 - row).relu()
}

#[function]
fn shares(x: &Inline<f32, shape![8, 16]>) -> Inline<f32, shape![8, 16]> {
    let squares = x * x;
    squares / squares.sum(axis![-1].keep())
}

#[function]
fn dense(
    x: &Inline<f32, shape![8, 16]>,
    w: &Inline<f32, shape![16, 16]>,
) -> Inline<f32, shape![8, 16]> {
    (x.matmul(w) - 100.0).relu()
}

#[function]
fn gated(
    x: &Inline<f32, shape![8, 16]>,
    w: &Inline<f32, shape![16, 16]>,
) -> [Inline<f32, shape![8, 16]>; 2] {
    [(x.matmul(w) - 100.0).relu(), x.matmul(w) * 2.0]
}

tests! {
    fn tensors_print_through_core_fmt() {
        assert_prints(A.transpose(), "Tensor(\n[[1 4]\n [2 5]\n [3 6]], shape=(3, 2), dtype=int32)");
        assert_prints(inline![0.5, -1.25], "Tensor([ 0.5  -1.25], shape=(2,), dtype=float32)");
    }

    fn errors_name_their_cause() {
        let error = View::<i32, shape![2, 2]>::new(&[1, 2, 3], dims![2, 2]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Shape);
        assert_prints(error, "View::new: shape [2, 2] needs 4 values, but got 3");
        let error = inline![[1.0, 2.0], [2.0, 4.0]].try_inverse().unwrap_err();
        assert_prints(error, "inverse: the matrix is singular");
    }

    fn functions_fuse() {
        let x = Inline::<f32, shape![8, 16]>::from_fn(|[i, j]| (16 * i + j) as f32);
        let row = Inline::<f32, shape![16]>::from_fn(|[j]| (10 * j) as f32);
        let (shifted, shares, dense) = (shifted(&x, &row), shares(&x), dense(&x, &Inline::eye()));
        assert_eq!(gated(&x, &Inline::eye()), [dense, x * 2.0]);
        for (i, j) in [(0, 1), (3, 7), (7, 15)] {
            let value = x[[i, j]];
            let total: f32 = (0..16).map(|k| x[[i, k]] * x[[i, k]]).sum();
            assert_eq!(shifted[[i, j]], (2.0 * value - row[j]).max(0.0));
            assert_eq!(shares[[i, j]], value * value / total);
            assert_eq!(dense[[i, j]], (value - 100.0).max(0.0));
        }
    }

    fn float_math_comes_from_libm() {
        use core::f32::consts::{E, FRAC_PI_6, LN_2, SQRT_2};
        assert!(inline![2.0].sqrt().all_close([SQRT_2], 1e-6, 0.0));
        assert!(inline![1.0].exp().all_close([E], 1e-6, 0.0));
        assert!(inline![f32: FRAC_PI_6].sin().all_close([0.5], 1e-6, 0.0));
        assert!(inline![f32: 0.0, LN_2].softmax(axis![0]).all_close([1.0 / 3.0, 2.0 / 3.0], 1e-6, 0.0));
    }

    fn shapes_change() {
        assert_eq!(A.reshape(dims![3, -1]), inline![[1, 2], [3, 4], [5, 6]]);
        assert_eq!(A.slice(s![::-1, 1:]), inline![[5, 6], [2, 3]]);
        assert_eq!(concat((&A, &A), axis![1]), inline![[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]);
        assert_eq!(stack([inline![1, 2], inline![3, 4]]), inline![[1, 2], [3, 4]]);
        assert_eq!(A.gather(inline![2, 0], axis![1]), inline![[3, 1], [6, 4]]);
    }

    fn axes_reduce() {
        assert_eq!(A.sum(axis![0]), inline![5, 7, 9]);
        assert_eq!(A.argmax(axis![1]), inline![i64: 2, 2]);
        assert_eq!(A - A.max(axis![-1].keep()), inline![[-2, -1, 0], [-2, -1, 0]]);
    }

    fn images_convolve() {
        let image = Inline::<f32, shape![1, 3, 3, 1]>::counting(1.0, 1.0);
        let sums = image.conv2d(Inline::<f32, shape![2, 2, 1, 1]>::ones(), VALID);
        assert_eq!(sums, inline![[[[12.0], [16.0]], [[24.0], [28.0]]]]);
    }

    fn a_view_of_any_length_computes_into_the_callers_buffer() {
        let samples = [1, 2, 3, 4, 5, 6];
        let rows = samples.len() / 2;
        let view = View::new(&samples, dims![rows, 2]).unwrap();
        let mut buffer = [0; 4];
        view.transpose().matmul(&view).write_to(&mut buffer).unwrap();
        assert_eq!(buffer, [35, 44, 44, 56]);
    }
}
