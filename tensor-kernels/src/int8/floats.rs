//! Large int8 products and convolutions, by the kernels for f32.
//!
//! A term is at most 255 x 128, so any [`EXACT`] of them add up with no rounding. Such sums are then added
//! as integers.

use alloc::vec;
use alloc::vec::Vec;

use crate::bare::Geometry;
use crate::isa::{InstructionSet, Vectorize};
use crate::{Buffer, Isa, Output, Strided, conv, matmul};

const EXACT: usize = 512;
/// The elements of the left operand that are widened at once.
const BAND: usize = 1 << 17;

/// Whether so many `terms` in all repay the copies.
#[inline]
pub fn floats_pay(isa: Isa, terms: usize) -> bool {
    crate::simd::HAS_VECTORS && isa.set() != InstructionSet::Baseline && terms >= 1 << 13
}

/// The elements of `x` less `zero`, in row-major order, if there is the memory.
fn widened(x: Strided<'_, i8>, zero: i8) -> Option<Buffer<f32>> {
    Buffer::build(x.len(), &mut |out| {
        crate::map::each(out, x, move |x| f32::from(i16::from(x) - i16::from(zero)))
    })
}

/// Adds the whole numbers that `fill` writes to the `sums`.
fn add(isa: Isa, sums: &mut [i32], fill: &mut dyn FnMut(&mut Output<'_, f32>)) -> Option<()> {
    struct Add<'a>(&'a mut [i32], &'a [f32]);

    impl Vectorize for Add<'_> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            // The last bits of a double near 2^52 are its whole number. A cast would also test its range.
            let whole = |x: f32| (f64::from(x) + 6_755_399_441_055_744.0).to_bits() as i32;
            self.0.iter_mut().zip(self.1).for_each(|(sum, &x)| *sum = sum.wrapping_add(whole(x)));
        }
    }

    let terms = Buffer::build(sums.len(), fill)?;
    isa.vectorize(Add(sums, terms.as_slice()));
    Some(())
}

/// Adds the product of the matrices `a`, less `zero`, and `b` to `sums`. No size may be 0. It gives `None`
/// if memory runs out.
#[inline]
pub fn add_product(
    isa: Isa,
    sums: &mut [i32],
    (a, zero): (Strided<'_, i8>, i8),
    b: Strided<'_, i8>,
) -> Option<()> {
    let (k, n) = (b.sizes[0], b.sizes[1]);
    let depth = k.div_ceil(k.div_ceil(EXACT));
    let height = (BAND / depth.max(n)).max(96);
    for (band, sums) in sums.chunks_mut(height * n).enumerate() {
        for first in (0..k).step_by(depth) {
            let depth = depth.min(k - first);
            let a = Strided {
                offset: a.position(&[band * height, first]),
                sizes: &[sums.len() / n, depth],
                ..a
            };
            let (a, b) = (
                widened(a, zero)?,
                Strided { offset: b.position(&[first]), sizes: &[depth, n], ..b },
            );
            add(isa, sums, &mut |out| matmul::mixed(isa, out, a.as_slice(), b))?;
        }
    }
    Some(())
}

/// The sums of the convolution of row-major `images`, less `zero`, unless its window is too large or memory
/// runs out. No size may be 0.
#[inline]
pub fn convolution(
    isa: Isa,
    geometry: &Geometry,
    (images, zero): (&[i8], i8),
    filter: &[i8],
) -> Option<Vec<i32>> {
    let Geometry { input: [batch, height, width, channels], outputs, depth, ref window, .. } =
        *geometry;
    let ([rows, columns], groups, most) =
        (window.kernel, channels / depth, EXACT / geometry.taps());
    if most == 0 {
        return None;
    }
    let (step, mut sums) =
        (depth.div_ceil(depth.div_ceil(most)), vec![0; geometry.pixels() * outputs]);
    for first in (0..depth).step_by(step) {
        let step = step.min(depth - first);
        let (sizes, strides) = (&[batch * height * width * groups, step], &[depth as isize, 1]);
        let images = widened(Strided { data: images, offset: first, sizes, strides }, zero)?;
        let (sizes, strides) =
            (&[rows * columns, step * outputs], &[(depth * outputs) as isize, 1]);
        let filter = widened(Strided { data: filter, offset: first * outputs, sizes, strides }, 0)?;
        let is_depthwise = depth == 1 && groups > 1;
        let taps = if is_depthwise {
            [rows, columns, groups, outputs / groups]
        } else {
            [rows, columns, step, outputs]
        };
        let (sizes, mut strides) = ([[batch, height, width, groups * step], taps], [[0; 4]; 2]);
        (0..2).for_each(|at| crate::row_major(&sizes[at], &mut strides[at]));
        let [images, filter] = [(&images, 0), (&filter, 1)].map(|(own, at)| Strided {
            data: own.as_slice(),
            offset: 0,
            sizes: &sizes[at],
            strides: &strides[at],
        });
        add(isa, &mut sums, &mut |out| match is_depthwise {
            true => conv::depthwise(isa, out, images, filter, window),
            false => conv::term_by_term(isa, out, images, filter, window),
        })?;
    }
    Some(sums)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bare::{Integers, convolve_slices};
    use crate::int8::{Levels, Multiplier, rescale_rows};
    use crate::testing::{Operand, Rng, collect};
    use crate::window::Window;

    #[test]
    fn a_long_product_of_the_largest_terms_is_exact() {
        let rng = &mut Rng::new(51);
        for [m, k, n] in [[1, 3001, 70], [3, 513, 5], [300, 1200, 33], [7, 1, 2]] {
            let extreme = |rng: &mut Rng| -128 + rng.below(2) as i8;
            let (a, b) =
                (Operand::random(rng, &[m, k], extreme), Operand::random(rng, &[k, n], extreme));
            let (left, right) = (a.to_vec(), b.to_vec());
            let sum = |at: usize| {
                (0..k)
                    .map(|p| {
                        (i32::from(left[at / n * k + p]) - 127) * i32::from(right[p * n + at % n])
                    })
                    .sum()
            };
            let want: Vec<i32> = (0..m * n).map(sum).collect();
            for isa in Isa::available() {
                let mut sums = vec![0; m * n];
                add_product(isa, &mut sums, (a.strided(), 127), b.strided()).unwrap();
                assert!(sums == want, "{m} {k} {n}");
            }
        }
    }

    #[test]
    fn a_convolution_has_the_bits_of_the_scalar_kernel() {
        let rng = &mut Rng::new(52);
        for case in 0..60 {
            let (groups, depth, share) =
                rng.pick(&[(1, 3, 8), (1, 150, 17), (3, 70, 2), (20, 1, 1), (4, 1, 3)]);
            let sizes = [1 + case % 2, 4 + rng.below(12), 4 + rng.below(12), groups * depth];
            let geometry =
                &Geometry::new(sizes, groups * share, groups, Window::random(rng, sizes, true));
            let mut bytes = |len: usize| Vec::from_iter((0..len).map(|_| rng.bits() as i8));
            let (images, filter) =
                (bytes(sizes.iter().product()), bytes(geometry.taps() * depth * geometry.outputs));
            let scales = &Vec::from_iter(
                (0..geometry.outputs).map(|at| Multiplier::new(1e-4 * (1 + at) as f64)),
            );
            let terms =
                &Integers { input_zero: -7, biases: &[900], scales, output: Levels::all(3) };
            let len = geometry.pixels() * geometry.outputs;
            let want = collect(len, |out| convolve_slices(geometry, terms, out, &images, &filter));
            for isa in Isa::available().into_iter().filter(|_| len > 0) {
                let sums = convolution(isa, geometry, (&images, -7), &filter).unwrap();
                assert!(
                    collect(len, |out| rescale_rows(isa, out, &sums, terms)) == want,
                    "{geometry:?}"
                );
            }
        }
    }
}
