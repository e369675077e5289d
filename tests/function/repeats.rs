//! Work that is repeated in different groups: where it is shared, and where it must not be.

use std::cell::Cell;
use std::ops::Mul;

use tensor_core::prelude::*;
use tensor_core::{VALID, trace};
use tensor_workspace::allocations::{count, live_bytes, peak_of};

use crate::{assert_close, both, sample};

type Matrix = Tensor<f32, shape![None, 40]>;
type Square = Tensor<f32, shape![40, 40]>;
type Images = Tensor<f32, shape![2, 9, 9, 3]>;
type Features = Tensor<f32, shape![2, 7, 7, 8]>;

fn matrix(seed: u64) -> Matrix {
    let rows = 30;
    sample(seed, dims![rows, 40])
}

fn square(seed: u64) -> Square {
    sample(seed, dims![40, 40]) * 0.2
}

/// A call that the macro does not know.
fn opaque<X>(x: X) -> X {
    x
}

both! {
    fn two_activations(x: &Matrix, w: &Square) -> (Matrix, Matrix) {
        let p = x.matmul(w).relu();
        let q = x.matmul(w).tanh();
        (p, q)
    }

    fn around_a_macro(x: &Matrix, w: &Square) -> (Matrix, Matrix) {
        let p = x.matmul(w).relu();
        println!("{x:.1}");
        let q = x.matmul(w).tanh();
        (p, q + x.matmul(w))
    }

    fn one_stored_operand(x: &Matrix, u: &Square) -> (Matrix, Matrix) {
        let (s, v) = (0.5, u.transpose());
        let q = (x * s).exp().matmul(u);
        let k = (x * s).exp().matmul(v);
        (q, k)
    }

    fn nested(x: &Matrix, w: &Square) -> (Matrix, Matrix) {
        let n = 4;
        let first = opaque((x / n as f32).matmul(w).relu());
        (first - opaque((x / n as f32).matmul(w).relu()) * 2.0, (x / n as f32).matmul(w).tanh())
    }

    fn in_each_turn(x: &Matrix, w: &Square) -> (Matrix, Matrix) {
        let (mut p, mut q) = (x.clone(), x.clone());
        for _ in 0..3 {
            let h = p + q;
            p = h.matmul(w).relu();
            q = h.matmul(w).tanh();
        }
        (p, q)
    }

    fn one_group(x: &Matrix, w: &Square) -> Matrix {
        let p = x.matmul(w).relu();
        let q = x.matmul(w).tanh();
        p * q
    }

    fn cheap(x: &Matrix, y: &Matrix) -> (Matrix, Matrix) {
        ((x * y).relu(), (x * y).tanh())
    }

    fn same_twice(x: &Matrix, y: &Matrix) -> (Matrix, Matrix) {
        ((x * y).tanh(), (x * y).tanh())
    }

    fn convolved(x: &Images, filter: &Tensor<f32, shape![3, 3, 3, 8]>) -> (Features, Features) {
        (x.conv2d(filter, VALID).relu(), x.conv2d(filter, VALID).tanh())
    }
}

/// How often `operation` is in the trace of `work`.
fn runs<S: Shape, R: Shape>(
    operation: &str,
    x: &Tensor<f32, S>,
    work: impl Fn(&Tensor<f32, S>) -> (Tensor<f32, R>, Tensor<f32, R>),
) -> usize {
    trace(x, work).unwrap().to_string().matches(&format!("= {operation}(")).count()
}

/// Checks how often the fused and the eager form run an operation, and that their values agree.
macro_rules! assert_runs {
    ($operation:literal, $counts:expr, $name:ident($x:expr, $w:expr)) => {
        let (got, want) = ($name::fused($x, $w), $name::eager($x, $w));
        assert_close(&got.0, &want.0);
        assert_close(&got.1, &want.1);
        let forms = [$name::fused, $name::eager];
        assert_eq!(forms.map(|form| runs($operation, $x, |x| form(x, $w))), $counts);
    };
}

#[test]
fn a_product_that_several_groups_follow_runs_once() {
    let (x, w) = (matrix(1), square(2));
    assert_runs!("matmul", [1, 2], two_activations(&x, &w));
    assert_runs!("matmul", [1, 3], around_a_macro(&x, &w));
    assert_runs!("matmul", [1, 3], nested(&x, &w));
    assert_runs!("matmul", [3, 6], in_each_turn(&x, &w));
    let (images, filter) = (sample(3, dims![2, 9, 9, 3]), sample(4, dims![3, 3, 3, 8]));
    assert_runs!("conv2d", [1, 2], convolved(&images, &filter));
}

#[test]
fn a_value_that_is_stored_twice_is_computed_once() {
    let (x, y, u) = (matrix(1), matrix(2), square(3));
    assert_runs!("exp", [1, 2], one_stored_operand(&x, &u));
    assert_eq!(count(|| one_stored_operand::fused(&x, &u)).1, 3);
    let ((mut first, second), allocations) = count(|| same_twice::fused(&x, &y));
    assert_eq!((allocations, count(|| same_twice::eager(&x, &y)).1), (1, 4));
    first += 1.0;
    assert_close(&second, &(&x * &y).tanh());
    assert_close(&first, &(second + 1.0));
}

#[test]
fn the_last_user_of_a_shared_value_takes_its_buffer() {
    let (x, w) = (matrix(1), square(2));
    assert_eq!([(); 2].map(|()| count(|| two_activations::fused(&x, &w)).1)[1], 2);
}

#[test]
fn repeats_that_fuse_are_not_stored() {
    let (x, y, w) = (matrix(1), matrix(2), square(3));
    assert_close(&one_group::fused(&x, &w), &one_group::eager(&x, &w));
    assert_eq!(count(|| one_group::fused(&x, &w)).1, 1);
    assert_runs!("mul", [2, 2], cheap(&x, &y));
}

struct Gate<T: Float, const N: usize> {
    weight: Tensor<T, shape![40, N]>,
}

impl<T: Float, const N: usize> Gate<T, N> {
    #[function]
    fn halves<Batch: Dim>(
        &self,
        x: Tensor<T, shape![Batch, 40]>,
    ) -> (Tensor<T, shape![Batch, N]>, Tensor<T, shape![Batch, N]>) {
        let half = T::from_f64(0.5);
        let open = (x * half).matmul(self.weight).sigmoid();
        (open, (x * half).matmul(self.weight).tanh())
    }
}

#[test]
fn generic_code_shares_a_product_of_its_fields() {
    let (x, gate) = (matrix(1), Gate { weight: square(2) });
    assert_eq!(runs("matmul", &x, |x| gate.halves(x.clone())), 1);
    assert_close(&gate.halves(x.clone()).1, &(x * 0.5).matmul(&gate.weight).tanh());
}

#[test]
fn the_gradient_of_a_shared_value_is_the_sum_over_its_users() {
    let (x, w) = (matrix(1), square(2));
    let [fused, eager] = [nested::fused, nested::eager].map(|form| {
        let loss = |w: &Square| {
            let (p, q) = form(&x, w);
            (p + q).sum(..)
        };
        value_and_grad(&w, loss).1
    });
    assert_close(&fused, &eager);
}

#[function]
fn longest(x: &Matrix) -> [Matrix; 2] {
    [
        x.abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs(),
        x.abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs()
            .abs(),
    ]
}

#[test]
fn the_longest_group_can_be_shared() {
    let x = matrix(1);
    assert_eq!(count(|| longest(&x)), ([x.abs(), x.abs()], 1));
}

/// Each result is `x`, times 1 before the change and 2 after it, times the identity.
#[function]
fn around_changes(x: &Matrix, mut own: Square, lent: &mut Square) -> Vec<[Matrix; 2]> {
    let mut pairs = Vec::new();

    let variable = Variable::new(own.clone());
    let before = x.matmul(&variable);
    variable.assign_add(&own);
    pairs.push([before, x.matmul(&variable)]);

    let before = x.matmul(&*lent).abs() * x.sign();
    let shadowed = own.clone();
    let first = x.matmul(&shadowed);
    let shadowed = shadowed * 2.0;
    pairs.push([first, x.matmul(&shadowed)]);

    let exclusive = lent;
    let first = exclusive.matmul(x.transpose()).transpose();
    *exclusive *= 2.0;
    pairs.push([before, x.matmul(&*exclusive)]);
    pairs.push([first, exclusive.matmul(x.transpose()).transpose()]);

    let before = x.matmul(&own);
    own *= 2.0;
    pairs.push([before, x.matmul(&own)]);

    let mut scale = 1.0;
    let before = opaque(x * scale);
    scale += 1.0;
    pairs.push([before, opaque(x * scale)]);
    pairs
}

#[function]
fn through_a_mutable_reference(x: &mut Matrix, w: &Square) -> [Matrix; 2] {
    let before = x.matmul(w);
    *x *= 2.0;
    [before, x.matmul(w)]
}

macro_rules! doubled {
    ($name:ident) => {
        let $name = &($name * 2.0);
    };
}

#[function]
fn shadowed_by_a_macro(x: &Matrix, w: &Square) -> [Matrix; 2] {
    let before = x.matmul(w);
    doubled!(w);
    [before, x.matmul(w)]
}

struct Weights {
    plain: Square,
    variable: Variable<f32, shape![40, 40]>,
}

impl Weights {
    #[function]
    #[allow(clippy::needless_arbitrary_self_type, reason = "the spelling is the test")]
    fn plain(self: &mut Self, x: &Matrix) -> [Matrix; 2] {
        let before = x.matmul(self.plain);
        self.plain *= 2.0;
        [before, x.matmul(self.plain)]
    }

    #[function]
    fn variable(&self, x: &Matrix) -> [Matrix; 2] {
        let before = x.matmul(self.variable);
        self.variable.assign_add(self.variable.read());
        [before, x.matmul(self.variable)]
    }
}

#[test]
fn an_operand_that_changes_in_between_is_read_again() {
    let (x, identity) = (matrix(1), Square::eye());
    let mut weights =
        Weights { plain: identity.clone(), variable: Variable::new(identity.clone()) };
    let mut pairs = around_changes(&x, identity.clone(), &mut identity.clone());
    pairs.extend([
        through_a_mutable_reference(&mut x.clone(), &identity),
        shadowed_by_a_macro(&x, &identity),
        weights.plain(&x),
        weights.variable(&x),
    ]);
    for [before, after] in pairs {
        assert_close(&before, &x);
        assert_close(&after, &(&x * 2.0));
    }
}

/// Counts the operations on it.
struct Meter(Cell<u32>);

/// It is not `Clone`, and it borrows.
struct Reading<'a>(u32, &'a Meter);

impl Meter {
    fn matmul(&self, _: &Matrix) -> Reading<'_> {
        Reading(self.0.replace(self.0.get() + 1), self)
    }
}

impl Mul<&Matrix> for &Meter {
    type Output = u32;

    fn mul(self, x: &Matrix) -> u32 {
        self.matmul(x).0
    }
}

thread_local! {
    static DRAWS: Cell<f32> = const { Cell::new(0.0) };
}

/// A method of plain numbers that has one of our names.
trait Draw {
    fn maximum(self, _: &Matrix) -> f32;
}

impl Draw for u8 {
    fn maximum(self, _: &Matrix) -> f32 {
        DRAWS.replace(DRAWS.get() + 1.0)
    }
}

#[function]
fn metered(meter: &Meter, x: &Matrix, seed: u8) -> ([u32; 4], [f32; 2], [usize; 2]) {
    let (first, second) = (meter.matmul(x), meter.matmul(x));
    let i = 1;
    let plain = (opaque(i * 2), opaque(i * 2));
    let counts = [first.0, second.0, meter * x, second.1 * x];
    (counts, [seed.maximum(x), seed.maximum(x)], [plain.0, plain.1])
}

#[test]
fn other_types_run_wherever_they_are_written() {
    assert_eq!(metered(&Meter(Cell::new(0)), &matrix(1), 7), ([0, 1, 2, 3], [0.0, 1.0], [2, 2]));
}

both! {
    fn in_branches(x: &Matrix, w: &Square, path: u8) -> Option<(Matrix, Matrix)> {
        if path == 0 {
            return Some((x.matmul(w).relu(), x.clone()));
        }
        let mut p = if path == 1 { x.matmul(w).abs() } else { x.clone() };
        for _ in 2..path {
            p += x.matmul(w);
        }
        let q = x.matmul(w).tanh();
        path.checked_sub(2)?;
        Some((p - x.matmul(w), q))
    }
}

#[test]
fn branches_and_loops_compute_their_own() {
    let (x, w) = (matrix(1), square(2));
    for (path, products) in [(0, 1), (2, 1), (4, 3)] {
        let fused = |x: &Matrix| in_branches::fused(x, &w, path).unwrap();
        let (got, want) = (fused(&x), in_branches::eager(&x, &w, path).unwrap());
        assert_close(&got.0, &want.0);
        assert_close(&got.1, &want.1);
        assert_eq!(runs("matmul", &x, fused), products);
    }
}

#[test]
fn an_early_return_frees_what_was_kept() {
    let (x, w) = (matrix(1), square(2));
    for _ in 0..2 {
        assert!(peak_of(|| in_branches::fused(&x, &w, 1)).0.is_none());
    }
    assert_eq!(live_bytes(), 0);
}
