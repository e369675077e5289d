use std::vec::Vec;

use num_complex::Complex;

use super::*;
use crate::functions::{Cast, Exp, Less, Ln, Neg, Sin, Sub, Tanh};
use crate::testing::{Operand, Rng, collect};

/// Random sizes, then one case large enough to be split.
fn cases(rng: &mut Rng) -> Vec<Vec<usize>> {
    (0..150).map(|case| rng.sizes(case % 5, 2000)).chain([std::vec![531, 1001]]).collect()
}

#[test]
fn unary_applies_to_each_element_of_any_layout() {
    let rng = &mut Rng::new(3);
    for sizes in cases(rng) {
        let x = Operand::random(rng, &sizes, |rng| rng.bits() as i16);
        let values = x.to_vec();
        for isa in Isa::available() {
            let cast = collect(values.len(), |out| unary::<_, Cast<f32>>(isa, out, x.strided()));
            assert!(cast.into_iter().eq(values.iter().map(|&x| f32::from(x))));
            let mut negated = values.clone();
            unary_in_place::<_, Neg>(isa, &mut negated);
            assert!(collect(values.len(), |out| unary::<_, Neg>(isa, out, x.strided())) == negated);
            assert!(negated.into_iter().eq(values.iter().map(|x| x.wrapping_neg())));
        }
    }
}

#[test]
fn every_instruction_set_keeps_the_functions_accurate() {
    fn check<F: UnaryFn<f32, Out = f32>>(low: f64, reference: fn(f64) -> f64) {
        let rng = &mut Rng::new(24);
        let x = Operand::contiguous(
            &[1003],
            (0..1003).map(|_| rng.uniform(low, 12.0) as f32).collect(),
        );
        for isa in Isa::available() {
            let results = collect(1003, |out| unary::<_, F>(isa, out, x.strided()));
            for (got, x) in results.into_iter().zip(x.to_vec()) {
                let want = reference(x.into()) as f32;
                assert!(got.to_bits().abs_diff(want.to_bits()) <= 4, "{:?} of {x}", F::OP);
            }
        }
    }
    check::<Exp>(-110.0, libm::exp);
    check::<Sin>(-1e5, libm::sin);
    check::<Ln>(0.0, libm::log);
    check::<Tanh>(-12.0, libm::tanh);
}

#[test]
fn binary_pairs_the_elements_of_any_two_layouts_in_order() {
    let rng = &mut Rng::new(4);
    for sizes in cases(rng) {
        let [a, b] = [(); 2].map(|()| Operand::random(rng, &sizes, |rng| f32::from(rng.small())));
        let (left, right) = (a.to_vec(), b.to_vec());
        let difference: Vec<f32> = left.iter().zip(&right).map(|(a, b)| a - b).collect();
        for isa in Isa::available() {
            let less =
                collect(left.len(), |out| binary::<_, Less>(isa, out, a.strided(), b.strided()));
            assert!(less.into_iter().eq(left.iter().zip(&right).map(|(a, b)| a < b)));
            let fresh =
                collect(left.len(), |out| binary::<_, Sub>(isa, out, a.strided(), b.strided()));
            let (mut into_left, mut into_right) = (left.clone(), right.clone());
            binary_in_place::<_, Sub>(isa, &mut into_left, b.strided(), true);
            binary_in_place::<_, Sub>(isa, &mut into_right, a.strided(), false);
            assert!(fresh == difference && into_left == difference && into_right == difference);
        }
    }
}

#[test]
fn operands_that_are_transposed_alike_pair_up_with_or_without_gaps() {
    let data = Vec::from_iter((0..20_000).map(|at| at * 7 % 101));
    for strides in [[1, 9, 90], [600, 1, 10], [1, 10, 100]] {
        let [a, b] = [3, 50].map(|offset| Strided {
            data: &data,
            offset,
            sizes: &[9, 10, 60],
            strides: &strides,
        });
        let found = collect(5400, |out| binary::<i32, Sub>(Isa::best(), out, a, b));
        assert!(found.into_iter().eq(a.elements().zip(b.elements()).map(|(a, b)| a - b)));
    }
}

#[test]
fn a_complex_exp_is_right_beside_angles_and_sizes_that_are_huge() {
    let usual =
        (0..100).map(|at| Complex::new(f64::from(at) / 9.0 - 5.0, f64::from(at * at) - 900.0));
    let x = Operand::contiguous(
        &[102],
        usual.chain([Complex::new(1.0, 1e22), Complex::new(705.0, 2.0)]).collect(),
    );
    for isa in Isa::available() {
        let found = collect(102, |out| unary::<_, Exp>(isa, out, x.strided()));
        for (found, z) in found.into_iter().zip(x.to_vec()) {
            let unit = found / libm::exp(z.re);
            assert!((unit - Complex::new(libm::cos(z.im), libm::sin(z.im))).norm() < 1e-15, "{z}");
        }
    }
}

#[test]
fn each_row_meets_its_own_number_of_a_column() {
    for (rows, len) in [(300, 7), (300, 8), (90, 21), (3, 200_003), (40_000, 17)] {
        let a = Operand::contiguous(&[rows, len], (0..rows * len).map(|at| at as f32).collect());
        let b = Strided { strides: &[1, 0], offset: 2, ..a.strided() };
        for isa in Isa::available() {
            let found = collect(rows * len, |out| binary::<_, Sub>(isa, out, a.strided(), b));
            assert!(
                found.into_iter().eq((0..rows * len).map(|at| at as f32 - (2 + at / len) as f32))
            );
            let sizes = &[rows, len - 1];
            let (a, b) = (Strided { offset: 1, sizes, ..a.strided() }, Strided { sizes, ..b });
            let found = collect(a.len(), |out| binary::<_, Sub>(isa, out, a, b));
            assert!(found.into_iter().eq(a.elements().zip(b.elements()).map(|(a, b)| a - b)));
        }
    }
}

#[test]
fn a_transposed_operand_keeps_its_side() {
    let a = Operand::contiguous(&[40, 50], (0..2000).collect());
    let b = Operand { strides: std::vec![1, 40], ..Operand::contiguous(&[40, 50], a.to_vec()) };
    for (a, b) in [(&a, &b), (&b, &a)] {
        let difference =
            collect(2000, |out| binary::<i32, Sub>(Isa::best(), out, a.strided(), b.strided()));
        assert!(difference.into_iter().eq(a.to_vec().iter().zip(b.to_vec()).map(|(a, b)| a - b)));
    }
}

#[test]
fn select_takes_each_element_from_the_side_its_condition_names() {
    let rng = &mut Rng::new(5);
    for sizes in cases(rng) {
        let condition = Operand::random(rng, &sizes, |rng| rng.one_in(2));
        let [a, b] = [(); 2].map(|()| Operand::random(rng, &sizes, |rng| rng.bits() as u32));
        let sides = condition.to_vec().into_iter().zip(a.to_vec()).zip(b.to_vec());
        let expected: Vec<u32> = sides.map(|((holds, a), b)| if holds { a } else { b }).collect();
        for isa in Isa::available() {
            let (condition, a, b) = (condition.strided(), a.strided(), b.strided());
            assert!(collect(a.len(), |out| select(isa, out, condition, a, b)) == expected);
        }
    }
}

#[test]
#[should_panic = "TypeId"]
fn working_in_place_refuses_a_result_of_another_type() {
    unary_in_place::<f32, Cast<f64>>(Isa::best(), &mut [1.0]);
}
