//! Slices, which a group reads where they lie.

use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

use crate::{assert_close, both, sample};

type Grid = Tensor<f32, shape![None, None]>;
type Volume = Tensor<f32, shape![None, None, None]>;
type Line = Tensor<f32, shape![None]>;

both! {
    fn laplacian(u: &Grid) -> Grid {
        u.slice(s![:-2, 1:-1]) + u.slice(s![2:, 1:-1]) + u.slice(s![1:-1, :-2]) + u.slice(s![1:-1, 2:])
            - u.slice(s![1:-1, 1:-1]) * 4.0
    }

    fn relaxed(u: Grid, rate: f32) -> Grid {
        let mut u = u;
        for _ in 0..3 {
            let across = u.slice(s![1:-1, :-2]) + u.slice(s![1:-1, 2:]);
            u.assign_slice(s![1:-1, 1:-1], (across + u.slice(s![2:, 1:-1])) * rate);
        }
        u.slice(s![::-1]) * 2.0 - u
    }

    fn layers(v: &Volume, at: usize) -> Volume {
        let scaled = v.slice(s![1:, 1:]) * 2.0;
        let first = v.slice(s![at, at + 1:, ::-1]);
        let centred = scaled - v.slice(s![:-1, :-1, 0, None]) * first;
        centred - (v.slice(s![:-1, 1:]) * centred).mean(axis![-1].keep())
    }

    fn moving(x: &Line, at: usize) -> Line {
        let mut at = at;
        x.slice(s![at:at + 2]) * 2.0 + x.slice(s![at]) + { at += 1; 0.5 } + x.slice(s![at:at + 2])
    }

    fn unused(x: &Line, at: usize) -> Line {
        let _part = x.slice(s![at]);
        x * 2.0 + 1.0
    }

    fn in_place(x: &Inline<i32, shape![100]>) -> Inline<i32, shape![98]> {
        x.slice(s![:-2]) - x.slice(s![1:-1]) * 2 + x.slice(s![2:])
    }
}

#[test]
fn a_stencil_is_one_pass_at_any_size() {
    for (rows, len) in [(3, 3), (4, 49), (5, 50), (30, 51), (4, 300), (3, 1030)] {
        let plain: Grid = sample(1, dims![rows, len]);
        for u in [sample(1, dims![len, rows]).transpose(), plain.slice(s![::-1]), plain] {
            let (got, allocations) = count(|| laplacian::fused(&u));
            let want = Grid::from_fn_of(dims![rows - 2, len - 2], |at| {
                let [i, j] = [at[0] + 1, at[1] + 1];
                u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]] - u[[i, j]] * 4.0
            });
            assert_eq!((&got, allocations, laplacian::eager(&u)), (&want, 1, want.clone()));
            assert_close(&relaxed::fused(u.clone(), 0.3), &relaxed::eager(u, 0.3));
        }
    }
}

#[test]
fn slices_of_any_form_join_lets_and_reductions() {
    for [depth, rows, len] in [[2, 2, 8], [3, 4, 40], [3, 3, 270]] {
        let v: Volume = sample(2, dims![depth, rows, len]);
        let (got, allocations) = count(|| layers::fused(&v, 0));
        assert_close(&got, &layers::eager(&v, 0));
        assert_eq!(allocations, 1);
    }
    let squares = Inline::<i32, shape![100]>::from_fn(|at| (at[0] * at[0]) as i32);
    assert_eq!(count(|| in_place::fused(&squares)), (Inline::<i32, shape![98]>::full(2), 0));
    assert_eq!(in_place::eager(&squares), Inline::<i32, shape![98]>::full(2));
}

#[test]
fn a_slice_is_taken_where_it_is_written() {
    let x = Line::from(vec![1.0, 10.0, 100.0]);
    assert_eq!(moving::fused(&x, 0).to_vec(), [13.5, 121.5]);
    assert_eq!(moving::eager(&x, 0).to_vec(), [13.5, 121.5]);
    for body in [unused::fused, unused::eager] {
        assert_eq!(body(&x, 2).to_vec(), [3.0, 21.0, 201.0]);
        assert!(std::panic::catch_unwind(|| body(&x, 3)).is_err());
    }
}

#[test]
fn another_crates_slices_run_as_written() {
    use ndarray::{Array1, array, s};

    #[function]
    fn doubled(x: &Array1<f32>, part: std::ops::Range<usize>, at: usize) -> Array1<f32> {
        &x.slice(s![part]) * 2.0 + x.slice(s![at])
    }
    assert_eq!(doubled(&array![1.0, 2.0, 3.0], 1..3, 0), array![5.0, 7.0]);
}
