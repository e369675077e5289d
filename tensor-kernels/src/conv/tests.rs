use std::vec;
use std::vec::Vec;

use half::f16;

use super::{
    conv2d, conv2d_filter_grad, conv2d_input_grad, depthwise, depthwise_filter_grad,
    depthwise_input_grad,
};
use crate::Isa;
use crate::element::{Float, cast};
use crate::testing::{Operand, Rng, collect, for_each_index};
use crate::window::{Window, flat};

/// Operands, with the result and both gradients worked out term by term.
struct Case<T> {
    window: Window,
    input: Operand<T>,
    filter: Operand<T>,
    grad: Operand<T>,
    sizes: [[usize; 4]; 2],
    expected: [Vec<T>; 3],
}

impl<T: Float> Case<T> {
    /// `channels` holds the number of groups, and each one's inputs and outputs.
    fn new(rng: &mut Rng, [n, h, w]: [usize; 3], channels: [usize; 3], depthwise: bool) -> Self {
        let window = Window::random(rng, [n, h, w, 0], true);
        Self::under(window, rng, [n, h, w], channels, depthwise)
    }

    fn under(
        window: Window,
        rng: &mut Rng,
        [n, h, w]: [usize; 3],
        channels: [usize; 3],
        depthwise: bool,
    ) -> Self {
        let [groups, inputs, outputs] = channels;
        let sizes = [n, h, w, groups * inputs];
        let [kh, kw] = window.kernel;
        // With one input to a group, both forms of filter have the same row-major order.
        let grouped = [kh, kw, inputs, groups * outputs];
        let filter_sizes = if depthwise { [kh, kw, groups, outputs] } else { grouped };
        let result_sizes = [n, window.output[0], window.output[1], groups * outputs];
        let [input, filter, grad] = [sizes, filter_sizes, result_sizes]
            .map(|sizes| Operand::<T>::random(rng, &sizes, |rng| cast(rng.small())));
        let [x, f, g] = [&input, &filter, &grad]
            .map(|operand| operand.to_vec().into_iter().map(T::to_f64).collect::<Vec<_>>());
        let [mut y, mut dx, mut df] = [g.len(), x.len(), f.len()].map(|len| vec![0.0; len]);
        for_each_index(&result_sizes[..3], |at| {
            for [i, j, row, column] in window.reference_taps(&at[1..], sizes) {
                for o in 0..groups * outputs {
                    for c in 0..inputs {
                        let xi = flat([at[0], row, column], sizes) + o / outputs * inputs + c;
                        let fi = flat([i, j, c], grouped) + o;
                        let yi = flat([at[0], at[1], at[2]], result_sizes) + o;
                        y[yi] += x[xi] * f[fi];
                        dx[xi] += g[yi] * f[fi];
                        df[fi] += g[yi] * x[xi];
                    }
                }
            }
        });
        let expected = [y, dx, df].map(|sums| sums.into_iter().map(T::from_f64).collect());
        Self { window, input, filter, grad, sizes: [sizes, filter_sizes], expected }
    }

    fn check_conv2d(&self) {
        let Self { window, sizes, expected: [y, dx, df], .. } = self;
        let [input, filter, grad] = [&self.input, &self.filter, &self.grad].map(Operand::strided);
        let shift = |start: usize, run: &mut [T]| {
            (start..).zip(run).for_each(|(index, x)| *x += cast::<_, T>(index as u64 % 61));
        };
        let mut y = y.clone();
        shift(0, &mut y);
        // By its third use, the filter is packed.
        let kept = &crate::memory::Derived::default();
        for isa in Isa::available() {
            for _ in 0..2 {
                collect(y.len(), |out| conv2d(isa, out, input, filter, Some(kept), window, None));
            }
            let found = [
                collect(y.len(), |out| {
                    conv2d(isa, out, input, filter, Some(kept), window, Some(&shift))
                }),
                collect(dx.len(), |out| {
                    conv2d_input_grad(isa, out, grad, filter, sizes[0], window)
                }),
                collect(df.len(), |out| {
                    conv2d_filter_grad(isa, out, grad, input, sizes[1], window)
                }),
            ];
            let right = [found[0] == y, found[1] == *dx, found[2] == *df];
            assert_eq!(right, [true; 3], "{isa:?} {sizes:?} {window:?}");
        }
    }
}

fn image_sizes(rng: &mut Rng) -> [usize; 3] {
    [
        rng.pick(&[0, 1, 1, 1, 1, 2, 2, 3]),
        rng.below(6) + usize::from(!rng.one_in(8)),
        1 + rng.below(7),
    ]
}

fn check_random<T: Float>(cases: usize) {
    let rng = &mut Rng::new(cases as u64);
    for _ in 0..cases {
        let (sizes, groups) = (image_sizes(rng), rng.pick(&[1, 1, 1, 2, 3]));
        let inputs = if groups == 1 && rng.one_in(20) { 0 } else { rng.pick(&[1, 1, 2, 3, 9]) };
        let channels = [groups, inputs, rng.pick(&[0, 1, 1, 2, 3, 5, 8, 19, 43])];
        Case::<T>::new(rng, sizes, channels, false).check_conv2d();
    }
}

#[test]
fn convolution_and_its_gradients_match_the_definition() {
    check_random::<f32>(120);
    check_random::<f64>(40);
    check_random::<f16>(15);
}

#[test]
fn wide_images_of_one_channel_are_right() {
    let rng = &mut Rng::new(9);
    for _ in 0..12 {
        let sizes = [1 + rng.below(2), 1 + rng.below(7), 40 + rng.below(200)];
        Case::<f32>::new(rng, sizes, [1, 1, 1], false).check_conv2d();
        Case::<f16>::new(rng, sizes, [1, 1, 1], false).check_conv2d();
    }
}

#[test]
fn patches_deeper_than_a_block_and_images_of_many_bands_are_right() {
    let rng = &mut Rng::new(1);
    for _ in 0..8 {
        Case::<f64>::new(rng, [1, 4, 4], [1, 131, 5], false).check_conv2d();
    }
    for channels in [64, 70, 100, 130] {
        Case::<f64>::new(rng, [1, 3, 40], [1, channels, 2], false).check_conv2d();
    }
    for _ in 0..25 {
        let channels = [1, rng.pick(&[1, 3, 4]), rng.pick(&[1, 5, 70])];
        Case::<f32>::new(rng, [2, 7, 19], channels, false).check_conv2d();
    }
    for _ in 0..3 {
        Case::<f32>::new(rng, [3, 41, 40], [1, 1, 2], false).check_conv2d();
    }
}

#[test]
fn tiles_of_two_by_two_give_exact_sums_and_leave_an_infinity_in_its_windows() {
    let rng = &mut Rng::new(3);
    for (sizes @ [_, h, w], pad, channels) in
        [([1, 13, 15], 1, [1, 16, 19]), ([3, 14, 11], 0, [1, 21, 16])]
    {
        let (ones, output) = ([1, 1], [h + 2 * pad - 2, w + 2 * pad - 2]);
        let window =
            Window { kernel: [3, 3], strides: ones, dilations: ones, pad_before: [pad; 2], output };
        let mut case = Case::<f32>::under(window, rng, sizes, channels, false);
        case.input = Operand::contiguous(&case.sizes[0], case.input.to_vec());
        let run = |case: &Case<f32>, isa| {
            let (input, filter) = (case.input.strided(), case.filter.strided());
            collect(case.expected[0].len(), |out| {
                conv2d(isa, out, input, filter, None, &window, None)
            })
        };
        assert!(Isa::available().into_iter().all(|isa| run(&case, isa) == case.expected[0]));

        case.filter = Operand::contiguous(&case.sizes[1], vec![1.0; case.filter.to_vec().len()]);
        case.input.data[flat([0, 5, 6], case.sizes[0])] = f32::INFINITY;
        let mut unbounded = run(&case, Isa::best());
        unbounded.retain(|x| !x.is_finite());
        assert_eq!(unbounded, vec![f32::INFINITY; 9 * channels[2]]);
    }
}

/// Small enough for Miri. The sizes are those of patches, of strips and of Winograd's tiles.
#[test]
fn ones_give_the_number_of_terms_in_each_way_to_convolve() {
    for ([h, w], inputs, outputs) in [([3, 4], 7, 5), ([8, 9], 2, 3), ([11, 15], 16, 16)] {
        let (ones, sizes) = ([1, 1], [1, h, w, inputs]);
        let window = Window {
            kernel: [3, 3],
            strides: ones,
            dilations: ones,
            pad_before: ones,
            output: [h, w],
        };
        let [input, filter] = [sizes, [3, 3, inputs, outputs]]
            .map(|sizes| Operand::contiguous(&sizes, [1.0_f32].repeat(sizes.iter().product())));
        let found = collect(h * w * outputs, |out| {
            conv2d(Isa::best(), out, input.strided(), filter.strided(), None, &window, None)
        });
        let inside = |at: usize, size: usize| 3 - usize::from(at == 0 || at == size - 1);
        for (at, pixel) in found.chunks(outputs).enumerate() {
            let terms = inside(at / w, h) * inside(at % w, w) * inputs;
            assert!(pixel.iter().all(|&sum| sum == terms as f32), "{sizes:?}");
        }
    }
}

#[test]
fn depthwise_convolution_and_its_gradients_match_the_definition() {
    let rng = &mut Rng::new(2);
    for _ in 0..80 {
        let channels = [rng.pick(&[0, 1, 2, 3, 8, 43]), 1, rng.pick(&[1, 1, 2, 3])];
        let mut sizes = image_sizes(rng);
        sizes[2] *= rng.pick(&[1, 4]);
        let case = Case::<f32>::new(rng, sizes, channels, true);
        let Case { window, sizes, expected: [y, dx, df], .. } = &case;
        let [input, filter, grad] = [&case.input, &case.filter, &case.grad].map(Operand::strided);
        for isa in Isa::available() {
            assert_eq!(collect(y.len(), |out| depthwise(isa, out, input, filter, window)), *y);
            let found = collect(dx.len(), |out| {
                depthwise_input_grad(isa, out, grad, filter, sizes[0], window)
            });
            assert_eq!(found, *dx);
            let found = collect(df.len(), |out| {
                depthwise_filter_grad(isa, out, grad, input, sizes[1], window)
            });
            assert_eq!(found, *df);
        }
    }
}

#[test]
fn a_zero_gradient_of_a_depthwise_convolution_wins_over_an_infinity() {
    let ones = [1, 1];
    let window =
        &Window { kernel: ones, strides: ones, dilations: ones, pad_before: [0; 2], output: ones };
    let sizes = [1, 1, 1, 3];
    let grad = Operand::contiguous(&sizes, vec![0.0, 2.0, 3.0]);
    let [input, filter] = [sizes, [1, 1, 3, 1]]
        .map(|sizes| Operand::contiguous(&sizes, vec![f32::INFINITY, f32::INFINITY, 5.0]));
    let [grad, input, filter] = [&grad, &input, &filter].map(Operand::strided);
    for isa in Isa::available() {
        let found = [
            collect(3, |out| depthwise_input_grad(isa, out, grad, filter, sizes, window)),
            collect(3, |out| depthwise_filter_grad(isa, out, grad, input, [1, 1, 3, 1], window)),
        ];
        assert_eq!(found, [[0.0, f32::INFINITY, 15.0]; 2]);
    }
}

#[test]
fn a_filter_in_panels_gives_the_same_for_any_number_of_tiles() {
    let rng = &mut Rng::new(9);
    // Too few tiles for a transform, one part of the filter at a time, and enough to unpack it.
    for (side, inputs, outputs) in
        [(4, 140, 128), (7, 140, 128), (13, 200, 192), (9, 150, 120), (28, 130, 128)]
    {
        let window = Window {
            kernel: [3; 2],
            strides: [1; 2],
            dilations: [1; 2],
            pad_before: [1; 2],
            output: [side; 2],
        };
        let mut images = Operand::contiguous(
            &[1, side, side, inputs],
            (0..side * side * inputs).map(|_| rng.small().into()).collect(),
        );
        let sizes = [3, 3, inputs, outputs];
        let filter = Operand::contiguous(
            &sizes,
            (0..9 * inputs * outputs).map(|_| rng.small().into()).collect(),
        );
        let len = side * side * outputs;
        for first in [1.0, f32::INFINITY].into_iter().take(if side == 7 { 2 } else { 1 }) {
            images.data[0] = first;
            let want = collect(len, |out| {
                super::term_by_term(Isa::best(), out, images.strided(), filter.strided(), &window)
            });
            for isa in Isa::available() {
                let Some(panels) = super::filter_panels(isa, sizes) else { continue };
                let packed = collect(panels.packed_len(), |out| panels.pack(out, &filter.data));
                let negate = |_: usize, run: &mut [f32]| run.iter_mut().for_each(|x| *x = -*x);
                let found = collect(len, |out| {
                    super::by_panels(
                        isa,
                        out,
                        images.strided(),
                        (sizes, panels, &packed),
                        &window,
                        Some(&negate),
                    )
                });
                assert!(
                    found.iter().zip(&want).all(|(a, b)| -a == *b || a.is_nan() && b.is_nan()),
                    "{side} {isa:?}"
                );
            }
        }
    }
}
