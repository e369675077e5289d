use core::sync::atomic::{AtomicU8, Ordering};
use std::vec::Vec;

use half::f16;
use num_complex::Complex;

use super::fixed::{self, Sizes};
use super::{matmul, widening};
use crate::Isa;
use crate::element::math::Arithmetic;
use crate::element::{Number, cast};
use crate::testing::{Operand, Rng, collect, for_each_index};

/// The products by their definition, in wrapping arithmetic of the wide type.
fn reference<T: Number, U: Number>(a: &Operand<T>, b: &Operand<T>) -> Vec<U> {
    let axes = a.sizes.len() - 2;
    let (m, k, n) = (a.sizes[axes], a.sizes[axes + 1], b.sizes[axes + 1]);
    let wide = |x: &Operand<T>| x.to_vec().into_iter().map(cast).collect::<Vec<U::Wide>>();
    let (left, right, mut result) = (wide(a), wide(b), Vec::new());
    for_each_index(&[a.sizes[..axes].iter().product(), m, n], |at| {
        let (row, column) = ((at[0] * m + at[1]) * k, at[0] * k * n + at[2]);
        let terms = (0..k).map(|p| left[row + p].times(right[column + p * n]));
        result.push(U::narrow(terms.fold(U::Wide::ZERO, Arithmetic::plus)));
    });
    result
}

/// Holds every instruction set to the reference, with an epilogue that adds each element's index.
fn check<T: Number>(a: &Operand<T>, b: &Operand<T>) {
    let shift = |index: usize, x: T| T::narrow(x.widen().plus(cast(index as u64 % 61)));
    let expected: Vec<T> =
        reference(a, b).into_iter().enumerate().map(|(index, x)| shift(index, x)).collect();
    for isa in Isa::available() {
        let visits: Vec<_> = expected.iter().map(|_| AtomicU8::new(0)).collect();
        let epilogue = |start: usize, run: &mut [T]| {
            for (index, x) in (start..).zip(run) {
                visits[index].fetch_add(1, Ordering::Relaxed);
                *x = shift(index, *x);
            }
        };
        let found = collect(expected.len(), |out| {
            matmul(isa, out, a.strided(), b.strided(), Some(&epilogue))
        });
        let case = (isa, &a.sizes, &a.strides, &b.sizes, &b.strides);
        assert!(found == expected, "{case:?}");
        assert!(visits.iter().all(|count| count.load(Ordering::Relaxed) == 1), "{case:?}");
    }
}

fn small<T: Number>(rng: &mut Rng) -> T {
    cast(Complex::new(f32::from(rng.small()), f32::from(rng.small())))
}

fn operands<T: Clone>(rng: &mut Rng, limit: usize, value: fn(&mut Rng) -> T) -> [Operand<T>; 2] {
    let axes = rng.pick(&[0, 0, 0, 1, 2]);
    let mut sizes = rng.sizes(axes + 3, limit);
    if rng.one_in(8) {
        sizes[axes + 1..].fill(2 + rng.below(3));
    }
    let a = Operand::random(rng, &sizes[..axes + 2], value);
    sizes.remove(axes);
    let mut b = Operand::random(rng, &sizes, value);
    if rng.one_in(4) && !sizes.contains(&0) {
        b.strides[..axes].fill(0);
    }
    [a, b]
}

fn check_random<T: Number>(cases: usize, limit: usize, value: fn(&mut Rng) -> T) {
    let rng = &mut Rng::new(cases as u64);
    for _ in 0..cases {
        let [a, b] = operands(rng, limit, value);
        check(&a, &b);
    }
}

/// A matrix that fills its buffer exactly, so that a sanitizer sees any read beyond it.
fn dense<T: Clone>(
    rng: &mut Rng,
    [rows, columns]: [usize; 2],
    transposed: bool,
    value: fn(&mut Rng) -> T,
) -> Operand<T> {
    let data = (0..rows * columns).map(|_| value(rng)).collect();
    let mut matrix = Operand::contiguous(&[rows, columns], data);
    if transposed {
        matrix.strides = std::vec![1, rows as isize];
    }
    matrix
}

fn check_layouts<T: Number>(rng: &mut Rng, [m, k, n]: [usize; 3]) {
    for transposed in [false, true] {
        check::<T>(&dense(rng, [m, k], transposed, small), &dense(rng, [k, n], transposed, small));
    }
}

#[test]
fn float_products_match_the_definition_on_any_layout() {
    check_random::<f32>(400, 12_000, small);
    check_random::<f64>(250, 12_000, small);
}

#[test]
fn integers_wrap_and_complex_numbers_multiply() {
    check_random::<i16>(80, 4000, |rng| rng.bits() as i16);
    check_random::<Complex<f32>>(40, 2000, small);
}

#[test]
fn halves_are_summed_in_single_precision() {
    check_random::<f16>(40, 4000, small);
    check_layouts::<f16>(&mut Rng::new(8), [9, 70, 11]);
    let ones = |sizes: [usize; 2]| Operand::contiguous(&sizes, std::vec![f16::ONE; 4096]);
    let (a, b) = (ones([1, 4096]), ones([4096, 1]));
    let sum = collect(1, |out| matmul(Isa::best(), out, a.strided(), b.strided(), None));
    assert_eq!(sum, [f16::from_f32(4096.0)]);
}

#[test]
fn every_edge_of_a_tile_is_right() {
    let rng = &mut Rng::new(1);
    for n in (1..=70).chain([127, 129, 193]) {
        for m in [1, 2 + n % 13] {
            check_layouts::<f32>(rng, [m, 5, n]);
            check_layouts::<f64>(rng, [m, 5, n]);
        }
    }
}

/// Small enough for Miri, which can run AVX-512 on any processor: see `.ci/steps/miri`.
#[test]
fn the_widest_vectors_are_right_at_each_kind_of_tile() {
    fn check_widest<T: Number>(sizes @ [m, k, n]: [usize; 3]) {
        let rng = &mut Rng::new(8);
        for transposed in [false, true] {
            let [a, b] = [[m, k], [k, n]].map(|sizes| dense::<T>(rng, sizes, transposed, small));
            let found =
                collect(m * n, |out| matmul(Isa::best(), out, a.strided(), b.strided(), None));
            assert!(found == reference::<T, T>(&a, &b), "{sizes:?}");
        }
    }
    for sizes in [[7, 5, 5], [4, 6, 23], [7, 5, 113], [1, 5, 247], [5, 37, 1], [1, 37, 5]] {
        check_widest::<f32>(sizes);
    }
    for sizes in [[7, 5, 5], [4, 6, 13], [7, 5, 59], [1, 5, 123], [5, 21, 1]] {
        check_widest::<f64>(sizes);
    }
}

#[test]
fn products_larger_than_a_block_are_right() {
    let rng = &mut Rng::new(2);
    // Deep and packed, wider than a block, streamed in place, and higher than a band.
    for sizes in [[20, 1101, 35], [14, 300, 400], [13, 7, 1100], [3, 50, 301], [1600, 3, 5]] {
        check_layouts::<f32>(rng, sizes);
    }
    check_layouts::<f64>(rng, [13, 1030, 36]);
}

#[test]
#[cfg(feature = "alloc")]
fn a_narrow_matrix_counts_as_its_f32_copy() {
    fn check_narrow<S: Number>(rng: &mut Rng) {
        let (cases, bounds) = if cfg!(miri) { (2, [5, 20, 20]) } else { (25, [7, 45, 150]) };
        for case in 0..cases {
            let [m, k, n] = bounds.map(|bound| rng.below(bound));
            let [k, n] = if case % 8 == 7 { [20_000 + k, n % 9] } else { [k, n] };
            let a = Operand::contiguous(&[m, k], (0..m * k).map(|_| small::<f32>(rng)).collect());
            let b = Operand::random(rng, &[k, n], small::<S>);
            let wide = Operand::contiguous(&[k, n], b.to_vec().into_iter().map(cast).collect());
            for isa in Isa::available() {
                let found = collect(m * n, |out| super::mixed(isa, out, &a.data, b.strided()));
                assert_eq!(found, reference::<f32, f32>(&a, &wide), "{:?}", [m, k, n]);
            }
        }
    }
    let rng = &mut Rng::new(40);
    check_narrow::<half::f16>(rng);
    check_narrow::<half::bf16>(rng);
    check_narrow::<i8>(rng);
}

#[test]
fn a_row_times_a_wide_matrix_takes_each_step_once() {
    let rng = &mut Rng::new(42);
    for k in [41, 48, 63, 200].into_iter().take(if cfg!(miri) { 1 } else { 4 }) {
        let a = Operand::random(rng, &[1, k], small::<f32>);
        let b = Operand::contiguous(&[k, 155], (0..k * 155).map(|_| small::<f32>(rng)).collect());
        for isa in Isa::available() {
            let found = collect(155, |out| super::matmul(isa, out, a.strided(), b.strided(), None));
            assert_eq!(found, reference::<f32, f32>(&a, &b), "{k}");
        }
    }
}

#[test]
#[cfg(feature = "std")]
fn packed_weights_give_the_same_bits_until_their_buffer_changes() {
    let (rng, [m, k, n]) =
        (&mut Rng::new(41), if cfg!(miri) { [2, 391, 21] } else { [7, 1100, 70] });
    let mut values = |len| (0..len).map(|_| rng.uniform(-1.0, 1.0) as f32).collect::<Vec<_>>();
    let (a, mut b) =
        (Operand::contiguous(&[m, k], values(m * k)), crate::Buffer::from(values(k * n)));
    let layouts = [&[n as isize, 1], &[1, k as isize], &[1, k as isize]];
    for strides in layouts.into_iter().skip(if cfg!(miri) { 2 } else { 0 }) {
        let product = |weights| {
            let b = crate::Strided { data: b.as_slice(), offset: 0, sizes: &[k, n], strides };
            collect(m * n, |out| super::by_weights(Isa::best(), out, a.strided(), b, weights, None))
        };
        let (expected, weights) = (product(None), crate::AnySlice::of_buffer(&b).derived());
        assert!((0..4).all(|_| product(weights) == expected));
        b.get_mut().unwrap()[5] += 1.0;
    }
}

#[test]
fn bytes_are_summed_in_32_bits() {
    let rng = &mut Rng::new(3);
    for _ in 0..60 {
        let [a, b] = operands(rng, 4000, |rng| rng.bits() as i8);
        let expected = reference::<i8, i32>(&a, &b);
        for isa in Isa::available() {
            let found = collect(expected.len(), |out| widening(isa, out, a.strided(), b.strided()));
            assert_eq!(found, expected);
        }
    }
}

struct Fixed<const M: usize, const K: usize, const N: usize>;

impl<const M: usize, const K: usize, const N: usize> Sizes for Fixed<M, K, N> {
    const M: usize = M;
    const K: usize = K;
    const N: usize = N;
}

fn check_fixed<T: Number, Z: Sizes>() {
    let rng = &mut Rng::new(4);
    for _ in 0..if cfg!(miri) { 1 } else { 12 } {
        let [a, b] = [[Z::M, Z::K], [Z::K, Z::N]].map(|sizes| Operand::random(rng, &sizes, small));
        let found =
            collect(Z::M * Z::N, |out| fixed::product::<T, Z>(out, a.strided(), b.strided()));
        assert_eq!(found, reference::<T, T>(&a, &b));
    }
}

#[test]
fn products_of_constant_sizes_match_the_definition() {
    check_fixed::<f32, Fixed<3, 2, 2>>();
    check_fixed::<f32, Fixed<4, 4, 4>>();
    check_fixed::<f32, Fixed<2, 0, 3>>();
    check_fixed::<f32, Fixed<0, 2, 3>>();
    check_fixed::<i32, Fixed<1, 3, 35>>();
    check_fixed::<f32, Fixed<6, 3, 3>>();
    check_fixed::<f32, Fixed<6, 6, 7>>();
    check_fixed::<f64, Fixed<4, 4, 3>>();
    check_fixed::<f64, Fixed<8, 3, 7>>();
    check_fixed::<f32, Fixed<8, 8, 8>>();
    check_fixed::<f32, Fixed<10, 10, 10>>();
    check_fixed::<f32, Fixed<16, 16, 16>>();
    check_fixed::<f32, Fixed<13, 9, 7>>();
    check_fixed::<f64, Fixed<7, 6, 15>>();
    check_fixed::<f32, Fixed<1, 64, 32>>();

    let rng = &mut Rng::new(5);
    let [a, b] =
        [[2, 3], [3, 19]].map(|sizes| Operand::random(rng, &sizes, |rng| rng.bits() as i8));
    let found = collect(38, |out| {
        fixed::widening_product::<Fixed<2, 3, 19>>(out, a.strided(), b.strided())
    });
    assert_eq!(found, reference::<i8, i32>(&a, &b));
}

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
#[test]
fn the_number_of_threads_changes_no_bit() {
    let rng = &mut Rng::new(6);
    for sizes in [[70, 400, 410], [460, 400, 47]] {
        let [a, b] = [[sizes[0], sizes[1]], [sizes[1], sizes[2]]]
            .map(|sizes| dense(rng, sizes, false, |rng| rng.uniform(-1.0, 1.0) as f32));
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon_core::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let product = |out: &mut super::Output<'_, f32>| {
                matmul(Isa::best(), out, a.strided(), b.strided(), None);
            };
            pool.install(|| collect(sizes[0] * sizes[2], product))
        });
        assert!(alone == shared);
    }
}

#[cfg(all(feature = "std", not(target_family = "wasm")))]
#[test]
fn an_epilogue_can_multiply_too_on_a_small_stack() {
    let multiply = || {
        let rng = &mut Rng::new(7);
        let (a, b) = (dense(rng, [40, 80], false, small), dense(rng, [80, 60], true, small));
        let (c, d) = (dense(rng, [2, 80], false, small), dense(rng, [80, 60], true, small));
        let epilogue = |_: usize, _: &mut [f32]| check::<f32>(&c, &d);
        let found = collect(2400, |out| {
            matmul(Isa::best(), out, a.strided(), b.strided(), Some(&epilogue))
        });
        assert!(found == reference::<f32, f32>(&a, &b));
        check_layouts::<f32>(rng, [9, 9, 9]);
        check_fixed::<f32, Fixed<13, 9, 7>>();
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(multiply).unwrap().join().unwrap();
}
