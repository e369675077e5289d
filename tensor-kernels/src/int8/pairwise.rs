//! Functions of two quantised numbers, each in its own units.

use super::{Levels, Multiplier, Quantization, high_product, rounding_shift};
use crate::isa::Vectorize;
use crate::{Isa, Output};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Add,
    Sub,
    Mul,
    SquaredDifference,
    /// The first operand, times the second where the first is negative.
    Prelu,
}

impl Pairing {
    /// The bits below the units that operands get before they are brought to one scale.
    #[inline(always)]
    const fn extra_bits(self) -> u32 {
        if let Self::SquaredDifference = self { 7 } else { 20 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pairwise {
    pub pairing: Pairing,
    pub zero_points: [i8; 2],
    /// Those of the two operands, and that of the result.
    pub multipliers: [Multiplier; 3],
    pub output: Levels,
}

impl Pairwise {
    /// Each ratio is taken in the precision that LiteRT takes it in, which decides its last bits.
    #[inline(always)]
    pub const fn new(pairing: Pairing, [a, b]: [Quantization; 2], output: Quantization) -> Self {
        let common = 2.0 * if a.scale > b.scale { a.scale } else { b.scale } as f64;
        let unit = common / (1 << pairing.extra_bits()) as f64;
        let (first, second) = (a.scale as f64 / common, b.scale as f64 / common);
        let [first, second, result] = match pairing {
            Pairing::Add | Pairing::Sub => [first, second, unit / output.scale as f64],
            Pairing::SquaredDifference => [first, second, unit * unit / output.scale as f64],
            Pairing::Mul | Pairing::Prelu => {
                [(a.scale / output.scale) as f64, 0.0, (a.scale * b.scale / output.scale) as f64]
            }
        };
        Self {
            pairing,
            zero_points: [a.zero_point, b.zero_point],
            multipliers: [Multiplier::new(first), Multiplier::new(second), Multiplier::new(result)],
            output: Levels::all(output.zero_point),
        }
    }

    #[inline(always)]
    pub const fn apply(&self, a: i8, b: i8) -> i8 {
        let [first, second, result] = self.multipliers;
        let (a, b) = (a as i32 - self.zero_points[0] as i32, b as i32 - self.zero_points[1] as i32);
        let bits = self.pairing.extra_bits();
        self.output.place(match self.pairing {
            Pairing::Prelu if a >= 0 => first.times(a),
            Pairing::Mul | Pairing::Prelu => result.times(a * b),
            pairing => {
                let (a, b) = (first.times(a << bits), second.times(b << bits));
                result.times(match pairing {
                    Pairing::Add => a.wrapping_add(b),
                    Pairing::Sub => a.wrapping_sub(b),
                    _ => a.wrapping_sub(b).wrapping_mul(a.wrapping_sub(b)),
                })
            }
        })
    }

    /// Appends [`apply`](Self::apply) of each pair, in steps that are each a vector loop.
    #[inline]
    pub fn fill(&self, isa: Isa, out: &mut Output<'_, i8>, a: &[i8], b: &[i8]) {
        struct Steps<'a, 'o>(&'a Pairwise, &'a mut Output<'o, i8>, &'a [i8], &'a [i8]);

        #[inline(always)]
        fn scale(values: &mut [i32], by: Multiplier) {
            if by.exponent > 0 {
                return values.iter_mut().for_each(|x| *x = by.times(*x));
            }
            for x in values {
                *x = rounding_shift(high_product(*x, by.fraction), by.exponent.unsigned_abs());
            }
        }

        impl Vectorize for Steps<'_, '_> {
            type Output = ();

            #[inline(always)]
            fn run<const FMA: bool>(self) {
                let Self(&Pairwise { pairing, zero_points, multipliers, output }, out, a, b) = self;
                let (mut left, mut right) = ([0; 256], [0; 256]);
                for (a, b) in a.chunks(left.len()).zip(b.chunks(right.len())) {
                    let (left, right) = (&mut left[..a.len()], &mut right[..a.len()]);
                    for (side, (terms, own)) in
                        [(&mut *left, a), (&mut *right, b)].into_iter().enumerate()
                    {
                        let bits = if pairing == Pairing::Mul { 0 } else { pairing.extra_bits() };
                        for (term, &x) in terms.iter_mut().zip(own) {
                            *term = (i32::from(x) - i32::from(zero_points[side])) << bits;
                        }
                        if pairing != Pairing::Mul {
                            scale(terms, multipliers[side]);
                        }
                    }
                    for (a, &b) in left.iter_mut().zip(&*right) {
                        *a = match pairing {
                            Pairing::Mul => *a * b,
                            Pairing::Add => a.wrapping_add(b),
                            _ => a.wrapping_sub(b),
                        };
                    }
                    scale(left, multipliers[2]);
                    out.extend_with(
                        left.len(),
                        #[inline(always)]
                        |i| output.place(left[i]),
                    );
                }
            }
        }

        match self.pairing {
            Pairing::Add | Pairing::Sub | Pairing::Mul => {
                isa.vectorize_narrowly(Steps(self, out, a, b))
            }
            _ => out.extend_with(a.len(), |i| self.apply(a[i], b[i])),
        }
    }
}

#[test]
fn a_slice_gets_what_each_pair_does() {
    let [a, b] =
        [1, 256].map(|step| std::vec::Vec::from_iter((0..65_536).map(|at| (at / step) as i8)));
    for (pairing, scale) in [Pairing::Add, Pairing::Sub, Pairing::Mul, Pairing::Prelu]
        .into_iter()
        .flat_map(|own| [(own, 0.047), (own, 1e-8)])
    {
        let units = [Quantization::new(0.031, -7), Quantization::new(0.012, 40)];
        let function = Pairwise::new(pairing, units, Quantization::new(scale, -20));
        let found = crate::testing::collect(a.len(), |out| function.fill(Isa::best(), out, &a, &b));
        assert!(
            found.into_iter().eq(a.iter().zip(&b).map(|(&a, &b)| function.apply(a, b))),
            "{pairing:?}"
        );
    }
}

#[test]
fn each_pairing_is_within_a_step_of_its_real_value() {
    let units = [Quantization::new(0.031, -7), Quantization::new(0.012, 40)];
    let output = Quantization::new(0.047, -20);
    for (pairing, real) in [
        (Pairing::Add, (|a, b| a + b) as fn(f32, f32) -> f32),
        (Pairing::Sub, |a, b| a - b),
        (Pairing::Mul, |a, b| a * b),
        (Pairing::SquaredDifference, |a, b| (a - b) * (a - b)),
        (Pairing::Prelu, |a, b| if a < 0.0 { a * b } else { a }),
    ] {
        let function = Pairwise::new(pairing, units, output);
        for (a, b) in (-128..=127).flat_map(|a| [-128, -3, 40, 127].map(|b| (a, b))) {
            let want = output.quantize(real(units[0].dequantize(a), units[1].dequantize(b)));
            assert!(function.apply(a, b).abs_diff(want) <= 1, "{pairing:?} of {a} and {b}");
        }
    }
}
