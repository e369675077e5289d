//! The loops against the definitions of their operations.

use std::vec::Vec;

use super::*;
use crate::Output;
use crate::int8::{Levels, Multiplier};
use crate::testing::{Rng, for_each_index};

pub(crate) fn bytes(rng: &mut Rng, len: usize) -> Vec<i8> {
    (0..len).map(|_| rng.below(256) as i8).collect()
}

/// Images, and a window over them, for `groups` of `depth` inputs and `share` outputs each.
pub(crate) fn geometry(rng: &mut Rng, [groups, depth, share]: [usize; 3]) -> Geometry {
    let input = [1 + rng.below(2), 1 + rng.below(7), 1 + rng.below(7), groups * depth];
    Geometry::new(input, groups * share, groups, Window::random(rng, input, true))
}

/// For each element of the result, its channel and its terms: a place in the images, and one in the filter.
fn terms(g: &Geometry) -> Vec<(usize, Vec<[usize; 2]>)> {
    let ([batch, height, width, channels], [rows, columns]) = (g.input, g.window.output);
    let mut all = Vec::new();
    for_each_index(&[batch, rows, columns, g.outputs], |at| {
        let mut terms = Vec::new();
        for [i, j, y, x] in g.window.reference_taps(&at[1..3], g.input) {
            let first = ((at[0] * height + y) * width + x) * channels + at[3] / g.share * g.depth;
            let row = (i * g.window.kernel[1] + j) * g.depth;
            terms.extend((0..g.depth).map(|c| [first + c, (row + c) * g.outputs + at[3]]));
        }
        all.push((at[3], terms));
    });
    all
}

#[test]
fn a_convolution_sums_the_terms_of_its_definition() {
    let rng = &mut Rng::new(2);
    for case in 0..if cfg!(miri) { 3 } else { 150 } {
        let sizes =
            [[1, 1 + rng.below(5), 1 + rng.below(30)], [1 + rng.below(30), 1, 1], [3, 2, 5]];
        let g = geometry(rng, sizes[case % 3]);
        let x = bytes(rng, g.input.iter().product());
        let filter = bytes(rng, g.taps() * g.depth * g.outputs);
        let biases: Vec<i32> =
            bytes(rng, g.outputs).into_iter().map(|b| i32::from(b) * 50).collect();
        let scales: Vec<_> =
            (0..g.outputs).map(|c| Multiplier::new(0.1 / (30 + c) as f64)).collect();
        let output = Levels { zero_point: -9, min: -100, max: 110 };
        let want = terms(&g).into_iter().map(|(channel, terms)| {
            let term =
                |[at, weight]: [usize; 2]| (i32::from(x[at]) - 5) * i32::from(filter[weight]);
            output.place(
                scales[channel].times(terms.into_iter().map(term).sum::<i32>() + biases[channel]),
            )
        });
        let want: Vec<i8> = want.collect();
        let mut found = std::vec![0; want.len()];
        let integers = Integers { input_zero: 5, biases: &biases, scales: &scales, output };
        convolve_slices(&g, &integers, &mut Output::over(&mut found), &x, &filter);
        assert_eq!(found, want, "{g:?}");
    }
}

#[test]
fn a_pool_leaves_the_padding_out() {
    let rng = &mut Rng::new(3);
    for channels in (1..10).cycle().take(if cfg!(miri) { 5 } else { 60 }) {
        let mut g = geometry(rng, [channels, 1, 1]);
        g.window = Window::random(rng, g.input, false);
        let x = bytes(rng, g.input.iter().product());
        let windows = terms(&g);
        let [mut largest, mut mean] = [0; 2].map(|_| std::vec![0; windows.len()]);
        pool_slices::<Largest<i8>>(&g, &mut Output::over(&mut largest), &x);
        pool_slices::<IntegerMean>(&g, &mut Output::over(&mut mean), &x);
        for (at, (_, terms)) in windows.iter().enumerate() {
            let values = terms.iter().map(|term| x[term[0]]);
            assert_eq!(Some(largest[at]), values.clone().max());
            let real = values.map(f64::from).sum::<f64>() / terms.len() as f64;
            assert_eq!(mean[at], real.round() as i8);
        }
    }
}
