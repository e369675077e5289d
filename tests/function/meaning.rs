use std::cell::RefCell;
use std::ops::{Add, Mul};
use std::panic::catch_unwind;

use tensor_core::prelude::*;

use crate::sample;

type Vector = Tensor<f32, shape![None]>;

fn ones(len: usize) -> Vector {
    Tensor::ones_of(dims![len])
}

struct Counter(f32);

impl Counter {
    fn exp(&mut self) -> f32 {
        self.0 += 1.0;
        self.0
    }
}

#[function]
fn draws(x: &Vector, counter: &mut Counter, items: &mut impl Iterator<Item = f32>) -> Vector {
    let _skipped = counter.exp();
    let mut copy = Counter(10.0);
    x * counter.exp() * counter.exp() + items.next().unwrap() + (copy.exp() - copy.exp())
}

#[test]
fn methods_that_share_our_names_and_iterators_run_on_every_call() {
    let (mut counter, mut items) = (Counter(0.0), [100.0, 200.0].into_iter());
    assert_eq!(draws(&ones(99), &mut counter, &mut items)[98], 2.0 * 3.0 + 100.0 - 1.0);
    assert_eq!(draws(&ones(99), &mut counter, &mut items)[98], 5.0 * 6.0 + 200.0 - 1.0);
}

#[function]
fn plain_rust(words: &[&str], base: u64) -> (String, usize, u64, f32) {
    let (mut text, mut count) = (String::new(), 0);
    for word in words {
        text = text + word + " ";
        count = count * 2 + word.len();
    }
    let half = 2.5_f32;
    (text, count, base * 2 + 3_000_000_000, half.round() * -half.abs())
}

#[test]
fn arithmetic_on_other_types_is_rusts_own() {
    assert_eq!(plain_rust(&["a", "bcd"], 1), ("a bcd ".to_owned(), 5, 3_000_000_002, -7.5));
}

#[function]
fn rounded_by(x: &Vector, half: f32) -> Vector {
    x * half.round() + x
}

#[test]
fn a_plain_numbers_method_keeps_its_own_meaning() {
    assert_eq!(rounded_by(&ones(99), 2.5)[0], 4.0);
}

/// Logs its operations and its drop. It is not `Clone`.
struct Loud<'a>(&'static str, &'a RefCell<String>);

macro_rules! loud {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator<i32> for Loud<'_> {
            type Output = Self;

            fn $method(self, _: i32) -> Self {
                self.1.borrow_mut().push_str(stringify!($method));
                self
            }
        }
    )*};
}

loud!(Add add, Mul mul);

impl Drop for Loud<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push_str(self.0);
    }
}

#[function]
fn noisy(log: &RefCell<String>) {
    let note = |text: &str| {
        log.borrow_mut().push_str(text);
        1
    };
    let (a, b) = (Loud("<a>", log), Loud("<b>", log));
    let _unused = a * 2 + 1;
    let _late = b * note("1") + note("2");
    note("3");
}

#[test]
fn effects_and_drops_keep_their_order() {
    let log = RefCell::default();
    noisy(&log);
    assert_eq!(*log.borrow(), "muladd1mul2add3<b><a>");
}

#[function]
fn around_a_write(v: &Variable<f32, shape![None]>, x: &Vector) -> Vector {
    let before = x * v + 1.0;
    v.assign_add(10.0);
    before + (x * v + 1.0) * 100.0
}

#[test]
fn a_variable_is_read_where_it_is_written() {
    assert_eq!(around_a_write(&Variable::new(ones(99)), &ones(99))[0], 2.0 + 1200.0);
}

#[function]
fn bumped(mut x: Inline<f32, shape![2]>) -> Inline<f32, shape![2]> {
    let bump = |x: &mut Inline<f32, shape![2]>| {
        *x += 10.0;
        1.0
    };
    x + bump(&mut x) * 2.0 + x
}

#[test]
fn an_operand_is_read_before_a_later_one_changes_it() {
    assert_eq!(bumped(inline![1.0, 2.0]), inline![14.0, 16.0]);
}

#[function]
fn with_dead_sum(a: &Vector, b: &Vector) -> Vector {
    let _unused = (a + b).exp();
    a * 2.0 + 1.0
}

#[function]
fn halves(x: &Tensor<i32, shape![100]>, divisor: i32) -> Tensor<i32, shape![100]> {
    x.floor_div(divisor) + 1
}

#[test]
fn run_time_errors_are_those_of_the_eager_form() {
    let message = |panic: Box<dyn std::any::Any + Send>| *panic.downcast::<String>().unwrap();
    let dead = catch_unwind(|| with_dead_sum(&ones(100), &ones(3)));
    assert_eq!(message(dead.unwrap_err()), "add: cannot broadcast shapes [100] and [3]");
    let zero = catch_unwind(|| halves(&Tensor::ones(), 0));
    assert_eq!(message(zero.unwrap_err()), "floor_div: an integer divisor is zero");
}

#[function]
fn checked(x: Vector, text: &str) -> Result<Vector, std::num::ParseFloatError> {
    let y = x * x + 1.0;
    if text.is_empty() {
        return Ok(y - x * x);
    }
    Ok((y + text.parse::<f32>()?) * y)
}

#[test]
fn early_returns_and_question_marks_work() {
    let len = 99;
    assert!(
        checked(sample(1, dims![len]), "").unwrap().to_vec().iter().all(|y| (y - 1.0).abs() < 1e-6)
    );
    assert_eq!(checked(ones(99), "3").unwrap()[0], 10.0);
    assert!(checked(ones(99), "three").is_err());
}

#[function]
fn configured(x: Vector) -> Vector {
    #[cfg(test)]
    let y = x * 2.0;
    #[cfg(not(test))]
    let y = x * 3.0;
    let z = y * y + 1.0;
    #[cfg(not(test))]
    let z = ones(1);
    z * 2.0 + 1.0
}

#[test]
fn a_let_that_cfg_removes_shadows_nothing() {
    assert_eq!(configured(ones(99))[0], 11.0);
}

macro_rules! with_a_second_x {
    ($first:ident) => {
        #[function]
        fn two_xs($first: &Vector, x: &Vector) -> [Vector; 3] {
            [$first * 2.0 + x, $first * 3.0, x * 3.0]
        }
    };
}

with_a_second_x!(x);

#[test]
fn names_that_only_hygiene_tells_apart_stay_apart() {
    assert_eq!(two_xs(&ones(99), &(ones(99) * 10.0)).map(|x| x[0]), [12.0, 3.0, 30.0]);
}
